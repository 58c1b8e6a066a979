"""`toolwire run`: send a session file's prompt or cases in each of its lanes and judge the replies, with no browser."""

import argparse
from pathlib import Path

from pydantic import ValidationError

from playground.base.limits import DEFAULT_CONCURRENCY, MAX_CONCURRENCY, MAX_REPEATS
from playground.commands.options import check_save_path, provider_and_value
from playground.commands.scratch import scratch_database
from playground.commands.terminal import read_input
from playground.costs.cost import UserPrice
from translators.errors import InputError

HELP = "Run a session file's prompt or cases, and check the replies."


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
    parser.add_argument(
        "--cases", metavar="FILE", help="CSV, TSV or JSON Lines, in place of the session's own cases or prompt"
    )
    parser.add_argument(
        "--min-pass", type=float, default=1.0, metavar="RATE", help="the pass rate that each lane needs (default: 1)"
    )
    parser.add_argument(
        "--junit", type=Path, metavar="FILE", help="write a JUnit report, with a test for each case in each lane"
    )
    parser.add_argument(
        "--concurrency",
        type=int,
        default=DEFAULT_CONCURRENCY,
        metavar="N",
        help=f"requests at once in each lane, up to {MAX_CONCURRENCY} (default: {DEFAULT_CONCURRENCY})",
    )
    parser.add_argument(
        "--price",
        action="append",
        default=[],
        type=_model_and_price,
        metavar="MODEL=IN/OUT",
        help="what you pay for a model, in dollars for a million input and output tokens",
    )


def _model_and_price(text: str) -> tuple[str, UserPrice]:
    model, _, rates = text.rpartition("=")
    try:
        price = UserPrice.model_validate(dict(zip(("input", "output"), rates.split("/", 1), strict=False)))
    except ValidationError:
        raise argparse.ArgumentTypeError("write the model, then =, then two prices, as in my-model=0.5/1.5") from None
    return model, price


def run(options: argparse.Namespace) -> int:
    if not 1 <= options.repeat <= MAX_REPEATS:
        raise InputError(f"--repeat takes a number from 1 to {MAX_REPEATS}.")
    if not 0 <= options.min_pass <= 1:
        raise InputError("--min-pass takes a rate from 0 to 1, such as 0.9 for 90%.")
    if not 1 <= options.concurrency <= MAX_CONCURRENCY:
        raise InputError(f"--concurrency takes a number from 1 to {MAX_CONCURRENCY}.")
    if options.file == options.cases == "-":
        raise InputError("Only one of FILE and --cases can be standard input.")
    if options.cases == "":
        raise InputError("--cases has an empty name. Give a file, or - for standard input.")
    check_save_path(options.save)
    check_save_path(options.junit, "--junit")
    data = read_input(options.file)
    with scratch_database():
        # These import models.
        from playground.commands.headless import open_file, perform, set_prices, use_cases
        from playground.commands.run_junit import junit_of
        from playground.commands.run_report import Verdict
        from playground.commands.saving import save_session

        session = open_file(data, dict(options.base_url), dict(options.key_variable))
        set_prices(session, dict(options.price))
        if options.cases:
            use_cases(session, options.cases)
        verdict = Verdict.of(perform(session, options.repeat, options.concurrency), options.min_pass)
        if options.junit:
            options.junit.write_bytes(junit_of(verdict))
        verdict.show(as_json=options.json)
        if options.save:
            save_session(session, options.save, prefers_inline=True)
    return verdict.exit_code
