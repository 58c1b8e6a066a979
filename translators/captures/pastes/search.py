"""Looks through a paste's values for requests, replies and errors, however they are wrapped."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from translators.captures.pastes import marks, messages, telemetry
from translators.captures.pastes.exceptions import read_exception, status_in
from translators.captures.pastes.sdk_shapes import reply_as_sent, request_as_sent, route_of
from translators.captures.pastes.sightings import (
    Envelope,
    SeenDone,
    SeenFailure,
    SeenFault,
    SeenFrame,
    SeenRequest,
    Sighting,
)
from translators.decoding.detect import dialect_of_payload
from translators.json_text import JsonError, load_json
from translators.reading.pastes import BrokenError, Call, Found, Gap, Paste, kind_of, settle, values_in_string
from translators.reading.pastes.logs import DONE
from translators.reading.pastes.tools import is_tool
from translators.reading.pastes.values import MAX_DEPTH, STRING_DEPTH, Steps
from translators.requests.detection import HISTORY_FIELDS
from translators.untyped import as_object, as_objects, as_string, fields_beside
from translators.values import JsonObject

_URL_FIELDS = ("url", "uri", "api_base", "base_url", "url_path", "path")
_STATUS_FIELDS = ("status", "status_code", "statusCode")
_URL_IN_WORDS = re.compile(r"\b(?:POST|curl)\W{1,6}(?:to )?((?:https?:/)?/[^\s\"'\\]{1,2000})")
_HEADER_IN_WORDS = re.compile(r"-H '([\w-]{1,100}): ([^'\n]{0,2000})'")
_ERROR_LABEL = re.compile(r"(?:[Ee]rror|Exception)\W{0,5}$")
# Without one of these, the check would find fault with a request that was never sent. "…" is an unknown spread.
_REQUEST_CONTENT = {*HISTORY_FIELDS, "tools", "functions", "toolConfig", "config", "max_tokens", "…"}
_PROMPT_FIELDS = ("content", "text", "input", "contents")

_PART_NOTE = "The paste holds only part of a reply, which was rewritten as a Chat Completions reply."
_FRAMEWORK_NOTE = (
    "These messages come from a framework or a trace, and do not show what was really sent. Their text, reasoning, "
    "calls and results were rewritten as Chat Completions, and any other parts were left out."
)
_SDK_NOTE = "The SDK's arguments were rewritten as the body that it sends. Its own options were left out."


class Search:
    def __init__(self, paste: Paste) -> None:
        self._paste = paste
        self._offset = 0
        self.notes: dict[str, None] = {}
        # What is missing from the things that could be read.
        self.gaps: list[Gap] = []

    def sightings(self) -> Iterator[tuple[Sighting, int]]:
        for found in self._paste.found:
            self._offset = found.offset
            yield from ((sighting, found.offset) for sighting in self._in_found(found, Envelope(), 0))

    def _in_found(self, found: Found, envelope: Envelope, depth: int) -> Iterator[Sighting]:
        if found.value == DONE:
            return iter([SeenDone()])
        if isinstance(found.value, BrokenError):
            return iter([SeenFault(found.value)])
        if found.label.strip():
            urls = _URL_IN_WORDS.findall(found.label)
            headers = envelope.headers | dict(_HEADER_IN_WORDS.findall(found.label))
            words = found.label.rstrip().rpartition("\n")[2]
            status, is_error = status_in(words) or envelope.status, bool(_ERROR_LABEL.search(words))
            envelope = Envelope(urls[-1] if urls else envelope.url, headers, status, is_error)
        return self._in_value(found.value, envelope, depth)

    def _in_value(self, value: Any, envelope: Envelope, depth: int) -> Iterator[Sighting]:
        if depth > MAX_DEPTH:
            return
        if isinstance(value, str | bytes):
            yield from self._in_string(value, envelope, depth + STRING_DEPTH)
        elif isinstance(value, Call):
            yield from self._in_call(value, envelope, depth + 1)
        elif isinstance(value, dict | list) and telemetry.is_span(value):
            yield from self._in_span(value)
        elif isinstance(value, list):
            yield from self._in_list(value, envelope, depth + 1)
        elif isinstance(value, dict):
            envelope = _around(value, envelope)
            if (seen := self._recognise(value, envelope)) is not None:
                yield from seen
                return
            for member in value.values():
                yield from self._in_value(member, envelope, depth + 1)

    def _in_string(self, string: str | bytes, envelope: Envelope, depth: int) -> Iterator[Sighting]:
        values = values_in_string(string, self._offset)
        seen = [sighting for found in values for sighting in self._in_found(found, envelope, depth)]
        if len(seen) == 1 and isinstance(seen[0], SeenRequest) and not seen[0].is_call:
            with suppress(JsonError):
                if load_json(string) == seen[0].body:
                    seen = [replace(seen[0], exact=string.encode() if isinstance(string, str) else string)]
        if not seen and isinstance(string, str) and not self._paste.is_code and (raised := read_exception(string)):
            seen = [raised[0]]
        return iter(seen)

    def _in_call(self, call: Call, envelope: Envelope, depth: int) -> Iterator[Sighting]:
        first = call.arguments[0] if call.arguments else None
        if isinstance(address := first.written if isinstance(first, Gap) else first, str) and _is_url(address):
            envelope = replace(envelope, url=address)
        for options in as_objects([*call.arguments, call.keywords]):
            envelope = _around(options, envelope)
        # A JavaScript SDK takes one object where a Python one takes keywords.
        arguments = call.keywords or as_object(first)
        if marks.is_request(arguments):
            yield self._request(arguments, envelope, call.name)
        else:
            for argument in [*call.arguments, *call.keywords.values()]:
                yield from self._in_value(argument, envelope, depth)

    def _in_list(self, items: list[Any], envelope: Envelope, depth: int) -> Iterator[Sighting]:
        objects = as_objects(items)
        turns = [message for item in objects if (message := messages.as_message(item))]
        if len(turns) == len(items) and any(turn["role"] != "assistant" for turn in turns):
            if any(map(messages.is_from_framework, objects)) and not self._paste.is_code:
                yield from self._conversation(turns)
        elif any(map(messages.is_call, objects)) and not any(map(marks.frame_dialect, objects)):
            is_chunk = any("index" in item for item in objects)
            yield from self._rebuilt({"role": "assistant", "content": items}, _PART_NOTE, is_chunk=is_chunk)
        else:
            for item in items:
                yield from self._in_value(item, envelope, depth)

    def _recognise(self, value: JsonObject, envelope: Envelope) -> list[Sighting] | None:
        """None for what is only a wrapper."""
        # A schema's properties and a description's examples may look like anything.
        if (
            is_tool(value)
            or "inputSchema" in value
            or ("properties" in value and value.get("type", "object") == "object")
        ):
            return []
        if "level" in value or "levelname" in value or "severity" in value:
            return (
                [self._request(fields_beside(value, *marks.LOG_FIELDS), envelope)] if marks.is_request(value) else None
            )
        if marks.is_failure(value, envelope):
            return [_failure(value, envelope)]
        if marks.frame_dialect(value):
            return [self._frame(value)]
        if marks.is_request(value):
            return [self._request(value, envelope, kind_of(value))]
        if message := messages.as_message(value):
            note = _FRAMEWORK_NOTE if messages.is_from_framework(value) else _PART_NOTE
            is_chunk = messages.is_chunk(message, kind_of(value)) or "delta" in value
            return self._rebuilt(message, note, is_chunk=is_chunk) if message["role"] == "assistant" else []
        if messages.is_call(value):
            return self._rebuilt({"role": "assistant", "tool_calls": [value]}, _PART_NOTE, is_chunk=True)
        if len(value) == 1 and (name := next(iter(value))).endswith(("metadata", "Exception")) and name.isalpha():
            # An event of a binary stream, under its name.
            return [SeenFrame(settle(value)[0], None)]
        return None

    def _frame(self, value: JsonObject) -> Sighting:
        payload, gaps = settle(value)
        sent = reply_as_sent(payload)
        return self._fault_in_reply(gaps) or SeenFrame(sent, dialect_of_payload(sent), kind_of(value))

    def _fault_in_reply(self, gaps: list[tuple[Steps, Gap]]) -> SeenFault | None:
        if vital := [gap for steps, gap in gaps if marks.is_vital_to_reply(steps)]:
            return SeenFault(vital[0])
        self.gaps += [gap for _, gap in gaps if gap.is_elided]
        return None

    def _rebuilt(self, message: JsonObject, note: str, *, is_chunk: bool = False) -> list[Sighting]:
        # In a script, an assistant's message is part of a history.
        if self._paste.is_code and len(self._paste.found) > 1:
            return []
        settled, gaps = settle(message)
        frame = messages.chat_frame(settled, is_whole=not is_chunk)
        return [self._fault_in_reply(gaps) or SeenFrame(frame, dialect_of_payload(frame), rebuilding=note)]

    def _conversation(self, turns: list[JsonObject]) -> Iterator[Sighting]:
        has_reply = turns[-1]["role"] == "assistant"
        history, gaps = settle({"messages": turns[:-1] if has_reply else turns})
        self.notes[_FRAMEWORK_NOTE] = None
        body = {"messages": telemetry.chat_history(history["messages"])}
        fault = self._fault_in_reply([(steps[2:], gap) for steps, gap in gaps])
        yield fault or SeenRequest(body, Envelope(), route_of("completions.create"))
        yield from self._rebuilt(turns[-1], _FRAMEWORK_NOTE) if has_reply else ()

    def _in_span(self, value: Any) -> Iterator[Sighting]:
        attributes, gaps = settle(value)
        self.notes[_FRAMEWORK_NOTE] = None
        try:
            request, replies = telemetry.read_span(attributes)
        except JsonError as error:
            reason = f"An attribute of this span is not valid JSON: {error.cause}. Exporters cut long attributes short."
            yield SeenFault(BrokenError(reason, self._offset))
            return
        if elided := [gap for _, gap in gaps if gap.is_elided]:
            yield SeenFault(elided[0])
            return
        if request:
            yield SeenRequest(request, Envelope(), route_of("completions.create"))
        for reply in replies:
            yield from self._rebuilt(reply, _FRAMEWORK_NOTE)

    def _request(self, value: JsonObject, envelope: Envelope, method: str = "") -> Sighting:
        body, gaps = settle(_with_stand_ins(value, 0) if self._paste.is_code else value)
        if vital := [gap for steps, gap in gaps if steps[0] in _REQUEST_CONTENT and gap.written is None]:
            return SeenFault(vital[0])
        model = as_string(body.get("model") or body.get("modelId"))
        is_call = bool(method) or "extra_body" in body
        if is_call:
            body, before = request_as_sent(body), body
            self.notes.update({} if body == before else {_SDK_NOTE: None})
        self.gaps += [gap for steps, gap in gaps if steps[0] not in ("api_key", "headers", "extra_headers")]
        return SeenRequest(body, envelope, route_of(method), model, is_call=bool(method))


def _with_stand_ins(value: Any, depth: int) -> Any:
    """A prompt's wording has no bearing on the request's shape, so a variable in its place need not stop anything."""
    if isinstance(value, list) and depth < 6:
        return [_with_stand_ins(item, depth + 1) for item in value]
    if not isinstance(value, dict) or depth >= 6:
        return value
    changed = {
        name: Gap(held.offset, written=held.written or "…")
        if isinstance(held, Gap)
        else _with_stand_ins(held, depth + 1)
        for name, held in value.items()
        if name in _PROMPT_FIELDS or (name in ("messages", "parts") and isinstance(held, list))
    }
    return value | changed if changed else value


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://", "/", "localhost", "{", "$")) and not re.search(r"[\s\"]", text)


def _around(value: JsonObject, envelope: Envelope) -> Envelope:
    url = next((value[name] for name in _URL_FIELDS if isinstance(value.get(name), str) and _is_url(value[name])), "")
    status = next(
        (value[name] for name in _STATUS_FIELDS if type(value.get(name)) is int and 400 <= value[name] < 600), 0
    )
    given = as_object(value.get("headers")) | as_object(value.get("extra_headers"))
    if not (url or status or given):
        return envelope
    headers = {name: held for name, held in given.items() if isinstance(held, str)}
    return Envelope(url or envelope.url, headers or envelope.headers, status or envelope.status, envelope.is_error)


def _failure(value: JsonObject, envelope: Envelope) -> SeenFailure:
    body = settle(value)[0]
    # An exception's own fields stand around the body, or around its `error`.
    if "headers" in body:
        inner = body.get("error")
        body = inner if "error" in as_object(inner) else {"error": inner} if inner else fields_beside(body, "headers")
    return SeenFailure(body, envelope.status)
