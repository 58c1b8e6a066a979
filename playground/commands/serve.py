"""`toolwire serve`: bring the database up to date, then serve the playground."""

import argparse
import os
import socket
import sys

from playground.environment import SettingError, is_loopback

HELP = "Start the playground."
MAX_SOCKET_MESSAGE_BYTES = 4096


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8765, help="port to listen on (default: %(default)s)")


def run(options: argparse.Namespace) -> int:
    import uvicorn

    if not is_loopback(options.host):
        raise SettingError(f"{options.host} is not a loopback address, and there is no login to protect it.")
    os.environ["TOOLWIRE_HOST"] = options.host
    listener = _listen(options.host, options.port)
    _migrate()
    # Pages render in threads. At the default of 5 ms they would delay the time stamps on arriving chunks.
    sys.setswitchinterval(0.001)
    config = uvicorn.Config(
        "playground.asgi:application",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_SOCKET_MESSAGE_BYTES,
        # Compression is done per viewer, which would undo rendering once for all.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=3,
    )
    host = f"[{options.host}]" if ":" in options.host else options.host
    print(f"Toolwire is at http://{host}:{listener.getsockname()[1]}/ (Ctrl+C stops it)", flush=True)
    uvicorn.Server(config).run(sockets=[listener])
    return 0


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise SettingError(f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port.") from error


def _migrate() -> None:
    import django
    from django.core.management import call_command
    from django.db import DatabaseError, connection

    django.setup()
    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise SettingError(f"Cannot open the database: {str(error).splitlines()[0]}") from error
    connection.close()
