"""The questions around the search: whether the failure recurs, and whether what was found really is its cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from translators.shrinking.judge import Judge
from translators.shrinking.outline import Kept, Outline, Unit
from translators.shrinking.report import Outcome
from translators.shrinking.responses import ProviderRefusal, Verdict
from translators.shrinking.search import Asking, Cause, Question, Search
from translators.shrinking.suspects import objections, suspects_by_error, suspects_by_findings
from translators.target import Target

# How often the smallest request must fail, and pass without each culprit. Luck must last for all of these.
_ROUNDS = 3
_ROUNDS_IN_DOUBT = 3
_EMPTY = "An almost empty request"


@dataclass(frozen=True)
class Answered:
    kept: Kept
    size_bytes: int
    verdict: Verdict


class Inquiry:
    """The shrinker adds to `answers`. The other attributes hold what is known so far."""

    def __init__(self, outline: Outline, target: Target, judge: Judge) -> None:
        self.outline = outline
        self.target = target
        self.everything = frozenset(outline.units)
        self.answers: list[Answered] = []
        self.outcome: Outcome = "unfinished"
        self.cause: Cause | None = None
        self.smallest: Kept | None = None
        self.without_culprits: Verdict | None = None
        # The other uses of a culprit's keyword or field, if the full request passes without them all.
        self.repeats: list[Unit] = []
        # Whether other tools fail in the culprit's place.
        self.is_any_tool = False
        self._judge = judge
        self._search = Search(outline)
        self._empty = self._search.keeping([])
        self._is_in_doubt = False

    @property
    def _refusal(self) -> ProviderRefusal:
        assert self._judge.studied, "The request has been refused by now."
        return self._judge.studied

    def run(self) -> Asking[None]:
        if not (yield from self._recurs()):
            self.outcome = "does-not-recur"
            return
        if (yield Question(self._empty, _EMPTY)) == "same":
            cause = yield from self._blame_guard()
            if cause is None:
                is_steady = yield from self._holds_up(self._empty, [], _ROUNDS)
                self.outcome = "fails-when-empty" if is_steady else "flaky"
                return
        else:
            cause = yield from self._find()
        if cause is None or not (yield from self._confirm(cause)):
            self.outcome = "flaky"
            return
        self.outcome = "found"
        yield from self._check_full_request(cause, self.smallest or self._empty)

    def _recurs(self) -> Asking[bool]:
        if (yield Question(self.everything, "The request as it was sent", role="original")) != "same":
            return False
        if not self._refusal.may_be_outage:
            return True
        # It is no outage if it lasts while another request is answered.
        yield Question(self._empty, _EMPTY, role="control")
        return (yield Question(self.everything, "The request as it was sent, again", True, "original")) == "same"

    def _blame_guard(self) -> Asking[Cause | None]:
        for guard in self.outline.guards:
            if guard.kind == "setting" and (yield self._without(self._empty, [guard])) == "accepted":
                # No search stands behind this answer.
                self._is_in_doubt = True
                return Cause([[guard]])
        return None

    def _without(self, kept: Kept, units: list[Unit], *, again: bool = False) -> Question:
        places = " and ".join(f"`{pointer}`" for pointer in dict.fromkeys(unit.pointer for unit in units[:2]))
        return Question(self.outline.without(kept, units), f"Without the original {places}", again)

    def _suspects(self) -> Iterator[tuple[list[Unit], str]]:
        named = suspects_by_error(self.outline, self.outline.body.value, self.target, self._refusal)
        yield named, "With only what the error points at"
        flagged = suspects_by_findings(self.outline, objections(self.outline.body.value, self.target))
        yield flagged, "With only what the findings point at"
        roots = {unit.root for unit in (*named, *flagged)}
        around = [unit for unit in self.outline.units if (root := unit.root) in roots or root.kind == "setting"]
        yield around if roots else [], "With the suspected parts in full, and the settings"

    def _find(self) -> Asking[Cause | None]:
        failing: Kept = self.everything
        for suspects, purpose in self._suspects():
            if suspects and (yield Question(kept := self._search.keeping(suspects), purpose)) == "same":
                failing = kept
                break
        while (cause := (yield from self._search.find(failing))) and not cause.bulk:
            smallest = self._search.keeping(cause.units)
            verdicts = []
            for step in cause.steps:
                verdicts.append((yield (question := self._without(smallest, step))))
                if verdicts[-1] == "same":
                    break
            else:
                self._set_aside_scaffolding(cause, smallest, verdicts)
                yield from self._blame_light_guards(cause, smallest)
                break
            # Another error hid the failure during the search, so that too much was kept.
            if not question.kept < failing:
                return None
            failing, self._is_in_doubt = question.kept, True
        return cause

    def _set_aside_scaffolding(self, cause: Cause, smallest: Kept, verdicts: list[Verdict]) -> None:
        """What only keeps another error away is needed in the request, but is no culprit."""
        self.smallest = smallest
        if "accepted" in verdicts:
            cause.steps = [step for step, verdict in zip(cause.steps, verdicts, strict=True) if verdict == "accepted"]

    def _blame_light_guards(self, cause: Cause, smallest: Kept) -> Asking[None]:
        """A failure that comes while the model writes depends on these anyway."""
        guards = self.outline.light_guards
        if not guards or self._refusal.status < 300 or self._refusal.blame == "model":
            return
        if (yield self._without(smallest, guards)) == "accepted":
            for guard in guards:
                if (yield self._without(smallest, [guard])) == "accepted":
                    cause.steps.append([guard])

    def _confirm(self, cause: Cause) -> Asking[bool]:
        self.cause = cause
        self.smallest = self.smallest or self._search.keeping(cause.units)
        units = set(cause.units)
        is_contradicted = any(each.verdict == "accepted" and units <= each.kept for each in self.answers)
        # A limit's controls are too large to be repeated, but a refusal costs nothing.
        is_in_doubt = self._is_in_doubt or is_contradicted or self._refusal.may_be_chance or bool(cause.bulk)
        controls = [] if cause.bulk else cause.steps
        return (yield from self._holds_up(self.smallest, controls, _ROUNDS + _ROUNDS_IN_DOUBT * is_in_doubt))

    def _holds_up(self, smallest: Kept, culprits: list[list[Unit]], rounds: int) -> Asking[bool]:
        """The search has already left each culprit out once."""
        for number in range(rounds):
            if (yield Question(smallest, "The smallest request, again", again=True)) != "same":
                return False
            for step in culprits if number else ():
                if (yield self._without(smallest, step, again=True)) == "same":
                    return False
        return True

    def _check_full_request(self, cause: Cause, smallest: Kept) -> Asking[None]:
        culprits = self._to_leave_out(cause)
        kept = self.outline.without(self.everything, culprits)
        if not culprits or (self.outline.brakes and kept.isdisjoint(self.outline.brakes)):
            return
        purpose = "The full request, within the limit" if cause.bulk else "The full request without the culprit"
        self.without_culprits = yield Question(kept, purpose)
        if self.without_culprits == "accepted" or cause.bulk:
            return
        self.is_any_tool = yield from self._fails_with_any_tool(culprits, smallest)
        kinds = ("tool",) if self.is_any_tool else ("keyword", "field")
        named = [unit for unit in culprits if unit.kind in kinds and unit.name != "type"]
        repeats = [unit for unit in self.outline.units if unit in kept and any(map(unit.is_like, named))]
        purpose = "The full request without anything like the culprit"
        if repeats and (yield Question(self.outline.without(kept, repeats), purpose)) == "accepted":
            self.repeats = repeats
        # Chance could explain this answer too.
        elif self.without_culprits == "same" and not (yield from self._holds_up(smallest, cause.steps, _ROUNDS)):
            self.outcome = "flaky"

    def _fails_with_any_tool(self, culprits: list[Unit], smallest: Kept) -> Asking[bool]:
        tools = [unit for unit in culprits if unit.kind == "tool"]
        if len(tools) != 1:
            return False
        others = [unit for unit in self.outline.units if unit.is_like(tools[0]) and unit not in smallest]
        for other in (*others[len(others) // 2 :][:1], *others[-1:]):
            kept = self._search.keeping([*(smallest - {tools[0]}), other])
            if tools[0] in kept or (yield Question(kept, "With another tool in the culprit's place")) != "same":
                return False
        return bool(others)

    def _to_leave_out(self, cause: Cause) -> list[Unit]:
        if not cause.bulk:
            culprits = list(chain(*cause.steps))
            return [unit for unit in culprits if unit not in self.outline.guards] or culprits
        allowed = set(cause.counted[:-1])
        return [unit for unit in self.outline.units if cause.counts(unit) and unit not in allowed]
