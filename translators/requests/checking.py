"""Checks a raw request against its endpoint. Every pointer leads into that request's body."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from translators.conversation import Conversation
from translators.findings import Finding, refusal_codes
from translators.findings import request_codes as codes
from translators.findings.tool_codes import TOOL_UNREADABLE
from translators.parts import Reasoning, ToolCall
from translators.providers import provider_of
from translators.registry import DIALECTS, dialect_named
from translators.request_codec.reader import RequestReader
from translators.requests.detection import detect_request_dialect
from translators.requests.pairing import Pairing, Place, continues_stored_history, is_async, pair_results
from translators.requests.parsing import parse_target, read_request
from translators.requests.reviewing import objections_to
from translators.requests.settings import check_settings, is_reasoning
from translators.requests.signatures import is_signed, unsigned_first_call
from translators.requests.tool_checks import check_tools
from translators.target import Target
from translators.untyped import as_string
from translators.values import JsonObject


def check_request(body: Any, target: Target, headers: Mapping[str, str] | None = None) -> list[Finding]:
    """What the endpoint would object to. Raises `InputError` only for what is a request in no dialect."""
    written_in = detect_request_dialect(body)
    dialect = dialect_named(target.dialect)
    field = dialect.parser.HISTORY_FIELD
    if written_in and body.get(field) is None and field != (found := DIALECTS[written_in].parser.HISTORY_FIELD):
        message = f"This body is for {DIALECTS[written_in].label}; {dialect.label} needs `{field}`."
        return [codes.WRONG_DIALECT.found(message, pointer=f"/{found}")]
    target = parse_target(body, target, headers=headers)
    conversation, reader = read_request(body, target)
    pairing = pair_results(conversation.messages, joins_messages=reader.profile.joins_messages)
    return [
        *(
            finding
            for finding in conversation.findings
            if finding.code in (codes.WRONG_SHAPE.code, TOOL_UNREADABLE.code)
        ),
        *check_tools(body, target),
        *_check_whole(body, conversation, reader),
        *_check_results(body, pairing, reader),
        *_check_calls(pairing, reader),
        *_check_turns(reader),
        *objections_to(body, target),
    ]


def _pointer(reader: RequestReader, place: Place) -> str:
    return reader.turns[place[0]].pointers[place[1]]


def _check_whole(body: JsonObject, conversation: Conversation, reader: RequestReader) -> Iterator[Finding]:
    target, choice, tools = reader.target, conversation.tool_choice, conversation.tools
    dialect = DIALECTS[target.dialect]
    if not body.get(dialect.parser.HISTORY_FIELD) and not continues_stored_history(body):
        yield codes.NO_MESSAGES.found("The request has no message.")
    names = {tool.name for tool in tools} | {tool.name for tool in conversation.server_tools}
    if choice.mode == "required" and not names and not body.get("tools") and not body.get("cachedContent"):
        yield codes.CHOICE_UNKNOWN_TOOL.found(
            "The tool choice requires a call, but the request has no tools.", pointer=reader.choice_pointer
        )
    if choice.mode == "named" and choice.name not in names:
        message = f"The tool choice names {choice.name!r}, but the request has no such tool."
        yield codes.CHOICE_UNKNOWN_TOOL.found(message, pointer=reader.choice_pointer)
    has_calls = any(isinstance(part, ToolCall) for message in conversation.messages for part in message.parts)
    if has_calls and reader.profile.history_needs_tools and not body.get("toolConfig"):
        yield codes.HISTORY_NEEDS_TOOLS.found("The history has calls, but the request has no `toolConfig`.")
    for finding in check_settings(target, choice, len(tools)):
        forced = finding.code == codes.FORCED_CHOICE_REFUSED.code
        yield finding.model_copy(update={"pointer": reader.choice_pointer if forced else ""})


def _check_results(body: JsonObject, pairing: Pairing, reader: RequestReader) -> Iterator[Finding]:
    unanswered = {
        place: call for place, call in pairing.calls.items() if place not in pairing.answers and not is_async(call)
    }
    by_item_id = {
        as_string(call.opaque.get("id")): place for place, call in unanswered.items() if call.opaque.get("id")
    }
    for place, reason in pairing.orphans.items():
        wire_id, pointer = pairing.results[place].call_id, _pointer(reader, place)
        if wire_id in by_item_id:
            call = unanswered.pop(by_item_id.pop(wire_id))
            message = f"{wire_id!r} is the item's `id`; the result must carry its `call_id`, {call.provider_id!r}."
            yield codes.RESULT_KEYED_BY_ITEM_ID.found(message, pointer=pointer)
        elif not continues_stored_history(body):
            yield codes.ORPHAN_RESULT.found(reason, pointer=pointer)
        elif (prefix := DIALECTS[reader.target.dialect].item_id_prefix) and wire_id.startswith(prefix):
            message = f"{wire_id!r} looks like an item's `id`; a result must carry the call's `call_id`."
            yield codes.RESULT_KEYED_BY_ITEM_ID.found(message, pointer=pointer, severity="warning")
    for place, call in unanswered.items():
        message = f"The call {call.provider_id or call.name!r} has no result."
        yield codes.MISSING_RESULT.found(message, pointer=_pointer(reader, place))
    if reader.profile.results_follow_calls:
        for place in pairing.misplaced:
            message = "Other content comes between this result and its call."
            yield codes.MISPLACED_RESULT.found(message, pointer=_pointer(reader, place))


def _check_calls(pairing: Pairing, reader: RequestReader) -> Iterator[Finding]:
    profile, label = reader.profile, provider_of(reader.target).label
    forbidden = f"[^{profile.tool_name_characters}]"
    # The message in which each id was last used.
    seen: dict[str, int] = {}
    for place, call in pairing.calls.items():
        pointer = _pointer(reader, place)
        if call.arguments is None:
            message = f"The arguments of the call to {call.name!r} are not a JSON object."
            yield codes.UNPARSED_ARGUMENTS.found(message, pointer=pointer)
        if refusal_codes.CALL_NAME_REFUSED.code in profile.refuses and re.search(forbidden, call.name):
            message = f"{label} refuses the characters in the name of this call, {call.name!r}."
            yield refusal_codes.CALL_NAME_REFUSED.found(message, pointer=pointer)
        if call.provider_id is None:
            if profile.needs_call_ids and not reader.target.legacy_functions:
                yield codes.ID_REFUSED.found(f"The call to {call.name!r} has no id.", pointer=pointer)
            continue
        if seen.get(call.provider_id) == place[0]:
            yield codes.ID_REFUSED.found(f"An earlier call also has the id {call.provider_id!r}.", pointer=pointer)
        elif not profile.takes_call_id(call.provider_id):
            message = f"{label} needs a call id that matches {profile.call_id_pattern}; this is {call.provider_id!r}."
            yield codes.ID_REFUSED.found(message, pointer=pointer)
        elif call.provider_id in seen and profile.needs_unique_call_ids:
            message = (
                f"An earlier turn also has the id {call.provider_id!r}. "
                f"{label} has sometimes refused a repeated id, and sometimes accepted it."
            )
            yield codes.ID_REFUSED.found(message, pointer=pointer, severity="info")
        seen[call.provider_id] = place[0]


def _check_turns(reader: RequestReader) -> Iterator[Finding]:
    profile, label, turns = reader.profile, provider_of(reader.target).label, reader.turns
    # Only the steps since the last real user message are checked for signatures.
    current = max((index for index, turn in enumerate(turns) if turn.role == "user"), default=-1)
    field = profile.required_reasoning_field if is_reasoning(reader.target) else None
    for index, turn in enumerate(turns):
        if turn.role == "user" and index and turns[index - 1].role == "tool" and not profile.user_may_follow_result:
            message = f"{label} refuses a user message straight after a result."
            yield codes.WRONG_SHAPE.found(message, pointer=turn.pointers[0], severity="warning")
        for part, pointer in zip(turn.parts, turn.pointers, strict=True):
            if isinstance(part, Reasoning) and profile.needs_reasoning_signature and not is_signed(part):
                yield codes.MISSING_SIGNATURE.found("This thinking block has no signature.", pointer=pointer)
        if index < current or not any(isinstance(part, ToolCall) for part in turn.parts):
            continue
        if (unsigned := unsigned_first_call(turn.parts, reader.target)) is not None:
            message = "The first call of this step has no thought signature."
            yield codes.MISSING_SIGNATURE.found(message, pointer=turn.pointers[unsigned])
        if field and not any(field in part.opaque for part in turn.parts):
            message = f"{label} needs `{field}` sent back on a turn with calls."
            yield codes.MISSING_SIGNATURE.found(message, pointer=turn.pointers[0])
