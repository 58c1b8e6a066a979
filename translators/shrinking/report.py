"""What shrinking found, as a value that can be saved."""

from typing import Literal

from translators.shrinking.responses import Verdict
from translators.values import JsonObject, Value

Outcome = Literal["found", "unfinished", "does-not-recur", "flaky", "fails-when-empty", "not-shrinkable"]


class Culprit(Value):
    label: str
    # Into the original body.
    pointer: str
    # Into the smallest request.
    smallest_pointer: str
    # What our own checks say about this place, if anything.
    explanation: str = ""


class Limit(Value):
    # Such as "tools", "characters" or "bytes".
    measure: str
    # The most that was accepted, if any request was, and the least that was refused.
    accepted: int | None
    refused: int


class Report(Value):
    outcome: Outcome
    sentence: str
    # The smallest body that fails alike, or the original if none is known to.
    request: JsonObject
    # The same as it was sent. Only this keeps what cannot be saved as JSON, such as half a surrogate pair.
    request_text: str
    requests_sent: int
    original_bytes: int
    request_bytes: int
    # The status and the words of the failure that was studied.
    failure: str = ""
    # The rest is set only when the cause was found.
    cause: Literal["single", "combination", "limit"] | None = None
    pointers: tuple[str, ...] = ()
    culprits: tuple[Culprit, ...] = ()
    limit: Limit | None = None
    # The verdict on the full request without the culprits, or None if it was not sent, and the same in words.
    last_check: Verdict | None = None
    last_check_sentence: str = ""
    # The other uses of the culprit's keyword or field, if the full request passes only without them all.
    repeats: tuple[str, ...] = ()
