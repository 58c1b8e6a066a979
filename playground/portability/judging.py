"""What one target does to a list of tools. The request is really encoded, so the grid never disagrees with Run."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from translators.conversation import Conversation
from translators.findings import Finding, request_codes, schema_codes
from translators.pointers import is_within
from translators.profiles import resolve_profile
from translators.requests import SentRequest, check_request, encode_request
from translators.schema import Verdict
from translators.target import Target
from translators.tool import Tool


@dataclass(frozen=True)
class Cell:
    findings: tuple[Finding, ...]

    @cached_property
    def changes(self) -> list[Finding]:
        """Metadata that is left behind, such as MCP's annotations, is shown but changes nothing for the model."""
        return [finding for finding in self.findings if finding.code != request_codes.HINT_NOT_SENT.code]

    @cached_property
    def verdict(self) -> Verdict:
        severities = {finding.severity for finding in self.changes}
        if "error" in severities or any(finding.change == "refused" for finding in self.changes):
            return "refused"
        if "warning" in severities:
            return "lossy"
        return "rewritten" if severities else "exact"

    @property
    def is_problem(self) -> bool:
        return self.verdict in ("lossy", "refused")


@dataclass(frozen=True)
class Judgement:
    # One for each tool, in order.
    cells: list[Cell]
    # How many of the tools, from the first, fit in one request. None when all do.
    room: int | None


def judge(tools: Sequence[Tool], target: Target) -> Judgement:
    sent = _encode(tools, target)
    by_tool: dict[str | None, list[Finding]] = {}
    for finding in (*sent.findings, *(_objections(sent, target) if target.as_authored and tools else ())):
        by_tool.setdefault(finding.tool, []).append(finding)
    limits = list(_limits_passed(tools, target, sent))
    cells = [
        Cell((*(limit for room, limit in limits if position >= room), *by_tool.get(tool.name, ())))
        for position, tool in enumerate(tools)
    ]
    return Judgement(cells, min((room for room, _ in limits), default=None))


def _encode(tools: Sequence[Tool], target: Target) -> SentRequest:
    return encode_request(Conversation(tools=tuple(tools)), target)


def _limits_passed(tools: Sequence[Tool], target: Target, sent: SentRequest) -> Iterator[tuple[int, Finding]]:
    """Each limit on the whole request that is passed, with the position of the first tool that does not fit."""
    if overruns := _budget_overruns(sent):
        room = bisect_left(
            range(len(tools)), True, key=lambda n: bool(_budget_overruns(_encode(tools[: n + 1], target)))
        )
        yield from ((room, finding) for finding in overruns)
    for finding in sent.findings:
        if finding.code == request_codes.TOO_MANY_TOOLS.code:
            yield resolve_profile(target).max_tools or 0, finding.model_copy(update={"severity": "error"})


def _budget_overruns(sent: SentRequest) -> list[Finding]:
    return [finding for finding in sent.findings if finding.code == schema_codes.STRICT_BUDGET_EXCEEDED.code]


def _objections(sent: SentRequest, target: Target) -> Iterator[Finding]:
    """What the endpoint is known to say to schemas that reach it untranslated."""
    for finding in check_request(sent.body, target):
        for name, schema_pointer in sent.tool_pointers.items():
            if is_within(finding.pointer, schema_pointer):
                yield finding.model_copy(update={"tool": name, "pointer": finding.pointer.removeprefix(schema_pointer)})
