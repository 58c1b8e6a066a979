"""`toolwire shrink`: find what in a request gets it refused, by sending smaller and smaller ones."""

import argparse

from playground.base.limits import MAX_PROBES
from playground.base.refusal import Refusal
from playground.commands.scratch import scratch_database
from playground.commands.terminal import one_line, read_input, show, show_json
from translators.errors import InputError
from translators.registry import DIALECTS
from translators.shrinking import DEFAULT_MAX_REQUESTS, Report

HELP = "Find the cause of a refusal by shrinking its request."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a request, a HAR or a session file; - for standard input")
    parser.add_argument("--provider", metavar="ID", help="send to this provider, or to `simulator`")
    parser.add_argument("--base-url", metavar="URL", help="send to URL; a usual key does not follow to another host")
    parser.add_argument("--key-variable", metavar="NAME", help="take the key from the environment variable NAME")
    parser.add_argument("--dialect", choices=DIALECTS, metavar="ID", help="the request's dialect, if it does not show")
    parser.add_argument(
        "--max-requests",
        type=int,
        default=DEFAULT_MAX_REQUESTS,
        metavar="N",
        help=f"send at most N, up to {MAX_PROBES} (default: %(default)s)",
    )
    parser.add_argument("--yes", action="store_true", help="do not ask before sending")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    if not 1 <= options.max_requests <= MAX_PROBES:
        raise InputError(f"--max-requests takes a number from 1 to {MAX_PROBES}.")
    data = read_input(options.file)
    with scratch_database():
        # This imports models.
        from playground.commands.shrink_search import search

        try:
            report = search(data, options)
        except Refusal as refusal:
            raise InputError(str(refusal)) from None
    if options.json:
        show_json(report.model_dump(mode="json", exclude={"request_text"}), indent=2)
    else:
        _show(report)
    return int(report.outcome != "found")


def _show(report: Report) -> None:
    lines = [report.sentence, *(f"  {each.pointer} {each.explanation}".rstrip() for each in report.culprits)]
    for line in filter(None, (*lines, report.last_check_sentence)):
        show(one_line(line))
    if report.request_bytes < report.original_bytes:
        show(f"The smallest request that is refused has {report.request_bytes:,} of {report.original_bytes:,} bytes:")
        show_json(report.request, indent=2)
