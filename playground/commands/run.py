"""`toolwire run`: send a session file's prompt in each of its lanes and judge the replies, with no browser."""

import argparse
from pathlib import Path

from playground.base.limits import MAX_REPEATS
from playground.commands.options import check_save_path, provider_and_value
from playground.commands.scratch import scratch_database
from playground.commands.terminal import read_input
from translators.errors import InputError

HELP = "Run a session file and check its expectation."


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
        type=provider_and_value,
        metavar="PROVIDER=URL",
        help="send this provider's lanes to URL; its usual key does not follow to another host",
    )
    parser.add_argument(
        "--key-variable",
        action="append",
        default=[],
        type=provider_and_value,
        metavar="PROVIDER=NAME",
        help="take this provider's key from the environment variable NAME",
    )
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the session again, with this run added")


def run(options: argparse.Namespace) -> int:
    if not 1 <= options.repeat <= MAX_REPEATS:
        raise InputError(f"--repeat takes a number from 1 to {MAX_REPEATS}.")
    check_save_path(options.save)
    data = read_input(options.file)
    with scratch_database():
        # These import models.
        from playground.commands.headless import open_file, perform
        from playground.commands.run_report import Verdict
        from playground.commands.saving import save_session

        session = open_file(data, dict(options.base_url), dict(options.key_variable))
        verdict = Verdict.of(perform(session, options.repeat))
        verdict.show(as_json=options.json)
        if options.save:
            save_session(session, options.save, prefers_inline=True)
    return verdict.exit_code
