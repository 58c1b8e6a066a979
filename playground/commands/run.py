"""`toolwire run`: send a session file's prompt in each of its lanes and judge the replies, with no browser."""

import argparse
import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

from playground.base.limits import MAX_REPEATS
from playground.commands.terminal import read_input
from translators.errors import InputError

HELP = "Run a session file and check its expectation."
# These describe the user's server, which a run must neither touch nor depend on.
_SERVER_VARIABLES = ("DATABASE_URL", "REDIS_URL", "TOOLWIRE_PUBLIC_URL", "TOOLWIRE_HOST")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an exported session, or - for standard input")
    parser.add_argument(
        "--repeat", type=int, default=1, metavar="N", help=f"try each lane N times, up to {MAX_REPEATS}"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--base-url",
        action="append",
        default=[],
        type=_pair,
        metavar="PROVIDER=URL",
        help="send this provider's lanes to URL; its usual key does not follow to another host",
    )
    parser.add_argument(
        "--key-variable",
        action="append",
        default=[],
        type=_pair,
        metavar="PROVIDER=NAME",
        help="take this provider's key from the environment variable NAME",
    )
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the session again, with this run added")


def run(options: argparse.Namespace) -> int:
    if not 1 <= options.repeat <= MAX_REPEATS:
        raise InputError(f"--repeat takes a number from 1 to {MAX_REPEATS}.")
    if options.save and (options.save.is_dir() or not os.access(options.save.parent, os.W_OK)):
        raise InputError(f"--save cannot write to {options.save}. Name a file in a folder that exists.")
    data = read_input(options.file)
    # A cancelled job ends as on Ctrl+C, so that its folder is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="toolwire-", ignore_cleanup_errors=True) as folder:
        _set_up_django(folder)
        # These import models.
        from playground.commands.headless import open_file, perform, save_run
        from playground.commands.run_report import Verdict

        session = open_file(data, dict(options.base_url), dict(options.key_variable))
        verdict = Verdict.of(perform(session, options.repeat))
        verdict.show(as_json=options.json)
        if options.save:
            save_run(session, options.save)
    return verdict.exit_code


def _pair(text: str) -> tuple[str, str]:
    provider, _, value = text.partition("=")
    if not provider or not value:
        raise argparse.ArgumentTypeError("write the provider's id, then =, then the value")
    return provider, value


def _set_up_django(data_dir: str) -> None:
    import django
    from django.core.management import call_command

    from playground.connections.outbound import check_outbound_settings

    for name in _SERVER_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(TOOLWIRE_DATA_DIR=data_dir, DJANGO_SETTINGS_MODULE="playground.settings")
    django.setup()
    check_outbound_settings()
    call_command("migrate", verbosity=0, skip_checks=True)
