"""What one target makes of a list of tools. Requests are really encoded, so the grid agrees with Run.

A target that sends tools as authored is judged as written: by what the endpoint says to them. Any other is judged by
what translation does to them.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from itertools import accumulate, takewhile

from translators.cache import SizedCache
from translators.conversation import Conversation
from translators.findings import Finding, request_codes, schema_codes
from translators.profiles import resolve_profile
from translators.requests import check_as_written, encode_request
from translators.schema import RULE_SETS
from translators.schema.sent import takes_strict_marks
from translators.target import Target
from translators.tool import Tool

# More than a million tokens, and about five seconds of translating for every provider.
MAX_JUDGED_CHARACTERS = 5_000_000
# By the worst finding: none, a note, a warning, a refusal.
_AS_WRITTEN = ("accepted", "unenforced", "doubtful", "refused")
_AS_TRANSLATED = ("exact", "rewritten", "lossy", "refused")
_LABELS = {"lossy": "loses rules"}
_GRAVITIES = {"info": 1, "warning": 2, "error": 3}
_BUDGET_CODE = schema_codes.STRICT_BUDGET_EXCEEDED.code
_LIST_CODES = {request_codes.NAME_REPEATED.code, request_codes.TOO_MANY_TOOLS.code}
# An alias must differ from every other name.
_NAME_CODES = _LIST_CODES | {request_codes.NAME_ALIASED.code, request_codes.NAME_REFUSED.code}


@dataclass(frozen=True)
class Cell:
    findings: tuple[Finding, ...]
    is_as_written: bool

    @cached_property
    def changes(self) -> list[Finding]:
        """Metadata that is left behind, such as MCP's annotations, is shown but changes nothing for the model."""
        return [finding for finding in self.findings if finding.code != request_codes.HINT_NOT_SENT.code]

    @cached_property
    def gravity(self) -> int:
        if not self.is_as_written and any(finding.change == "refused" for finding in self.changes):
            return _GRAVITIES["error"]
        return max((_GRAVITIES[finding.severity] for finding in self.changes), default=0)

    @cached_property
    def verdict(self) -> str:
        return (_AS_WRITTEN if self.is_as_written else _AS_TRANSLATED)[self.gravity]

    @property
    def label(self) -> str:
        return _LABELS.get(self.verdict, self.verdict)

    @property
    def is_problem(self) -> bool:
        return self.gravity >= _GRAVITIES["warning"]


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
        self._digests = [digest_of(tool) for tool in tools]
        self._has_strict_mark = any(tool.is_marked_strict for tool in tools)

    def judge_each(self, target: Target) -> list[Cell]:
        """Each tool as if it were sent alone."""
        setting = repr(target)
        return [
            _remembered((digest, setting), target, partial(_own_findings, tool, target))
            for tool, digest in zip(self._tools, self._digests, strict=True)
        ]

    def judge(self, target: Target) -> Judgement:
        if self._are_interdependent(target):
            shared = self._findings_on_first(len(self._tools), target)
            own = [Cell((), target.as_authored)] * len(self._tools)
            if any(map(_is_near_budget, shared)):
                alone = (filter(_is_near_budget, cell.findings) for cell in self.judge_each(target))
                own = [Cell(tuple(findings), target.as_authored) for findings in alone]
        else:
            own = self.judge_each(target)
            names = [(tool.namespace, tool.name) for tool in self._tools]
            key = (sha256(repr(names).encode()).digest(), repr(target))
            shared = _remembered(key, target, lambda: _findings_on_names(names, target)).findings
        by_tool: dict[str | None, list[Finding]] = {}
        for finding in shared:
            by_tool.setdefault(finding.tool, []).append(finding)
        limits = list(self._limits_passed(shared, target))
        cells = []
        for position, (tool, cell) in enumerate(zip(self._tools, own, strict=True)):
            extra = (*(limit for room, limit in limits if position >= room), *by_tool.get(tool.name, ()))
            cells.append(Cell(extra + cell.findings, target.as_authored) if extra else cell)
        return Judgement(cells, min((room for room, _ in limits), default=None))

    def _are_interdependent(self, target: Target) -> bool:
        """Whether one tool's fate depends on the others' schemas, as it can in strict mode."""
        profile = resolve_profile(replace(target, strict=True))
        if not (target.strict or (self._has_strict_mark and takes_strict_marks(profile))):
            return False
        return profile.strict_scope == "request" or bool(RULE_SETS[profile.schema_rules].request_budget)

    def _findings_on_first(self, count: int, target: Target) -> tuple[Finding, ...]:
        key = (repr(target), *self._digests[:count])
        return _remembered(key, target, lambda: _findings(self._tools[:count], target)).findings

    def _limits_passed(self, findings: Sequence[Finding], target: Target) -> Iterator[tuple[int, Finding]]:
        """Each limit on the whole request that is passed, with the position of the first tool that does not fit."""
        if overruns := _overruns(findings):
            positions = range(len(self._tools))
            room = bisect_left(positions, True, key=lambda at: bool(_overruns(self._findings_on_first(at + 1, target))))
            yield from ((room, finding) for finding in overruns)
        for finding in findings:
            if finding.code == request_codes.TOO_MANY_TOOLS.code:
                yield resolve_profile(target).max_tools or 0, finding.model_copy(update={"severity": "error"})


def digest_of(tool: Tool) -> bytes:
    return sha256(tool.model_dump_json().encode()).digest()


def count_within_reach(tools: Iterable[Tool]) -> int:
    """How many tools, from the first, can be judged in reasonable time."""
    sizes = accumulate(len(tool.model_dump_json()) for tool in tools)
    return max(1, sum(1 for _ in takewhile(lambda size: size <= MAX_JUDGED_CHARACTERS, sizes)))


# Measured in findings and key parts.
_cells: SizedCache[Cell] = SizedCache(150_000)


def _remembered(key: tuple[Hashable, ...], target: Target, find: Callable[[], Iterable[Finding]]) -> Cell:
    cell = _cells.get(key)
    if cell is None:
        cell = Cell(tuple(find()), target.as_authored)
        _cells.put(key, cell, len(key) + len(cell.findings))
    return cell


def _codes_on_names(target: Target) -> set[str]:
    """The findings that depend on the whole list, but on none of its schemas."""
    return _LIST_CODES if target.as_authored else _NAME_CODES


def _own_findings(tool: Tool, target: Target) -> Iterator[Finding]:
    shared = _codes_on_names(target)
    about_it = (each for each in _findings([tool], target) if each.tool is not None or _is_near_budget(each))
    return (finding for finding in about_it if finding.code not in shared)


def _findings_on_names(names: list[tuple[str, str]], target: Target) -> Iterator[Finding]:
    tools = (Tool(name=name, hints={"namespace": {"name": group}} if group else {}) for group, name in names)
    sent = encode_request(Conversation(tools=tuple(tools)), target)
    return (finding for finding in sent.findings if finding.code in _codes_on_names(target))


def _findings(tools: Sequence[Tool], target: Target) -> Sequence[Finding]:
    if target.as_authored:
        return check_as_written(tools, target)
    return encode_request(Conversation(tools=tuple(tools)), target).findings


def _overruns(findings: Sequence[Finding]) -> list[Finding]:
    return [each for each in findings if each.code == _BUDGET_CODE and each.severity == "error"]


def _is_near_budget(finding: Finding) -> bool:
    """Such a warning names no tool, but is about one that takes up a whole budget by itself."""
    return finding.code == _BUDGET_CODE and finding.severity != "error"
