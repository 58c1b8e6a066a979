"""`toolwire record`: run a command with its SDKs pointed at taps, and show its calls to models on a page."""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from playground.base.environment import SettingError, read_text
from playground.base.refusal import Refusal
from playground.commands.child import add_command_argument, serving
from playground.commands.options import check_save_path, provider_and_value
from playground.commands.serve import APPLICATION, USUAL_PORT, hosting, server_options, set_up_django
from playground.commands.terminal import say
from playground.simulator.scenarios import SCENARIOS
from translators.errors import InputError

HELP = "Record a program's calls to models, and show them live on a page."
_LOOK_S = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--base-url",
        action="append",
        default=[],
        type=provider_and_value,
        metavar="PROVIDER=URL",
        help="pass this provider's requests on to URL",
    )
    parser.add_argument(
        "--simulate",
        choices=SCENARIOS,
        metavar="SCENARIO",
        help=f"contact no provider, and answer with a simulator scenario: {', '.join(SCENARIOS)}",
    )
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the recording to a file, for `replay`")
    parser.add_argument(
        "--port", type=int, help=f"the port of the server, if one has to be started (default: {USUAL_PORT}, or any)"
    )
    parser.add_argument("--user", metavar="NAME", help="in team mode, whose recording it is (default: the only admin)")
    add_command_argument(parser)


def run(options: argparse.Namespace) -> int:
    check_save_path(options.save)
    options.apps_settings = os.environ.get("DJANGO_SETTINGS_MODULE")
    os.environ["DJANGO_SETTINGS_MODULE"] = "playground.settings"
    set_up_django(read_text("TOOLWIRE_HOST", "127.0.0.1"))
    # This imports models.
    from playground.commands.tapping import plan_taps, record

    try:
        plan = plan_taps(dict(options.base_url), is_simulated=bool(options.simulate))
        with _server(options.port) as (address, is_ours):
            return record(options, plan, address, is_ours=is_ours)
    except Refusal as refusal:
        raise InputError(str(refusal)) from None


@contextmanager
def _server(port: int | None) -> Iterator[tuple[str, bool]]:
    """Its address, and whether it was started for this command alone."""
    from django.conf import settings

    from playground.commands.data_folder import borrowing_server, is_server_borrowed, running_servers

    with ExitStack() as own:
        with borrowing_server(settings.DATA_DIR):
            is_ours = False
            if not running_servers(settings.DATA_DIR):
                try:
                    listener, _ = own.enter_context(
                        hosting("127.0.0.1", *([USUAL_PORT, 0] if port is None else [port]))
                    )
                    is_ours = True
                except SettingError:
                    # Another command may have been quicker.
                    if not running_servers(settings.DATA_DIR):
                        raise
            if is_ours:
                own.enter_context(serving(APPLICATION, listener, **server_options()))
            yield running_servers(settings.DATA_DIR)[0].address, is_ours
        if is_ours and is_server_borrowed(settings.DATA_DIR):
            say("Another `toolwire record` is using this server. Waiting for it to end (Ctrl+C cuts it off).")
            with suppress(KeyboardInterrupt):
                while is_server_borrowed(settings.DATA_DIR):
                    time.sleep(_LOOK_S)
