"""`toolwire serve`: lock the data folder, bring the database up to date, then serve the playground."""

import argparse
import gc
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playground.base.environment import SettingError, read_text
from playground.commands.terminal import say

HELP = "Start the playground."
APPLICATION = "playground.asgi:application"
USUAL_PORT = 8765
MAX_SOCKET_MESSAGE_BYTES = 4096
_EVERY_ADDRESS = {"0.0.0.0", "::"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default=read_text("TOOLWIRE_HOST", "127.0.0.1"),
        help="address to listen on; any but loopback turns on team mode, with logins (default: %(default)s)",
    )
    parser.add_argument("--port", type=int, default=USUAL_PORT, help="port to listen on (default: %(default)s)")
    parser.add_argument(
        "--workers", type=int, default=1, help="processes; more than one needs DATABASE_URL and REDIS_URL (default: 1)"
    )
    parser.add_argument(
        "--mcp-config", type=Path, metavar="FILE", help="a file of `mcpServers`: the only programs that may be started"
    )


def run(options: argparse.Namespace) -> int:
    _check_workers(options.workers)
    if options.workers == 1:
        # Starting makes little garbage, and looking for it takes a tenth of the time. The lifespan turns this on again.
        gc.disable()
    # An empty host means every address to a socket, but would mean the default to the settings.
    host = options.host.strip().strip("[]") or "0.0.0.0"
    set_up_django(host)
    _name_mcp_servers(options.mcp_config)
    with hosting(host, options.port) as (listener, address):
        _serve(listener, options.workers, _greeting(host, address))
    return 0


def set_up_django(host: str) -> None:
    import django

    from playground.connections.outbound import check_outbound_settings

    os.environ["TOOLWIRE_HOST"] = host
    django.setup()
    check_outbound_settings()


@contextmanager
def hosting(host: str, *ports: int) -> Iterator[tuple[socket.socket, str]]:
    """Take the data folder and the first port that is free, and bring the database up to date."""
    from django.conf import settings

    from playground.commands.data_folder import lock_data_folder

    uses_postgres, uses_redis = bool(read_text("DATABASE_URL")), bool(settings.REDIS_URL)
    with lock_data_folder(settings.DATA_DIR, uses_postgres=uses_postgres, uses_redis=uses_redis) as register:
        # Before the database is opened, so that a server which cannot listen changes nothing.
        listener = listen(host, *ports)
        address = _address_of(host, listener)
        register(address)
        _open_storage()
        yield listener, address


def server_options() -> dict[str, Any]:
    from django.conf import settings

    return {
        "lifespan": "on",
        "log_config": None,
        "access_log": False,
        # A tap passes on its upstream's own.
        "server_header": False,
        "date_header": False,
        "forwarded_allow_ips": [str(network) for network in settings.TRUSTED_PROXIES],
        "ws_max_size": MAX_SOCKET_MESSAGE_BYTES,
        # Compression is done per viewer, which would undo rendering once for all.
        "ws_per_message_deflate": False,
        "timeout_graceful_shutdown": 3,
    }


def _serve(listener: socket.socket, workers: int, greeting: str) -> None:
    import uvicorn
    from uvicorn.supervisors import Multiprocess

    config = uvicorn.Config(APPLICATION, workers=workers, timeout_worker_healthcheck=30, **server_options())
    print(greeting, flush=True)
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        uvicorn.Server(config).run(sockets=[listener])


def _name_mcp_servers(path: Path | None) -> None:
    from playground.mcp.config import name_servers

    servers = name_servers(path)
    if path and not servers:
        say(f"{path} names no MCP server that is switched on.")
    for problem in filter(None, (server.problem for server in servers)):
        say(f"{path}: {problem}")


def _check_workers(count: int) -> None:
    if count < 1:
        raise SettingError(f"--workers is {count}; use 1 or more.")
    missing = [name for name in ("DATABASE_URL", "REDIS_URL") if not read_text(name)]
    if count > 1 and missing:
        raise SettingError(
            f"--workers {count} needs both DATABASE_URL (PostgreSQL) and REDIS_URL, through which workers share runs. "
            f"Set {' and '.join(missing)}."
        )


def _open_storage() -> None:
    from playground.access.team_mode import settle_mode
    from playground.base.readiness import check_redis, migrate

    migrate()
    check_redis()
    settle_mode()


def listen(host: str, port: int, *others: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if others:
            return listen(host, *others)
        # A name that does not resolve has a negative code.
        reason = os.strerror(code) if (code := getattr(error, "errno", None) or 0) > 0 else str(error).rstrip(".")
        options = "--port" if host == "127.0.0.1" else "--host or --port"
        raise SettingError(f"Cannot listen on {host}:{port}: {reason}. Choose another {options}.") from error


def _address_of(host: str, listener: socket.socket) -> str:
    name, port = "127.0.0.1" if host in _EVERY_ADDRESS else host, listener.getsockname()[1]
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _greeting(host: str, direct: str) -> str:
    from django.conf import settings
    from django.db import connection
    from django.urls import reverse

    from playground.access.team_mode import setup_token

    lines = [f"Toolwire is at {direct}/ (Ctrl+C stops it)"]
    if settings.TEAM_MODE:
        lines.append(f"Team mode: everyone signs in{f', at {settings.PUBLIC_URL}/' if settings.PUBLIC_URL else '.'}")
        if host in _EVERY_ADDRESS and not settings.PUBLIC_URL:
            lines.append("Others can use this machine's address. Without HTTPS, passwords cross the network in clear.")
        if token := setup_token():
            lines.append(f"Make the first admin at {settings.PUBLIC_URL or direct}{reverse('set-up')}?token={token}")
    connection.close()
    return "\n".join(lines)
