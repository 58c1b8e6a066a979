"""Puts what was seen in a paste together into exchanges."""

import re
from dataclasses import dataclass, field
from heapq import merge

from translators.captures.capture import Capture, join_headers
from translators.captures.pastes.exceptions import dialect_of_sdk, find_other_exception, read_exception
from translators.captures.pastes.pretty_messages import with_pretty_messages
from translators.captures.pastes.search import Search
from translators.captures.pastes.sightings import SeenFailure, SeenFault, SeenFrame, SeenRequest, Sighting
from translators.json_text import dump_json
from translators.reading.pastes import BrokenError, Gap, Paste
from translators.requests import detect_request_dialect
from translators.requests.detection import HISTORY_FIELDS
from translators.text import error_at
from translators.untyped import as_object, as_objects, as_string
from translators.values import JsonObject

_ENDING = re.compile(
    r'"(?:finish_reason|finishReason|stop_reason|stopReason)":"\w|"done":true'
    r'|"(?:type|event_type)":"(?:response|interaction)\.(?:completed|incomplete|failed)"'
)
_LISTED_FAULTS = 3
_OTHER_EXCEPTION = (
    "This exception holds no answer from a provider. Paste the request, or the response that the program was reading."
)
_ENDING_ADDED = "The paste does not say why the reply stopped, so a finish reason was added."
_ENDING_MISSING = "The paste ends before the reply does. The reply itself may have been complete."
_REPEATS_SKIPPED = "The paste repeats some content, which was read only once."
_EXCEPTION_REWRITTEN = "The exception does not include the response body, so one was made from its message."


@dataclass
class _Exchange:
    request: SeenRequest | None = None
    frames: list[str] = field(default_factory=list)
    first: SeenFrame | None = None
    reply_id: str = ""
    has_ended: bool = False
    # The place of each rebuilt call, by its own index, which may count blocks of text too.
    call_places: dict[str, int] = field(default_factory=dict)
    has_failed: bool = False
    status: int | None = None

    @property
    def is_open(self) -> bool:
        return self.first is not None and not self.has_ended and not self.has_failed


def read_exchanges(paste: Paste) -> list[Capture]:
    """Empty if the paste holds none. Raises `InputError` where it holds one that cannot be read."""
    paste = with_pretty_messages(paste)
    search = Search(paste)
    sightings = list(search.sightings())
    has_failure = any(isinstance(sighting, SeenFailure) for sighting, _ in sightings)
    # A prompt or a reply may well quote an exception.
    if not has_failure and not paste.is_code and (raised := read_exception(paste.text, paste.words())):
        sightings = list(merge(sightings, [raised], key=lambda pair: pair[1]))
        search.notes[_EXCEPTION_REWRITTEN] = None
    has_frames = any(isinstance(each, SeenFrame) and each.dialect and not each.rebuilding for each, _ in sightings)
    assembly = _Assembly(paste, search.notes)
    for sighting, _ in sightings:
        # A message that was printed beside its whole reply adds nothing.
        if not (has_frames and isinstance(sighting, SeenFrame) and sighting.rebuilding):
            assembly.add(sighting)
    exchanges = [exchange for exchange in assembly.exchanges if exchange.request or exchange.frames]
    if not exchanges and assembly.faults:
        raise paste.error(assembly.faults[0])
    if not exchanges and (offset := find_other_exception(paste.text)) is not None and not paste.is_code:
        raise error_at(paste.text, offset, _OTHER_EXCEPTION)
    notes = (
        f"Read as {paste.form}. "
        "The parts that belong to a model call were rewritten as JSON, and the rest was left out.",
        *paste.notes,
        *assembly.notes,
        *paste.describe_gaps(search.gaps),
        *(f"A value was skipped: {paste.error(fault)}" for fault in assembly.faults[:_LISTED_FAULTS]),
    )
    sdk_dialect = dialect_of_sdk(paste.text) if any(exchange.has_failed for exchange in exchanges) else None
    return [_as_capture(exchange, notes, sdk_dialect) for exchange in exchanges]


class _Assembly:
    def __init__(self, paste: Paste, notes: dict[str, None]) -> None:
        self._paste = paste
        self.notes = notes
        self.exchanges = [_Exchange()]
        self.faults: list[Gap | BrokenError] = []
        # The fault that came last, if nothing has come since.
        self._fresh_fault: Gap | BrokenError | None = None

    def add(self, sighting: Sighting) -> None:
        current = self.exchanges[-1]
        if isinstance(sighting, SeenFault):
            # A stream with a hole in it would look like the provider's or the model's fault.
            if current.is_open:
                raise self._paste.error(sighting.fault)
            self.faults.append(sighting.fault)
        elif isinstance(sighting, SeenRequest):
            self._add_request(sighting, current)
        elif isinstance(sighting, SeenFrame):
            self._add_frame(sighting, current)
        elif isinstance(sighting, SeenFailure):
            self._add_failure(sighting, current)
        elif current.is_open:
            current.frames.append("[DONE]")
            current.has_ended = True
        self._fresh_fault = sighting.fault if isinstance(sighting, SeenFault) else None

    def _start(self) -> _Exchange:
        self.exchanges.append(_Exchange())
        return self.exchanges[-1]

    def _add_request(self, request: SeenRequest, current: _Exchange) -> None:
        earlier = current.request
        is_repeat = earlier is not None and (
            (earlier.is_call and not request.is_call)
            or len(earlier.body) == 1 < len(request.body)
            or all(earlier.body.get(name) == request.body.get(name) for name in HISTORY_FIELDS)
        )
        if current.frames or (earlier and not is_repeat):
            current = self._start()
        elif earlier and not self._paste.is_code:
            self.notes[_REPEATS_SKIPPED] = None
        current.request = request

    def _add_frame(self, frame: SeenFrame, current: _Exchange) -> None:
        payload, first = frame.payload, current.first
        if frame.dialect is None and (first is None or "messageStart" not in first.payload):
            return
        reply_id = _reply_id(payload)
        is_same_reply = bool(reply_id) and reply_id == current.reply_id
        if first and is_same_reply and _is_repeat(frame, first, has_ended=current.has_ended):
            self.notes[_REPEATS_SKIPPED] = None
            return
        opens_reply = bool(reply_id) or _is_whole(payload) or bool(payload.keys() & {"done", "messageStart"})
        is_over = current.has_ended or (bool(frame.rebuilding) and first is not None and _is_whole(payload))
        is_other_dialect = first is not None and frame.dialect not in (None, first.dialect)
        if current.has_failed or is_other_dialect or (is_over and opens_reply and not is_same_reply):
            current = self._start()
        if current.first is None:
            if self._fresh_fault and not _is_whole(payload):
                raise self._paste.error(self._fresh_fault)
            current.first = frame
        if frame.rebuilding:
            self.notes[frame.rebuilding] = None
            _number_calls(payload, current.call_places)
        current.frames.append(text := dump_json(payload))
        current.reply_id = current.reply_id or reply_id
        current.has_ended = current.has_ended or _is_whole(payload) or bool(_ENDING.search(text))

    def _add_failure(self, failure: SeenFailure, current: _Exchange) -> None:
        if current.has_failed:
            # Each exception of a traceback quotes it again.
            current.status = current.status or (failure.status if current.first is None else None)
            return
        if current.has_ended:
            current = self._start()
        current.frames.append(dump_json(failure.body))
        current.has_failed, current.status = True, None if current.first else failure.status


def _number_calls(chunk: JsonObject, places: dict[str, int]) -> None:
    for call in as_object(chunk["choices"][0].get("delta")).get("tool_calls", ()):
        call["index"] = places.setdefault(str(call.get("index", f"unnumbered {len(places)}")), len(places))


def _reply_id(payload: JsonObject) -> str:
    holders = (payload, *(as_object(payload.get(name)) for name in ("message", "response", "interaction")))
    return next(filter(None, (as_string(each.get("id") or each.get("responseId")) for each in holders)), "")


def _is_whole(payload: JsonObject) -> bool:
    choice = next(iter(as_objects(payload.get("choices"))), {})
    return (
        (bool(choice.get("message")) and not choice.get("delta") and payload.get("object") != "chat.completion.chunk")
        or payload.get("type") == "message"
        or payload.get("object") in ("response", "interaction")
        or "output" in payload
        or {"message", "finish_reason"} <= payload.keys()
    )


def _is_repeat(frame: SeenFrame, first: SeenFrame, *, has_ended: bool) -> bool:
    """A gateway logs each chunk as it came and as its own class, and then the whole reply."""
    if frame.payload.get("object") == first.payload.get("object") is not None and frame.kind != first.kind:
        return True
    return has_ended and (_is_whole(frame.payload) or frame.payload == first.payload)


def _as_capture(exchange: _Exchange, notes: tuple[str, ...], sdk_dialect: str | None) -> Capture:
    frames, first, request = exchange.frames, exchange.first, exchange.request
    if exchange.is_open and first and first.rebuilding:
        choice = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if exchange.call_places else "stop"}
        frames = [*frames, dump_json({"object": "chat.completion.chunk", "choices": [choice]})]
        notes = (*notes, _ENDING_ADDED)
    elif exchange.is_open:
        notes = (*notes, _ENDING_MISSING)
    response = "".join(f"{frame}\n" for frame in frames).encode(errors="replace") or None
    if request is None:
        return Capture(status=exchange.status, response_body=response, dialect=sdk_dialect, notes=notes)
    url = request.envelope.url
    return Capture(
        url=url,
        request_headers=join_headers(list(request.envelope.headers.items())),
        request_body=request.exact or dump_json(request.body).encode(errors="replace"),
        status=exchange.status,
        response_body=response,
        dialect=detect_request_dialect(request.body, request.route) if request.route else None,
        model=request.model,
        notes=notes,
    )
