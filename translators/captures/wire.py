"""Tells a reply's own bytes, which are kept as they are, from text that only quotes a reply."""

import re

from translators.decoding.detect import detect_reply_dialect, dialect_of_payload
from translators.framing import split_frames
from translators.json_text import JsonError, load_json, load_json_prefix
from translators.reading.literals import unescape
from translators.text import error_at
from translators.untyped import as_objects

_SEARCHED_BYTES = 1_000_000
# An event stream, server-sent events or a proxy's page, whatever their dialect.
_FRAMED_START = re.compile(rb"\x00\x00|\s*+(?:<[!?]|<(?i:html|head|body|h1|error)\b|:|(?:data|event|id|retry):)")
_JSON_START = re.compile(rb'\s*+(?:\[\s*+)?\{\s*+"')
_PRINTED_EVENT = re.compile(
    rb"(?:\s*+(?:event|id|retry):[^\n]*+\n)*+\s*+data: *+"
    rb"(?:\r?\n\{|\{\r?\n\r?\n|\{\s*+['\w]|[A-Za-z]\w*+[(=])"
)
# Lines that no provider sends: a time, a log level, a traceback, a prompt, or a mark for lines that were left out.
_FOREIGN_LINE = re.compile(
    rb"\n(?:\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d|\[?(?:DEBUG|INFO|WARN|WARNING|ERROR)\b|Traceback \(most"
    rb"|[\w.]{0,80}Error: |[$%] |PS [A-Z]:|[\w.-]{1,40}@[\w.-]{1,60}[: ]|(?:\.\.\.|\xe2\x80\xa6)\r?(?:\n|\Z))"
)
_WORDS_AFTER_EVENTS = re.compile(rb"\ndata: ?\[DONE\]\s++(?!data:|event:|id:|retry:)[A-Za-z]")
_WORDS_AFTER_JSON = re.compile(rb"\}\r?\n\s*+(?!data:|event:)[A-Za-z]")
_LOG_RECORD = re.compile(rb'\s*+\{[^{\n]{0,400}"(?:level|levelname|severity)"\s*+:')
_LONE_CHOICE = re.compile(
    rb'\s*+(?:\[\s*+)?\{\s*+(?:"finish_reason":\s*+"\w++",\s*+)?"index":\s*+\d++,\s*+'
    rb'"(?:message|logprobs|finish_reason)"'
)
_PRINTED_BYTES = re.compile(r"""\s*+b(?:'((?:[^\\'\n]++|\\.)*+)'|"((?:[^\\"\n]++|\\.)*+)")\s*+""")


def is_wire_reply(data: bytes) -> bool:
    if data.startswith(b"\x00\x00"):
        return True
    if _PRINTED_EVENT.match(data) or _LOG_RECORD.match(data) or _LONE_CHOICE.match(data):
        return False
    if _FRAMED_START.match(data):
        return not (_FOREIGN_LINE.search(data) or _WORDS_AFTER_EVENTS.search(data))
    is_reply = _JSON_START.match(data) and detect_reply_dialect(data)
    return bool(is_reply) and not (_FOREIGN_LINE.search(data) or _WORDS_AFTER_JSON.search(data))


def dialect_of_cut_reply(text: str) -> str | None:
    """For JSON that is sound as far as it goes."""
    try:
        load_json(text, lenient=True)
    except JsonError as error:
        if error.offset >= len(text.rstrip()) - len("false") or error.cause.startswith("Unterminated"):
            return next(map(dialect_of_payload, as_objects(load_json_prefix(text.rstrip()))), None)
    return None


def dialect_of_broken_reply(body: bytes, data: bytes) -> str | None:
    """For a body whose frames show no dialect. If a syntax error hides it, that is raised, with its place in `data`."""
    frame = next((frame for frame in split_frames(body[:_SEARCHED_BYTES]) if frame.data.startswith(b"{")), None)
    if frame is None or frame.end == _SEARCHED_BYTES:
        return None
    text = frame.data.decode(errors="replace")
    try:
        load_json(text, lenient=True)
    except JsonError as error:
        if dialect := dialect_of_cut_reply(text):
            return dialect
        before = data[: max(0, data.find(frame.data))].decode(errors="replace")
        raise error_at(before + text, len(before) + error.offset, error.reason) from error
    return None


def printed_bytes(text: str) -> bytes | None:
    """The body, if the text is nothing but its chunks or its lines, each printed as Python's `b'...'`."""
    pieces, position = [], 0
    while match := _PRINTED_BYTES.match(text, position):
        pieces.append(unescape(match[1] or match[2] or "").encode("latin-1", "replace"))
        position = match.end()
    if position < len(text):
        return None
    are_lines = not any(b"\n" in piece or b"\0" in piece for piece in pieces)
    return (b"\n" if are_lines else b"").join(pieces)
