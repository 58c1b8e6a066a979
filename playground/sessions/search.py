"""The record of a search for the cause of a refusal. Its requests are the exchanges of its session, in order."""

from pydantic import Field

from playground.base.limits import MAX_PROBES
from translators.shrinking import Report, Verdict
from translators.values import Value


class Step(Value):
    purpose: str
    # None until it is answered.
    verdict: Verdict | None = None


class Search(Value):
    max_requests: int = Field(ge=1, le=MAX_PROBES)
    steps: tuple[Step, ...] = Field(default=(), max_length=MAX_PROBES)
    # Without its request, which is that of the step `smallest`.
    report: Report | None = None
    smallest: int | None = Field(default=None, ge=0)
    # Why it ended before the report's own end, if it did.
    cut_short: str = ""
