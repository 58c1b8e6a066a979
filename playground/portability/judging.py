"""What one target does to a list of tools. Requests are really encoded, so the grid agrees with Run."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256

from translators.cache import SizedCache
from translators.conversation import Conversation
from translators.findings import Finding, request_codes, schema_codes
from translators.pointers import enclosing_pointers
from translators.profiles import resolve_profile
from translators.requests import SentRequest, check_request, encode_request
from translators.schema import RULE_SETS, Verdict
from translators.target import Target
from translators.tool import Tool

_NAME_CODES = {
    kind.code
    for kind in (
        request_codes.NAME_ALIASED,
        request_codes.NAME_REFUSED,
        request_codes.NAME_REPEATED,
        request_codes.TOO_MANY_TOOLS,
    )
}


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


class Judge:
    """Remembers what it has worked out, so that after an edit only the edited tool is encoded again."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._digests = [sha256(tool.model_dump_json().encode()).digest() for tool in tools]

    def judge(self, target: Target) -> Judgement:
        profile, setting = resolve_profile(target), repr(target)
        rules = RULE_SETS[profile.schema_rules]
        if target.strict and (profile.strict_scope == "request" or rules.request_budget):
            # One tool's fate here depends on the others' schemas.
            own = [Cell(())] * len(self._tools)
            shared = _remembered((setting, *self._digests), lambda: _findings(self._tools, target)).findings
        else:
            own = [
                _remembered((digest, setting), partial(_own_findings, tool, target))
                for tool, digest in zip(self._tools, self._digests, strict=True)
            ]
            names = [tool.name for tool in self._tools]
            key = (sha256(repr(names).encode()).digest(), setting)
            shared = _remembered(key, lambda: _findings_on_names(names, target)).findings
        by_tool: dict[str | None, list[Finding]] = {}
        for finding in shared:
            by_tool.setdefault(finding.tool, []).append(finding)
        limits = list(self._limits_passed(shared, target))
        cells = []
        for position, (tool, cell) in enumerate(zip(self._tools, own, strict=True)):
            extra = (*(limit for room, limit in limits if position >= room), *by_tool.get(tool.name, ()))
            cells.append(Cell(extra + cell.findings) if extra else cell)
        return Judgement(cells, min((room for room, _ in limits), default=None))

    def _limits_passed(self, findings: Sequence[Finding], target: Target) -> Iterator[tuple[int, Finding]]:
        """Each limit on the whole request that is passed, with the position of the first tool that does not fit."""
        if overruns := _overruns(findings):

            def is_over_budget(last: int) -> bool:
                key = (repr(target), *self._digests[: last + 1])
                return bool(_overruns(_remembered(key, lambda: _findings(self._tools[: last + 1], target)).findings))

            room = bisect_left(range(len(self._tools)), True, key=is_over_budget)
            yield from ((room, finding) for finding in overruns)
        for finding in findings:
            if finding.code == request_codes.TOO_MANY_TOOLS.code:
                yield resolve_profile(target).max_tools or 0, finding.model_copy(update={"severity": "error"})


# Measured in findings and key parts.
_cells: SizedCache[Cell] = SizedCache(150_000)


def _remembered(key: tuple[Hashable, ...], find: Callable[[], Iterable[Finding]]) -> Cell:
    cell = _cells.get(key)
    if cell is None:
        cell = Cell(tuple(find()))
        _cells.put(key, cell, len(key) + len(cell.findings))
    return cell


def _own_findings(tool: Tool, target: Target) -> Iterator[Finding]:
    return (
        finding for finding in _findings([tool], target) if finding.tool is not None and finding.code not in _NAME_CODES
    )


def _findings_on_names(names: list[str], target: Target) -> Iterator[Finding]:
    """Aliases, repeats and the count depend on the whole list, but on none of its schemas."""
    sent = encode_request(Conversation(tools=tuple(Tool(name=name) for name in names)), target)
    return (finding for finding in sent.findings if finding.code in _NAME_CODES)


def _findings(tools: Sequence[Tool], target: Target) -> Iterator[Finding]:
    sent = encode_request(Conversation(tools=tuple(tools)), target)
    yield from sent.findings
    if target.as_authored and tools:
        yield from _objections(sent, target)


def _overruns(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.code == schema_codes.STRICT_BUDGET_EXCEEDED.code]


def _objections(sent: SentRequest, target: Target) -> Iterator[Finding]:
    """What the endpoint is known to say to schemas that reach it untranslated."""
    findings = check_request(sent.body, target)
    yield from _overruns(findings)
    names = {pointer: name for name, pointer in sent.tool_pointers.items()}
    for finding in findings:
        for root in names.keys() & enclosing_pointers(finding.pointer):
            place = {"tool": names[root], "pointer": finding.pointer.removeprefix(root)}
            yield finding.model_copy(update=place | {"hint": "Untick “Send as authored” to have it translated."})
