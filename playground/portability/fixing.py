"""An edit that makes a target take a tool as written, and what else that edit would do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from playground.portability.columns import Column, columns_in, lane_columns
from playground.portability.judging import Judge, digest_of
from playground.sessions.draft import Draft, Lane
from translators.aliases import name_alias
from translators.profiles import resolve_profile
from translators.requests import check_as_written
from translators.schema import RULE_SETS
from translators.schema.fixes import fix_schema
from translators.schema.sent import plan_strictness
from translators.target import Target
from translators.tool import Tool
from translators.values import JsonObject


@dataclass(frozen=True)
class Fix:
    before: Tool
    after: Tool

    @property
    def renames(self) -> bool:
        return self.before.name != self.after.name

    @property
    def digest(self) -> str:
        return digest_of(self.after).hex()

    def setbacks(self, tools: Sequence[Tool], lanes: list[Lane], scope: str) -> list[str]:
        """The verdicts that get worse. All tools are judged, since a longer schema can use up a request's budget."""
        before, after = Judge(tools), Judge([self.after if tool is self.before else tool for tool in tools])
        setbacks = []
        for column in _affected_columns(lanes, scope):
            cells = zip(before.judge(column.target).cells, after.judge(column.target).cells, strict=True)
            # A respelling that loses nothing is no setback.
            is_as_written = column.target.as_authored
            if worse := [new for old, new in cells if new.gravity > old.gravity and (is_as_written or new.is_problem)]:
                verdict = max(worse, key=lambda cell: cell.gravity).verdict
                setbacks.append(f"{verdict} on {column.name}, as {'written' if is_as_written else 'translated'}")
        return setbacks


def _affected_columns(lanes: list[Lane], scope: str) -> list[Column]:
    """Every lane in both views, and the providers that the grid shows."""
    own = lane_columns(lanes)
    shown = own if scope == "lanes" else [*own, *columns_in(scope, lanes)]
    return [*(column.as_written() for column in shown), *(column for column in own if not column.target.as_authored)]


def find_fix(tool: Tool, target: Target, draft: Draft) -> Fix | None:
    """None if the target has no objection, or if no edit that loses nothing meets them all."""

    def is_taken(candidate: Tool) -> bool:
        return all(finding.severity == "info" for finding in check_as_written([candidate], target))

    if is_taken(tool):
        return None
    profile = resolve_profile(replace(target, strict=plan_strictness([tool], target).wanted[0]))
    taken_names = {entry.tool.name for entry in draft.tools}
    name = tool.name if profile.takes_tool_name(tool.name) else name_alias(tool.name, profile, taken_names)

    def edited(schema: JsonObject) -> Tool:
        return tool.model_copy(update={"name": name, "parameters": schema})

    schema: JsonObject | None = tool.parameters
    if not is_taken(edited(tool.parameters)):
        schema = fix_schema(tool.parameters, RULE_SETS[profile.schema_rules], lambda each: is_taken(edited(each)))
    return None if schema is None else Fix(tool, edited(schema))
