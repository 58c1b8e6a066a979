"""Puts a cause into words, and into pointers."""

from collections.abc import Sequence
from itertools import chain

from translators.findings import Finding
from translators.pointers import enclosing_pointers, is_within, join_pointer, split_pointer
from translators.reply_codec.wire_values import excerpt
from translators.shrinking.inquiry import Answered, Inquiry
from translators.shrinking.outline import Kept, Outline, Unit, in_order
from translators.shrinking.report import Culprit, Limit
from translators.shrinking.search import Cause
from translators.shrinking.suspects import objections
from translators.text import well_formed
from translators.values import JsonObject

_MAX_LISTED = 8
_QUOTED_CHARACTERS = 160
_PLURALS = {"tool": "tools", "property": "properties", "message": "messages", "text": "characters"}
_LAST_CHECKS = {
    "accepted": "the full request is accepted.",
    "same": "the full request still fails in the same way, so there is another cause.",
    "different": "the full request fails in another way, so there is another cause.",
}


def name_cause(inquiry: Inquiry, cause: Cause, smallest: Kept, size_bytes: int) -> JsonObject:
    """The fields of a report that tell the cause."""
    outline, limit = inquiry.outline, None
    if cause.bulk:
        limit = _measure(cause, smallest, size_bytes, inquiry.answers)
        culprits = [_culprit(outline, smallest, pointer) for pointer in _places_of_limit(cause)]
        kind, sentence = "limit", _limit_sentence(limit, culprits)
    else:
        findings = objections(outline.body.write(smallest), inquiry.target)
        steps = _joined(cause.steps)
        things = [_name_step(outline, smallest, step, findings) for step in steps]
        culprits = list(chain(*things))
        phrases = [
            "any tool, such as " * (inquiry.is_any_tool and step[0].kind == "tool")
            + " with ".join(culprit.label for culprit in thing)
            for step, thing in zip(steps, things, strict=True)
        ]
        kind = "single" if len(things) == 1 else "combination"
        sentence = phrases[0] if len(things) == 1 else f"{len(things)} things together: {'; and '.join(phrases)}"
        if explanations := " ".join(dict.fromkeys(each.explanation for each in culprits if each.explanation)):
            sentence = f"{sentence}. {explanations}"
    return {
        "cause": kind,
        "sentence": sentence,
        "culprits": culprits,
        "pointers": [culprit.pointer for culprit in culprits],
        "limit": limit,
        "last_check": inquiry.without_culprits,
        "last_check_sentence": well_formed(_last_check_sentence(inquiry, kind)),
        "repeats": [well_formed(unit.pointer) for unit in inquiry.repeats],
    }


def _last_check_sentence(inquiry: Inquiry, kind: str) -> str:
    verdict, repeats = inquiry.without_culprits, inquiry.repeats
    if verdict is None:
        return ""
    if repeats and inquiry.is_any_tool:
        return "Without any tools, the full request is accepted."
    if repeats:
        names = " and ".join(dict.fromkeys(f"`{unit.name}`" for unit in repeats))
        places = f"{len(repeats):,} more place{'s' * (len(repeats) > 1)}"
        return f"The request has {names} in {places}. Without them all, the full request is accepted."
    if kind == "limit" and verdict == "same":
        return "Cut down to the limit, the full request still fails, so something else counts towards the limit."
    opening = {"single": "Without it", "combination": "Without them", "limit": "Cut down to the limit"}[kind]
    return f"{opening}, {_LAST_CHECKS[verdict]}"


def _joined(steps: list[list[Unit]]) -> list[list[Unit]]:
    """Stretches of one text are one culprit."""
    by_place: dict[str, list[Unit]] = {}
    for step in sorted(steps, key=lambda step: step[0].number):
        by_place.setdefault(step[0].pointer, []).extend(step)
    return list(by_place.values())


def _name_step(outline: Outline, smallest: Kept, step: list[Unit], findings: list[Finding]) -> list[Culprit]:
    """Of units that can only go together, name the parts rather than their messages, and those with a finding."""
    holders = {unit.parent for unit in step if unit.parent and unit.parent.kind == "message"}
    named = [unit for unit in step if unit not in holders and (unit.parent in holders or unit.parent not in step)]
    culprits = []
    for pointer in dict.fromkeys(unit.pointer for unit in named):
        units = [unit for unit in in_order(named) if unit.pointer == pointer]
        culprit = _culprit(outline, smallest, pointer, _detail(units))
        culprits.append(culprit.model_copy(update={"explanation": _explanation(culprit.smallest_pointer, findings)}))
    return [culprit for culprit in culprits if culprit.explanation] or culprits


def _detail(units: list[Unit]) -> str:
    first = units[0]
    if first.kind == "part" and first.name:
        return f" ({excerpt(first.name)})"
    if first.kind != "text":
        return ""
    text = "".join(unit.text if unit.number == first.number + at else f"…{unit.text}" for at, unit in enumerate(units))
    return f", the text “{excerpt(text.strip(), _QUOTED_CHARACTERS)}”" if text.strip() else ", which is blank"


def _explanation(pointer: str, findings: list[Finding]) -> str:
    about = (each for each in findings if is_within(each.pointer, pointer) or is_within(pointer, each.pointer))
    return next((well_formed(finding.message) for finding in about if finding.pointer), "")


def _culprit(outline: Outline, smallest: Kept, pointer: str, detail: str = "") -> Culprit:
    start = next((place for place in enclosing_pointers(pointer) if place in outline.labels), None)
    if start is None:
        unit = outline.unit_around(pointer)
        label = f"the setting `{pointer}`" if unit and unit.kind == "setting" else f"`{pointer}`"
    else:
        label = outline.labels[start] + (f", `{pointer.removeprefix(start)}`" if pointer != start else "")
    label, pointer, place = map(well_formed, (label + detail, pointer, outline.place_in(smallest, pointer)))
    return Culprit(label=label, pointer=pointer, smallest_pointer=place)


def _places_of_limit(cause: Cause) -> list[str]:
    """Each place if they are few, or else what holds them."""
    units = cause.counted or [unit for unit in in_order(cause.units) if unit.kind != "setting"] or cause.units
    pointers = list(dict.fromkeys(unit.pointer for unit in units))
    if len(pointers) <= _MAX_LISTED and all(unit.is_like(units[0]) for unit in units):
        return pointers
    shared = next(place for place in enclosing_pointers(pointers[0]) if all(is_within(at, place) for at in pointers))
    return [shared] if shared else list(dict.fromkeys(join_pointer("", split_pointer(at)[0]) for at in pointers))


def _measure(cause: Cause, smallest: Kept, size_bytes: int, answers: Sequence[Answered]) -> Limit:
    def amount(kept: Kept, size_bytes: int) -> int:
        return sum(len(unit.text) or 1 for unit in kept if cause.counts(unit)) if cause.counted else size_bytes

    refused = amount(smallest, size_bytes)
    amounts = (amount(each.kept, each.size_bytes) for each in answers if each.verdict == "accepted")
    accepted = max((each for each in amounts if each < refused), default=None)
    return Limit(measure=_plural(cause.counted[0]) if cause.counted else "bytes", accepted=accepted, refused=refused)


def _plural(unit: Unit) -> str:
    if not unit.name:
        return _PLURALS.get(unit.kind, f"{unit.kind}s")
    return f"`{excerpt(unit.name)}` {'entries' if unit.kind == 'schema' else f'{unit.kind}s'}"


def _limit_sentence(limit: Limit, culprits: list[Culprit]) -> str:
    subject = {"bytes": "the request is too large", "characters": f"{culprits[0].label} is too long"}
    accepted = "" if limit.accepted is None else f" and accepted with {limit.accepted:,}"
    bounds = f"It is refused with {limit.refused:,} {limit.measure}{accepted}."
    return f"a limit: {subject.get(limit.measure, f'the request has too many {limit.measure}')}. {bounds}"
