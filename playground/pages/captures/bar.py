"""The strip above a pasted capture, in place of a run's."""

from dataclasses import dataclass

from playground.captures import codes
from playground.runs.models import Exchange
from translators.findings import Finding
from translators.registry import DIALECTS
from translators.specification import Dialect


@dataclass(frozen=True)
class CaptureBar:
    exchange: Exchange

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.exchange.target.dialect]

    @property
    def dialects(self) -> list[Dialect]:
        return list(DIALECTS.values())

    @property
    def is_detected(self) -> bool:
        return all(finding.code != codes.DIALECT_CHOSEN.code for finding in self.exchange.request_findings)

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.exchange.request_findings if finding.severity != "info"]
