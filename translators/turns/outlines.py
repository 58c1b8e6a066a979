"""What is kept of a request and of a reply in order to link them later: a bounded number of digests, and no text."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from translators.conversation import Conversation
from translators.framing import Frame, Framer
from translators.json_text import JsonError, load_json
from translators.parts import Part, Text, ToolCall
from translators.registry import dialect_named
from translators.reply import Reply
from translators.target import Target
from translators.turns.digests import digest, digest_call, item_ids, signatures_in, without_space
from translators.turns.history import Entry, History
from translators.untyped import as_object, as_string
from translators.values import JsonObject, Value

# An app may put steps of its own after the reply, so the latest step is not always the one.
_ECHOES = 3
_STEMS = 4
_QUOTES = 4
# Two replies rarely share this many characters by chance.
_DISTINCTIVE_LENGTH = 60
# A line is known by its end, since an app may put a label before it.
_QUOTED_LENGTH = 40
_STEP_BYTES = 16_000


class Gist(Value):
    """What a reply is known by, whether it is read from the wire or from a later history."""

    content: str = ""
    # Its text, and single calls.
    pieces: tuple[str, ...] = ()
    # Some hosts number their calls from zero in every reply, so an id alone proves nothing.
    call_ids: tuple[str, ...] = ()
    # Signatures, ids of stored items and long text, which no other reply has.
    unique: tuple[str, ...] = ()


class Context(Value):
    """What a reply answers: a history up to some place."""

    content: str = ""
    shape: str = ""
    last: str = ""
    call_ids: str = ""


class Echo(Value):
    """A reply as a later request repeats it."""

    before: Context
    gist: Gist


class Outline(Value):
    # The history with its ids. Empty for a request that has none.
    whole: str = ""
    context: Context = Context()
    first: str = ""
    # The system prompt and the tools' names, which tell one kind of agent from another.
    agent: str = ""
    model: str = ""
    # The latest first.
    echoes: tuple[Echo, ...] = ()
    # Whether the history ends with the model's own words, for it to go on from.
    is_open: bool = False
    # The content of the history without its last few parts, back to the latest reply.
    stems: tuple[str, ...] = ()
    # The longest lines of the first message, which may be a summary that the model wrote.
    quotes: tuple[str, ...] = ()
    stored_reply: str = ""
    stored_conversation: str = ""


class Answer(Value):
    id: str = ""
    gist: Gist = Gist()
    # Its longest line.
    quote: str = ""
    has_calls: bool = False
    # Whether an app has reason to ask again.
    failed: bool = False


def outline_request(conversation: Conversation, target: Target, body: JsonObject) -> Outline:
    return outline_history(History(conversation.messages), conversation, target, body)


def outline_history(history: History, conversation: Conversation, target: Target, body: JsonObject) -> Outline:
    entries, starts = history.entries, history.step_starts()
    is_open = bool(entries) and entries[-1].is_models
    asked = entries[: starts[-1]] if is_open else entries
    after_reply = starts[-1] + len(history.step_at(starts[-1])) if starts else 0
    ends = [at for at in range(max(after_reply, 1), len(entries)) if entries[at].content]
    stored_reply, stored_conversation = _stored_names(target, body)
    said = [entry.content + entry.call_id for entry in entries if entry.content]
    said += item_ids(entry.part for entry in entries if not entry.content)
    said += [history.pairing.results[place].call_id for place in history.pairing.orphans]
    said += filter(None, (stored_reply, stored_conversation))
    opening = (entry.part for entry in entries if entry.place[0] == 0)
    return Outline(
        whole=digest(*said) if said else "",
        context=_context(asked),
        first=next((entry.content for entry in entries if entry.content), ""),
        agent=digest(conversation.system, *sorted(tool.name for tool in conversation.tools)),
        model=digest(target.dialect, target.provider or "", target.host, target.model),
        echoes=tuple(echo_at(history, start) for start in latest_starts(history)),
        is_open=is_open,
        stems=tuple(_context(entries[:end]).content for end in reversed(ends[-_STEMS:])),
        quotes=_longest_lines(opening, _QUOTES),
        stored_reply=stored_reply,
        stored_conversation=stored_conversation,
    )


def outline_reply(reply: Reply, response_bytes: bytes, target: Target) -> Answer:
    calls = reply.tool_calls
    is_empty = not (reply.parts or reply.refusal)
    return Answer(
        id=_reply_id(response_bytes, target),
        gist=gist_of((*reply.parts, Text(text=reply.refusal))),
        quote="".join(_longest_lines(reply.parts, 1)),
        has_calls=bool(calls),
        failed=is_cut_short(reply) or is_empty or any(call.arguments is None for call in calls),
    )


def is_cut_short(reply: Reply) -> bool:
    return reply.error is not None or reply.stop_reason in (None, "error", "length", "blocked")


def latest_starts(history: History) -> list[int]:
    return history.step_starts()[: -_ECHOES - 1 : -1]


def echo_at(history: History, start: int) -> Echo:
    parts = [entry.part for entry in history.step_at(start)]
    # Where the calls are missing, or are only named, their results still carry the ids.
    orphans = [result.call_id for place, result in history.results_from(start) if place in history.pairing.orphans]
    return Echo(before=_context(history.entries[:start]), gist=gist_of(parts, orphans))


def gist_of(parts: Sequence[Part], other_ids: Iterable[str] = ()) -> Gist:
    texts = [without_space(part.text) for part in parts if isinstance(part, Text) and part.text.strip()]
    text = "".join(texts)
    calls = [part for part in parts if isinstance(part, ToolCall)]
    words = [digest(text)] if text else []
    pieces = words + [digest_call(call) for call in calls]
    call_ids = [name for name in (*(call.provider_id for call in calls), *other_ids) if name]
    signatures = [signature for part in parts for signature in signatures_in(part.opaque)]
    unique = [digest(name) for name in (*_ends(item_ids(parts)), *signatures[-1:])]
    return Gist(
        content=digest(*sorted(pieces)) if pieces else "",
        # Reasoning may come back as text before the answer.
        pieces=tuple(dict.fromkeys(pieces[:2] + (pieces[-1:] if calls else list(map(digest, texts[-1:]))))),
        call_ids=tuple(map(digest, _ends(call_ids))),
        unique=(*unique, *(words if len(text) >= _DISTINCTIVE_LENGTH else ())),
    )


def _ends(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names[:1] + names[-1:]))


def _context(entries: Sequence[Entry]) -> Context:
    said = [entry for entry in entries if entry.content]
    if not said:
        return Context()
    content, shape = digest(*(entry.content for entry in said)), digest(*(entry.shape for entry in said))
    call_ids = digest(*filter(None, (entry.call_id for entry in said)))
    return Context(content=content, shape=shape, last=said[-1].content, call_ids=call_ids)


def _longest_lines(parts: Iterable[Part], count: int) -> tuple[str, ...]:
    lines = (line.strip() for part in parts if isinstance(part, Text) for line in part.text.splitlines())
    longest = heapq.nlargest(count, lines, key=len)
    return tuple(digest(line[-_QUOTED_LENGTH:]) for line in longest if len(line) >= _QUOTED_LENGTH)


def _stored_names(target: Target, body: JsonObject) -> tuple[str, str]:
    """Digests of the reply and of the conversation that the request continues by name."""
    dialect, reply, conversation = dialect_named(target.dialect), "", ""
    for field in dialect.stored_history_fields:
        value = as_object(body).get(field)
        if name := as_string(as_object(value).get("id", value)):
            if field in dialect.stored_conversation_fields:
                conversation = digest(name)
            else:
                reply = digest(name)
    return reply, conversation


def _reply_id(response_bytes: bytes, target: Target) -> str:
    if find_id := dialect_named(target.dialect).reply_id:
        for frame in _frames(response_bytes):
            with suppress(JsonError):
                if name := as_string(find_id(as_object(load_json(frame.data, lenient=True)))):
                    return digest(name)
    return ""


def _frames(data: bytes) -> Iterator[Frame]:
    """A little at a time, since a stream gives its id at the start."""
    framer = Framer()
    for start in range(0, len(data), _STEP_BYTES):
        yield from framer.feed(data[start : start + _STEP_BYTES])
    yield from framer.close()
