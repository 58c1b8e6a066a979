"""Finds the tools and fields that a provider's error is about."""

from collections.abc import Iterator

from playground.runs.models import Exchange
from playground.sessions.draft import Draft
from translators.conversation import Conversation
from translators.decoding import Decoder
from translators.json_text import load_json
from translators.registry import DEFAULT_DIALECT
from translators.reply import ReplyError
from translators.requests import encode_request
from translators.schema.locate import Location, locate_error
from translators.target import Target

MAX_ERROR_CHARACTERS = 100_000
# Someone else's program sent the tools untranslated. Every provider's way of counting fits this flat list.
_AS_AUTHORED = Target(DEFAULT_DIALECT, as_authored=True)


def places_in_exchange(exchange: Exchange) -> list[Location]:
    error = exchange.reply.error
    if error is None or not exchange.conversation.tools:
        return []
    body = load_json(exchange.request_body or b"{}", non_finite=float)
    return locate_error(error, body, exchange.conversation.tools, exchange.target)


def places_in_text(text: str, draft: Draft) -> list[Location]:
    """`text` is an error's message, its JSON body, or a log line that holds either."""
    conversation = Conversation(tools=draft.conversation().tools)
    errors = list(_readings(text[:MAX_ERROR_CHARACTERS]))
    for target in (_AS_AUTHORED, *(lane.target() for lane in draft.lanes)):
        body = encode_request(conversation, target).body
        for error in errors:
            if places := locate_error(error, body, conversation.tools, target):
                return places
    return []


def _readings(text: str) -> Iterator[ReplyError]:
    decoder = Decoder(_AS_AUTHORED, status=400)
    decoder.feed(text.encode(errors="replace"))
    decoder.close()
    if decoder.reply.error:
        yield decoder.reply.error
    # Python's SDKs print the body as a dict, which escapes its quotes.
    yield ReplyError(message=text.replace("\\'", "'"))
