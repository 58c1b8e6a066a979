"""The slow part of recording a request. It touches no database, so a helper process can do it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any

from playground.base.raw_text import fold_case
from playground.captures.request import read_request
from playground.runs.lines import Line, lines_of, names_of_calls, text_of
from playground.sessions.draft import Lane
from translators.cache import SizedCache
from translators.captures import Capture
from translators.captures.identity import request_object
from translators.conversation import Conversation
from translators.findings import Finding, app_codes
from translators.limits import MEGABYTE
from translators.redaction import REMOVED
from translators.reply import Reply
from translators.target import Target
from translators.turns import Outline, Turn, compare_turns, outline_request

MAX_LINES = 12
# Of a turn's new messages, and again of its reply.
MAX_SEARCHED_CHARACTERS = 10_000
_MASKED = re.compile(rf"{REMOVED}|\*{{8}}")
# What was parsed last. Large values pass between the processes as bytes, which cost the server next to nothing.
_parsed: SizedCache[Any] = SizedCache(8 * MEGABYTE)


@dataclass(frozen=True)
class StoredTurn:
    # As JSON.
    conversation: bytes
    target: Target
    body: bytes = b""
    reply: Reply | None = None

    def read(self) -> Turn:
        conversation = _parse(self.conversation, Conversation.model_validate_json)
        return Turn(conversation, self.target, _parse(self.body, request_object) if self.body else None, self.reply)


@dataclass(frozen=True)
class Examined:
    capture: Capture
    turn: StoredTurn
    # All of the conversation that decoding the reply needs.
    tools: Conversation
    lane: Lane
    findings: list[Finding]
    outline: Outline


@dataclass(frozen=True)
class Novelty:
    """What a turn brings that the one before did not have."""

    lines: list[Line]
    omitted_lines: int
    changes: list[str]
    words: str
    findings: list[Finding]


def examine(capture: Capture) -> Examined:
    """For a capture whose credentials are removed and whose dialect is known."""
    request = read_request(capture, capture.dialect or "")
    outline = outline_request(request.conversation, request.target, request.body)
    conversation, body = request.conversation, (capture.request_body or b"") if request.body else b""
    turn = StoredTurn(conversation.model_dump_json().encode(), request.target, body)
    _parse(turn.conversation, lambda _: conversation)
    _parse(turn.body, lambda _: request.body)
    bare = replace(capture, response_body=None)
    return Examined(bare, turn, conversation.only_tools(), request.make_lane(), request.findings, outline)


def find_novelty(stored_earlier: StoredTurn | None, stored_later: StoredTurn) -> Novelty:
    earlier, later = stored_earlier.read() if stored_earlier else None, stored_later.read()
    news, messages = compare_turns(earlier, later), later.conversation.messages
    added = [messages[position] for position in news.added]
    # A request that continues a stored history has the results without their calls.
    replied = (
        {call.provider_id or call.id: call.name for call in earlier.reply.tool_calls}
        if earlier and earlier.reply
        else {}
    )
    lines = lines_of(added[-MAX_LINES:], replied | names_of_calls(messages))[-MAX_LINES:]
    findings = list(news.findings)
    if _has_masked_call(later.conversation):
        findings = [each for each in findings if each.code != app_codes.ARGUMENTS_ALTERED.code]
    return Novelty(
        lines=lines,
        omitted_lines=sum(len(message.parts) for message in added) - len(lines),
        changes=list(news.changes),
        words=searchable([text_of(part) for message in reversed(added) for part in message.parts]),
        findings=findings,
    )


def searchable(texts: list[str]) -> str:
    """The start of each text, so that one long result does not crowd out the others."""
    share = max(MAX_SEARCHED_CHARACTERS // max(len(texts), 1), 500)
    return fold_case("\n".join(text[:share] for text in texts)[:MAX_SEARCHED_CHARACTERS]).replace("\0", "")


def _has_masked_call(conversation: Conversation) -> bool:
    """Taking a credential out of a call is our change, not the app's."""
    replies = (message for message in reversed(conversation.messages) if message.role == "assistant")
    return any(part.type == "call" and _MASKED.search(text_of(part)) for each in [*replies][:1] for part in each.parts)


def _parse(data: bytes, parse: Callable[[bytes], Any]) -> Any:
    if (value := _parsed.get(key := blake2b(data).digest())) is None:
        _parsed.put(key, value := parse(data), len(data) + 1_000)
    return value
