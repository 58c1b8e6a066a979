"""What an import would bring, for the user to choose from."""

from collections import Counter
from dataclasses import dataclass

from playground.sessions.draft import Draft
from playground.sessions.examples import weather_demo
from translators.findings import Finding, schema_codes
from translators.reading import ToolSet
from translators.schema import check_tool
from translators.tool import Tool

MAX_NOTES_PER_TOOL = 3


@dataclass(frozen=True)
class Candidate:
    tool: Tool
    findings: list[Finding]
    # The session's tool of the same name.
    namesake: Tool | None
    # Its name, numbered if it repeats. The page keeps a tick by this while the text changes.
    key: str

    @property
    def notes(self) -> list[Finding]:
        return self.findings[:MAX_NOTES_PER_TOOL]

    @property
    def unlisted_count(self) -> int:
        return len(self.findings) - len(self.notes)

    @property
    def is_past_limit(self) -> bool:
        return any(finding.code == schema_codes.SCHEMA_TOO_LARGE.code for finding in self.findings)


@dataclass(frozen=True)
class Preview:
    candidates: list[Candidate]
    # About the input as a whole: what was skipped, and what could not be read.
    findings: list[Finding]
    current_count: int
    # The example's tools would shift every position that a provider's error names, and nobody will miss them.
    suggests_clearing: bool

    @property
    def clash_count(self) -> int:
        return sum(candidate.namesake is not None for candidate in self.candidates)


def preview_import(tools: ToolSet, draft: Draft) -> Preview:
    current = [entry.tool for entry in draft.tools]
    by_name = {tool.name: tool for tool in current}
    noted: dict[str | None, list[Finding]] = {}
    for finding in tools.findings:
        noted.setdefault(finding.tool, []).append(finding)
    candidates, seen = [], Counter[str]()
    for tool in tools:
        seen[tool.name] += 1
        findings = _findings(tool, noted.get(tool.name, []))
        candidates.append(Candidate(tool, findings, by_name.get(tool.name), f"{seen[tool.name]} {tool.name[:200]}"))
    is_untouched_example = current == [entry.tool for entry in weather_demo().tools]
    return Preview(candidates, noted.get(None, []), len(current), is_untouched_example and len(tools) > 1)


def _findings(tool: Tool, on_reading: list[Finding]) -> list[Finding]:
    faults = [finding for finding in check_tool(tool) if finding.severity != "info"]
    return list({finding.message: finding for finding in (*on_reading, *faults)}.values())
