"""The state machine that a sender drives: it hands out probes, judges their responses and keeps the budget."""

from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from translators.errors import InputError
from translators.json_text import dump_json, load_json
from translators.requests import parse_target
from translators.requests.parsing import require_request
from translators.shrinking.inquiry import Answered, Inquiry
from translators.shrinking.judge import Judge
from translators.shrinking.naming import name_cause
from translators.shrinking.outline import Kept
from translators.shrinking.outlining import outline_request
from translators.shrinking.report import Outcome, Report
from translators.shrinking.responses import Response, Verdict
from translators.shrinking.search import Question
from translators.target import Target
from translators.text import well_formed
from translators.values import JsonObject

DEFAULT_MAX_REQUESTS = 60
MAX_UNAVAILABLE_IN_A_ROW = 5

_FLAKY = "The failure comes and goes: the provider's answers contradict each other, so no cause can be named."
_FAILS_WHEN_EMPTY = (
    "The request fails in the same way when it is almost empty. Check the model, the address and the headers."
)


@dataclass(frozen=True)
class Probe:
    # It shares values with the original body, so neither may be edited.
    body: JsonObject
    content: bytes
    purpose: str


class Shrinker:
    """`refusal` is the response that the request got. Without one, the first probe shows what the failure is."""

    def __init__(
        self, body: Any, target: Target, max_requests: int = DEFAULT_MAX_REQUESTS, refusal: Response | None = None
    ) -> None:
        require_request(body, target)
        if max_requests < 1:
            raise InputError(f"The limit on requests to send must be at least 1, not {max_requests}.")
        # A setting that cannot be read may be the very culprit.
        with suppress(InputError):
            target = parse_target(body, target)
        self.max_requests = max_requests
        self.requests_sent = 0
        self._original_bytes = len(_encode(body))
        self._outline = outline_request(body, target, self._original_bytes)
        self._judge = Judge(body, target, refusal)
        self._inquiry = Inquiry(self._outline, target, self._judge)
        self._questions = self._inquiry.run()
        self._verdicts: dict[bytes, Verdict] = {}
        self._pending: tuple[Question, Probe] | None = None
        self._unavailable = 0
        self._ending: tuple[Outcome, str] | None = None
        if not self._meets_obstacle():
            self._advance(None)

    def next_probe(self) -> Probe | None:
        """The request to send now, or None when there is no more to send. It stays the same until it is answered."""
        return self._pending[1] if self._pending and self.requests_sent < self.max_requests else None

    def is_settled(self, status: int, bytes_so_far: bytes = b"") -> bool:
        """Whether the probe's verdict is known, so that the sender can hang up and tell what it has."""
        return self._judge.is_settled(status, bytes_so_far)

    def tell(self, response: Response) -> Verdict:
        if self._pending is None or self.next_probe() is None:
            raise InputError("No probe is waiting for a response.")
        question, probe = self._pending
        self.requests_sent += 1
        verdict = self._judge.verdict(response, question.role)
        self._unavailable = self._unavailable + 1 if verdict == "unavailable" else 0
        if verdict != "unavailable":
            self._verdicts[blake2b(probe.content).digest()] = verdict
            self._inquiry.answers.append(Answered(question.kept, len(probe.content), verdict))
            self._advance(verdict)
        elif not self._meets_obstacle() and self._unavailable == MAX_UNAVAILABLE_IN_A_ROW:
            last = f" The last answer was {self._judge.latest}" if self._judge.latest else ""
            self._end("unfinished", f"The provider was unavailable for {self._unavailable} requests in a row.{last}")
        return verdict

    def report(self) -> Report:
        inquiry = self._inquiry
        failing = [each for each in inquiry.answers if each.verdict == "same"]
        kept = min(failing, key=lambda each: each.size_bytes).kept if failing else inquiry.everything
        kept = inquiry.smallest or kept
        content = self._probe(kept, "").content
        fields: JsonObject = {"outcome": inquiry.outcome}
        if inquiry.cause and inquiry.outcome in ("found", "unfinished"):
            fields |= name_cause(inquiry, inquiry.cause, kept, len(content))
        if inquiry.outcome != "found":
            outcome, sentence = self._ending or (inquiry.outcome, self._explain_outcome())
            suspect = f" Not confirmed: {fields['sentence']}" if "sentence" in fields else ""
            fields = {"outcome": outcome, "sentence": sentence + suspect}
        return Report(
            request=load_json(content, non_finite=str, surrogates="replace"),
            request_text=content.decode(),
            requests_sent=self.requests_sent,
            original_bytes=self._original_bytes,
            request_bytes=len(content),
            failure=str(self._judge.studied or ""),
            **fields,
        )

    def _explain_outcome(self) -> str:
        match self._inquiry.outcome:
            case "does-not-recur" if self._inquiry.answers[-1].verdict == "different":
                return f"The failure does not recur. The request now fails in another way, with {self._judge.latest}"
            case "does-not-recur":
                return "The failure does not recur: the same request was accepted."
            case "flaky":
                return _FLAKY
            case "fails-when-empty":
                return _FAILS_WHEN_EMPTY
        if self.requests_sent >= self.max_requests:
            return f"The search reached its request limit of {self.max_requests}."
        return "The search has not finished."

    def _probe(self, kept: Kept, purpose: str) -> Probe:
        body = self._outline.body.write(kept)
        return Probe(body, _encode(body), well_formed(purpose))

    def _advance(self, verdict: Verdict | None) -> None:
        """Go on to the next question whose answer is not known."""
        self._pending = None
        with suppress(StopIteration):
            while True:
                question = next(self._questions) if verdict is None else self._questions.send(verdict)
                probe = self._probe(question.kept, question.purpose)
                verdict = self._verdicts.get(blake2b(probe.content).digest())
                if verdict is None or question.again:
                    self._pending = question, probe
                    return

    def _end(self, outcome: Outcome, sentence: str) -> None:
        self._pending, self._ending = None, (outcome, sentence)

    def _meets_obstacle(self) -> bool:
        refusal = self._judge.latest
        if refusal is None or not refusal.obstacle:
            return False
        if self._inquiry.answers:
            self._end("unfinished", f"The search ended because the provider now {refusal.obstacle}. {refusal}")
        else:
            self._end("not-shrinkable", f"The provider {refusal.obstacle}, so a smaller request cannot help. {refusal}")
        return True


def _encode(body: JsonObject) -> bytes:
    # Half a surrogate pair goes out as the escape that it came in.
    return dump_json(body).encode("utf-8", "backslashreplace")
