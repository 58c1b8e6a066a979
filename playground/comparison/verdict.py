"""The one sentence that says who agrees."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.utils.text import get_text_list

from playground.comparison.alignment import ABSENT, align
from playground.comparison.answers import UNPARSED, Answer, fingerprint
from playground.comparison.questions import Thread
from playground.runs.models import State

MAX_NAMED_PLACES = 2
_MISMATCHED = "cannot be verified against the saved bytes"


@dataclass(frozen=True)
class Verdict:
    headline: str
    detail: str
    tone: str


def give_verdict(answers: list[Answer], threads: Mapping[str, Thread] | None = None) -> Verdict:
    """With the `threads` that the answers came from, it also says which of them were left out."""
    verdict, compared = _compare(answers), {answer.label for answer in answers}
    if left_out := [label for label, thread in (threads or {}).items() if thread and label not in compared]:
        remark = _sentence(left_out, "answered another question, which is not compared")
        return replace(verdict, detail=f"{verdict.detail} {remark}".strip())
    return verdict


def _compare(answers: list[Answer]) -> Verdict:
    groups: dict[object, list[Answer]] = {}
    for answer in filter(lambda answer: answer.is_whole and not answer.is_mismatched, answers):
        groups.setdefault(answer.substance, []).append(answer)
    mismatched = [answer.label for answer in answers if answer.is_mismatched]
    counted = "a reply that can be compared" if mismatched else "a whole reply"
    if not groups:
        return Verdict(f"No lane gave {counted}.", _sentence(mismatched, _MISMATCHED) if mismatched else "", "error")
    usual = max(groups.values(), key=lambda group: (len(group), not group[0].has_leak))
    if len(usual) == len(answers):
        subject = "Both" if len(answers) == 2 else f"All {len(answers)}"
        return Verdict(f"{subject} agree.", _describe(usual[0]), "warning" if usual[0].has_leak else "ok")
    remarks: dict[str, list[str]] = {}
    for answer in (answer for answer in answers if answer.label not in {each.label for each in usual}):
        remarks.setdefault(_difference(answer, usual[0]), []).append(answer.label)
    detail = " ".join(_sentence(labels, remark) for remark, labels in remarks.items())
    if len(usual) > 1:
        return Verdict(f"{len(usual)} of {len(answers)} agree.", detail, "warning")
    if len(groups) == 1:
        return Verdict(f"Only {usual[0].label} gave {counted}.", detail, "warning")
    return Verdict("No two agree.", f"Compared with {usual[0].label}: {detail}", "warning")


def _describe(answer: Answer) -> str:
    counts = Counter(call.name for call in answer.calls)
    names = [name if count == 1 else f"{name} {count} times" for name, count in counts.items()]
    if answer.has_leak:
        return "But they wrote a call as text."
    if any(UNPARSED in call.leaves for call in answer.calls):
        return "But their arguments are not JSON."
    return f"They called {_listed(names)}." if names else "They made no call."


def _difference(answer: Answer, usual: Answer) -> str:
    if answer.is_mismatched:
        return _MISMATCHED
    if not answer.is_whole:
        return "stopped early" if answer.last.state == State.CANCELLED else "failed"
    if answer.has_leak and not usual.has_leak:
        return "wrote a call as text"
    if not answer.calls:
        return "made no call"
    if usual.has_leak and not answer.has_leak:
        return "made a native call, where the others wrote theirs as text"
    slots = align([usual, answer])
    if extra := [slot.name for slot in slots if usual.label not in slot.calls]:
        return f"{'also called' if usual.calls and len(slots) == len(answer.calls) else 'called'} {_listed(extra)}"
    if missing := [slot.name for slot in slots if answer.label not in slot.calls]:
        return f"left out a call to {_listed(missing)}"
    pairs = [(slot.calls[usual.label].leaves, slot.calls[answer.label].leaves) for slot in slots]
    if any(UNPARSED in own for _, own in pairs):
        return "sent arguments that are not JSON"
    places = [
        pointer
        for theirs, own in pairs
        for pointer in theirs | own
        if pointer != UNPARSED and fingerprint(theirs.get(pointer, ABSENT)) != fingerprint(own.get(pointer, ABSENT))
    ]
    return f"differs at {_listed(places)}"


def _sentence(labels: list[str], remark: str) -> str:
    if len(labels) > 1 and remark.startswith("differs"):
        remark = remark.replace("differs", "differ", 1)
    return f"{get_text_list([*labels], 'and')} {remark}."


def _listed(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) > MAX_NAMED_PLACES + 1:
        distinct[MAX_NAMED_PLACES:] = [f"{len(distinct) - MAX_NAMED_PLACES} more"]
    return str(get_text_list([*distinct], "and"))
