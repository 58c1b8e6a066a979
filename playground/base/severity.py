"""The order in which findings are read."""

from collections.abc import Iterable

from translators.findings import Finding

SEVERITIES = ("error", "warning", "info")


def rank(finding: Finding) -> int:
    return SEVERITIES.index(finding.severity)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=rank)
