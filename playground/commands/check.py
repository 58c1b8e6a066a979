"""`toolwire check`: say what providers would make of tools, or of a request, as written."""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from playground.base.severity import SEVERITIES, rank
from playground.commands.mcp_source import add_server_arguments, chosen_server, read_server
from playground.commands.source import Source, read_source
from playground.commands.terminal import describe_finding, one_line, read_input, show, show_json
from playground.portability.columns import MAIN_COLUMNS, USUAL_COLUMNS, Column, columns_of
from playground.portability.judging import Judge
from translators.errors import InputError
from translators.findings import Finding, tool_codes
from translators.providers import PROVIDERS, provider_of
from translators.registry import DIALECTS
from translators.requests import check_request
from translators.schema import check_tool
from translators.target import Target

HELP = "Say whether providers accept a file of tools, an MCP server's tools, or a request, as written."

_TARGET_IDS = list(dict.fromkeys((*PROVIDERS, *(column.id for column in MAIN_COLUMNS))))


@dataclass(frozen=True)
class _Result:
    column: Column
    findings: list[Finding]
    # Whether the whole request was judged, and not just its tools.
    is_of_request: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help="tools, a request or a curl command; - for standard input"
    )
    parser.add_argument(
        "--for", dest="providers", action="append", choices=_TARGET_IDS, metavar="PROVIDER",
        help="one of %(choices)s; may repeat (default: a request's own provider, or else the main ones)",
    )  # fmt: skip
    parser.add_argument(
        "--dialect", choices=DIALECTS, metavar="DIALECT", help="the dialect that it is sent in: one of %(choices)s"
    )
    parser.add_argument("--model", help="the model, whose own rules apply too (default: the request's)")
    parser.add_argument("--strict", action="store_true", help="judge every tool as sent in strict mode")
    parser.add_argument(
        "--fail-on", choices=SEVERITIES, default="error", metavar="LEVEL",
        help="exit with 1 on a finding of this level or worse: one of %(choices)s (default: %(default)s)",
    )  # fmt: skip
    parser.add_argument("--json", action="store_true", help="print the tools' names and the findings as one object")
    add_server_arguments(parser)


def run(options: argparse.Namespace) -> int:
    source = _read(options)
    results = [_judge(source, column, options) for column in _choose_columns(source, options)]
    # Each finding with the columns that it holds for. One with none is about the input itself.
    findings: dict[Finding, dict[str, Column]] = {finding: {} for finding in _about_input(source, results)}
    for result in results:
        for finding in result.findings:
            findings.setdefault(finding, {})[result.column.id] = result.column
    (_show_as_json if options.json else _show_as_text)(source, results, findings, options)
    return int(any(rank(finding) <= SEVERITIES.index(options.fail_on) for finding in findings))


def _read(options: argparse.Namespace) -> Source:
    if len(options.child) == 1 and options.file is None and _is_input(options.child[0]):
        options.file, options.child = options.child[0], []
    if server := chosen_server(options):
        return read_server(server)
    if options.file is None and sys.stdin.isatty():
        raise InputError("Give a FILE of tools or a request, --mcp URL or -- COMMAND, or pipe a file in.")
    return read_source(read_input(options.file or "-"), options.dialect, "--dialect")


def _is_input(name: str) -> bool:
    """`--` is also how a file whose name starts with a dash is given."""
    return name == "-" or (Path(name).is_file() and not shutil.which(name))


def _choose_columns(source: Source, options: argparse.Namespace) -> list[Column]:
    own = source.target
    if options.providers:
        columns = [column for name in options.providers for column in _columns_named(name, own, options.dialect)]
    elif own and source.capture:
        # The vendor's rules would raise false alarms about a host that we do not know.
        is_unknown_host = own.provider is None and "://" in source.capture.url
        columns = _columns_named("custom" if is_unknown_host else provider_of(own).id, own, own.dialect)
    elif options.dialect:
        columns = columns_of(provider_of(Target(options.dialect)).id, options.dialect)
    else:
        columns = list(USUAL_COLUMNS)
    return list({column.id: column for column in columns}.values())


def _columns_named(name: str, own: Target | None, dialect: str | None) -> list[Column]:
    if name not in PROVIDERS:
        return [column for column in MAIN_COLUMNS if column.id == name]
    if own and (dialect or own.dialect in PROVIDERS[name].dialects):
        return [Column(name, PROVIDERS[name].label, own.dialect, Target(own.dialect, name))]
    return columns_of(name, dialect)


def _judge(source: Source, column: Column, options: argparse.Namespace) -> _Result:
    own, tools = source.target, source.conversation.tools
    is_of_request = own is not None and own.dialect == column.target.dialect
    model = options.model or (own.model if own and is_of_request else "")
    target = replace(column.target, model=model, strict=options.strict)
    findings: list[Finding] = []
    if is_of_request and source.capture:
        # A request's own model wins over the target's.
        body = source.body | {"model": model} if options.model and "model" in source.body else source.body
        findings += check_request(body, target, source.capture.request_headers)
    if options.strict or not is_of_request:
        # What the request's own check has said is not said again.
        said = {finding.message for finding in findings}
        cells = Judge(tools).judge(replace(target, as_authored=True)).cells
        findings += dict.fromkeys(finding for cell in cells for finding in cell.findings if finding.message not in said)
    return _Result(replace(column, target=target), findings, is_of_request)


def _about_input(source: Source, results: list[_Result]) -> Iterator[Finding]:
    if any(result.is_of_request for result in results):
        return
    if source.target is None:
        yield from source.conversation.findings
    for tool in source.conversation.tools:
        for finding in check_tool(tool):
            # Whether a name or a flaw is refused is for each provider to say.
            if finding.code != tool_codes.TOOL_NAME_INVALID.code:
                yield finding.model_copy(update={"severity": "warning"}) if finding.severity == "error" else finding


def _notes(source: Source, results: list[_Result], options: argparse.Namespace) -> Iterator[str]:
    yield from source.notes
    if source.target and source.target.provider is None and not options.providers:
        yield f"It names no known provider, so it is judged for {results[0].column.label}. Choose one with --for."
    if source.target and (others := [result.column.name for result in results if not result.is_of_request]):
        yield f"Only its tools are judged for those that take another dialect: {', '.join(others)}."


def _show_as_json(
    source: Source, results: list[_Result], findings: dict[Finding, dict[str, Column]], options: argparse.Namespace
) -> None:
    columns = [result.column for result in results]
    show_json(
        {
            "tools": [tool.name for tool in source.conversation.tools],
            "targets": [
                {"id": each.id, "provider": provider_of(each.target).id, "dialect": each.target.dialect}
                | {"model": each.target.model}
                for each in columns
            ],
            "findings": [finding.model_dump() | {"for": list(whom)} for finding, whom in findings.items()],
            "notes": list(_notes(source, results, options)),
        }
    )


def _show_as_text(
    source: Source, results: list[_Result], findings: dict[Finding, dict[str, Column]], options: argparse.Namespace
) -> None:
    for note in _notes(source, results, options):
        show(f"note: {one_line(note)}", sys.stderr)
    # A long list has hundreds of rules that some provider does not enforce, and they would bury the refusals.
    shown = [each for each in findings if each.severity != "info" or not findings[each] or options.fail_on == "info"]
    for finding in sorted(shown, key=rank):
        show(describe_finding(finding, ", ".join(column.name for column in findings[finding].values())))
    if shown:
        show("")
    for result in results:
        show(f"{result.column.name}: {_verdict(result, len(source.conversation.tools))}")
    if unshown := len(findings) - len(shown):
        show(f"Left out: {unshown:,} of level info. --json or --fail-on info lists them.")


def _verdict(result: _Result, tool_count: int) -> str:
    worst: dict[str | None, str] = {}
    for finding in sorted(result.findings, key=rank):
        worst.setdefault(None if result.is_of_request else finding.tool, finding.severity)
    whole, counts = worst.pop(None, None), Counter(worst.values())
    tools = f"{tool_count:,} tool{'' if tool_count == 1 else 's'}"
    subject = "the request" if result.is_of_request else "the list as a whole"
    parts = []
    for severity, verb in (("error", "refuses"), ("warning", "may refuse")):
        parts += [f"{verb} {subject}"] if whole == severity else []
        parts += [f"{verb} {counts[severity]:,} of {tools}"] if counts[severity] else []
    return ", ".join(parts) or f"accepts {subject if result.is_of_request else tools}"
