"""The order in which findings are read."""

from collections.abc import Iterable

from translators.findings import Finding

_RANKS = {"error": 0, "warning": 1, "info": 2}


def rank(finding: Finding) -> int:
    return _RANKS[finding.severity]


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=rank)
