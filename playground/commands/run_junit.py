"""The JUnit report of `toolwire run`: a suite for each lane, with a test for each case."""

from playground.commands.run_report import LaneVerdict, Verdict, describe_outcome, evidence_of, first_miss
from playground.sessions.case import Case
from playground.trials.junit import CaseResult, Suite, write_junit
from playground.trials.tally import score_of


def junit_of(verdict: Verdict) -> bytes:
    suites = [
        Suite(
            lane.title, [_result(lane, case, case.title) for case in lane.cases] or [_result(lane, None, verdict.title)]
        )
        for lane in verdict.lanes
    ]
    return write_junit(suites, verdict.title)


def _result(lane: LaneVerdict, case: Case | None, name: str) -> CaseResult:
    if not (trials := lane.tally.by_case.get(case.id if case else "", [])):
        return CaseResult(name, outcome="skipped", message="not sent")
    seconds = sum(trial.duration_ms or 0 for trial in trials) / 1000
    if (miss := first_miss(trials)) is None:
        return CaseResult(name, seconds)
    is_failure = miss.outcome.kind == "fail"
    score = " ({} of {} right)".format(*score_of(trials)) if is_failure and len(trials) > 1 else ""
    details = "\n".join(evidence_of(miss, case))
    return CaseResult(name, seconds, "failure" if is_failure else "error", describe_outcome(miss) + score, details)
