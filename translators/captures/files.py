"""Tells what kind of capture a file is, and reads it. A response's bytes are kept as they are."""

import codecs
import json
import re
import zlib
from dataclasses import replace
from typing import Any

from translators.captures.capture import Capture, join_headers
from translators.captures.har import entries_of, is_har
from translators.captures.har_calls import HarCalls
from translators.captures.identity import identify, is_plain_request
from translators.captures.pastes import read_exchanges
from translators.captures.pastes.marks import LOG_FIELDS
from translators.captures.redacting import redact_capture
from translators.captures.transcripts import read_transcript
from translators.captures.wire import dialect_of_broken_reply, dialect_of_cut_reply, is_wire_reply, printed_bytes
from translators.errors import InputError
from translators.json_text import JsonError, load_json
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE
from translators.reading.curl import looks_like_curl, parse_curl
from translators.reading.documents import read_document
from translators.reading.pastes import learn_credentials, read_paste
from translators.reading.pastes.tools import find_tools
from translators.reading.text import decode_text
from translators.redaction import Redaction
from translators.requests.detection import HISTORY_FIELDS
from translators.text import WIDE_ENCODINGS, encoding_of
from translators.untyped import as_object
from translators.values import JsonObject

_SNIFFED_BYTES = 64_000
_GZIP = b"\x1f\x8b"
_FENCED = re.compile(rb"\s*+```[^\n`]*+\n(.*\n)```\s*+", re.DOTALL)
_COMMENT_LINES = re.compile(rb"(?:\s*+(?:#|//)[^\n]*+\n)++\s*+")
_HAR_START = re.compile(rb'\s*+\{\s*+"log"\s*+:\s*+\{')
_COMMAND_OUTPUT = re.compile(rb"^(?:HTTP/\d|data: ?\{|event: ?\w|\* +(?:Host|Trying|Connected) )", re.MULTILINE)
_JSON_OUTPUT = re.compile(rb"""(?:(?<=['"]\n)|(?<=\n\n))\{\s*+\"""")
_DATA_START = re.compile(r"(?:\s++|(?:#|//)[^\n]*+)*+(?:\{|\[\s*+[{\]\"'\[])")
_YAML_REQUEST = re.compile(rf"^(?:{'|'.join(HISTORY_FIELDS)}):", re.MULTILINE)
_YAML_TOOLS = re.compile(r"(?:\s++|#[^\n]*+|---)*+(?:(?:tools|functions):\n|- (?:name|type): )")
_INDENTED_EVENT = re.compile(rb"^data: ?\{\r?\n(?!data:)", re.MULTILINE)
_ERROR_FIELDS = {"error", "errors", "message", "Message", "detail"}
_TOOLS_FIELD = re.compile(rb'"(?:tools|functions)"\s*+:')
_ONLY_TOOLS = "This holds tools, but no request that uses them. Paste it into Import, in a session."
_TOO_LARGE = f"The capture is past the limit of {MAX_IMPORT_BYTES // MEGABYTE} MB."


def read_capture(data: bytes) -> list[Capture]:
    """Return one capture, or one for each model call in a HAR. Raise `InputError` for what is none."""
    if len(data) > MAX_IMPORT_BYTES:
        raise InputError(_TOO_LARGE)
    data, notes = _unwrap(data)
    if not data.strip():
        raise InputError("The capture is empty.")
    captures = _read_archive(data) if _HAR_START.match(data) else _read_exchange(data)
    return [replace(capture, notes=(*notes, *capture.notes)) for capture in captures]


def _unwrap(data: bytes) -> tuple[bytes, list[str]]:
    """Undo what saving or pasting put around the bytes."""
    notes = []
    if data.startswith(_GZIP):
        data = _gunzip(data)
        notes.append("The file was unpacked from gzip.")
    if encoding_of(data) in WIDE_ENCODINGS:
        data = decode_text(data).encode()
        notes.append("The file was converted to UTF-8, with plain line ends.")
    elif data.startswith(codecs.BOM_UTF8):
        data = data.removeprefix(codecs.BOM_UTF8)
        notes.append("A byte order mark was removed.")
    if b"\n" not in data and b"\r" in data.strip() and not data.startswith(b"\x00"):
        data = data.replace(b"\r", b"\n")
        notes.append("Its lines ended in CR alone, which was changed to LF.")
    if (comments := _COMMENT_LINES.match(data)) and data.startswith((b"{", b"HTTP/"), comments.end()):
        # Blank lines stand in for them, so that line numbers stay true.
        data = b"\n" * comments[0].count(b"\n") + data[comments.end() :]
        notes.append("The comment at the top was removed.")
    if fenced := _FENCED.fullmatch(data):
        data = fenced[1]
        notes.append("A Markdown code fence was removed.")
    return data, notes


def _gunzip(data: bytes) -> bytes:
    try:
        unpacked = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(data, MAX_IMPORT_BYTES + 1)
    except zlib.error as error:
        raise InputError("The gzip data is damaged. Capture it again with `curl --compressed`.") from error
    if len(unpacked) > MAX_IMPORT_BYTES:
        raise InputError(_TOO_LARGE)
    return unpacked


def _read_exchange(data: bytes) -> list[Capture]:
    if looks_like_curl(data[:_SNIFFED_BYTES].decode(errors="replace")):
        return [_with_syntax_checked(_read_command(data), data)]
    if transcript := read_transcript(data):
        return [_with_syntax_checked(_finish(transcript), data)]
    if is_wire_reply(data):
        return [_with_syntax_checked(_finish(Capture(response_body=data)), data)]
    text = decode_text(data)
    if not (_DATA_START.match(text) or _YAML_REQUEST.search(text)):
        return _read_paste(data, text)
    try:
        document = read_document(text)
    except InputError as error:
        # A reply that was cut off is the very thing that someone wants to inspect.
        if dialect := dialect_of_cut_reply(text):
            note = f"The JSON is incomplete, perhaps because only part of it was pasted: {error}"
            return [_finish(Capture(response_body=data, dialect=dialect, notes=(note,)))]
        return _read_paste(data, text, error)
    if is_har(document):
        return _archived_calls(document)
    if is_plain_request(document):
        return [_finish(_request_capture(data, document))]
    first = as_object(document[0] if isinstance(document, list) and document else document)
    if _is_error_body(first) and _is_json(data):
        return [_finish(Capture(response_body=data))]
    return _read_paste(data, text)


def _with_syntax_checked(capture: Capture, data: bytes) -> Capture:
    if capture.dialect or not capture.response_body or (capture.status or 0) >= 300:
        return capture
    return replace(capture, dialect=dialect_of_broken_reply(capture.response_body, data))


def _read_paste(data: bytes, text: str, syntax_error: InputError | None = None) -> list[Capture]:
    if (printed := printed_bytes(text)) and is_wire_reply(printed):
        note = "This was read as chunks printed as Python bytes. They were joined and unescaped."
        return [_finish(Capture(response_body=printed, notes=(note,)))]
    if _YAML_TOOLS.match(text):
        raise InputError(_ONLY_TOOLS)
    paste = read_paste(text)
    captures = read_exchanges(paste)
    # A script may give its tools to a framework, apart from its messages.
    lacks_tools = paste.is_code and not any(_TOOLS_FIELD.search(each.request_body or b"") for each in captures)
    if (not captures or lacks_tools) and find_tools(paste).definitions:
        raise InputError(_ONLY_TOOLS)
    if captures:
        redaction = Redaction()
        learn_credentials(paste, redaction)
        return [_finish(capture, replace(redaction, removals=[])) for capture in captures]
    if syntax_error:
        raise syntax_error
    if text.lstrip().startswith("<"):
        return [_finish(Capture(response_body=data))]
    raise InputError(
        "This is not a model's response, a request or a HAR file, and none was found inside it.",
        line=text[: len(text) - len(text.lstrip())].count("\n") + 1,
    )


def _is_error_body(fields: JsonObject) -> bool:
    """A log's record and a choice have a `message` too, and some servers put the time in their errors."""
    others = fields.keys() & {*LOG_FIELDS, "finish_reason", "role"} | as_object(fields.get("message")).keys() & {"role"}
    return bool(fields.keys() & _ERROR_FIELDS) and (not others or (others == {"timestamp"} and "error" in fields))


def _is_json(data: bytes) -> bool:
    try:
        load_json(data)
    except JsonError:
        return False
    return True


def _request_capture(data: bytes, document: Any) -> Capture:
    if _is_json(data):
        return Capture(request_body=data)
    note = "The request was not strict JSON in UTF-8, so it was converted."
    return Capture(request_body=json.dumps(document, ensure_ascii=False).encode(), notes=(note,))


def _read_command(data: bytes) -> Capture:
    """Read a curl command, and its output if that was pasted below it."""
    output, redaction = _COMMAND_OUTPUT.search(data) or _JSON_OUTPUT.search(data), Redaction()
    try:
        text = decode_text(data[: output.start() if output else None])
        command = parse_curl(text, redaction)
    except InputError:
        # What looked like output was a line inside the quoted body.
        text, output = decode_text(data), None
        command = parse_curl(text, redaction)
    if not command.body.strip():
        raise InputError("This curl command sends no body, so it is not a request to a model.", line=1)
    line, column = command.body_place
    document = read_document("\n" * (line - 1) + " " * (column - 1) + command.body)
    request = _request_capture(command.body.encode(), document)
    printed = data[output.start() :] if output else b""
    response = read_transcript(printed) or Capture(response_body=printed or None)
    capture = replace(
        response,
        url=command.url,
        request_headers=join_headers(list(command.headers.items())),
        request_body=request.request_body,
        notes=(*request.notes, *response.notes),
    )
    return _finish(capture, redaction)


def _read_archive(data: bytes) -> list[Capture]:
    # Not `read_json`: a browser's HAR may hold broken text from any page, which must not hide the model calls.
    try:
        return _archived_calls(load_json(data, lenient=True))
    except JsonError as error:
        raise InputError(f"This HAR is not valid JSON: {error.cause}.", line=error.line, column=error.column) from error


def _archived_calls(document: Any) -> list[Capture]:
    archive = HarCalls(entries_of(document))
    calls = list(archive)
    return [replace(call, notes=(*call.notes, *archive.notes)) for call in calls]


def _finish(capture: Capture, redaction: Redaction | None = None) -> Capture:
    if capture.response_body and capture.response_body.startswith(_GZIP):
        notes = (*capture.notes, "The response body was unpacked from gzip.")
        capture = replace(capture, response_body=_gunzip(capture.response_body), notes=notes)
    if _INDENTED_EVENT.search(capture.response_body or b"", 0, _SNIFFED_BYTES):
        note = "Its events were indented over several lines, which is not how they are sent. Each was read as one."
        capture = replace(capture, notes=(*capture.notes, note))
    return redact_capture(identify(capture), redaction)
