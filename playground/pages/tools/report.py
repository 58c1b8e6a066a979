"""What the list and the form say about a tool. It is remembered, so a long list checks only what changed."""

from dataclasses import dataclass

from translators.cache import SizedCache
from translators.findings import Finding, tool_codes
from translators.limits import MEGABYTE
from translators.schema import Measure, check_tool, measure_tool
from translators.tool import Tool


@dataclass(frozen=True)
class Report:
    measure: Measure
    name_findings: list[Finding]
    schema_findings: list[Finding]
    is_strict: bool

    @property
    def problems(self) -> list[Finding]:
        return [each for each in (*self.name_findings, *self.schema_findings) if each.severity != "info"]


_reports: SizedCache[Report] = SizedCache(20 * MEGABYTE)


def report_on(tool: Tool) -> Report:
    key = tool.model_dump_json()
    if (report := _reports.get(key)) is None:
        findings = check_tool(tool)
        about_name = [each for each in findings if each.code == tool_codes.TOOL_NAME_INVALID.code]
        about_schema = [each for each in findings if each not in about_name]
        report = Report(measure_tool(tool), about_name, about_schema, tool.is_marked_strict)
        _reports.put(key, report, len(key) + 1000 * (1 + len(findings)))
    return report
