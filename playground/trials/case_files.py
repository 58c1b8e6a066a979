"""Reads cases from CSV, TSV, JSON Lines or plain lines, and writes them. What is left out yields a warning."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from itertools import count, islice
from typing import Literal, NamedTuple

from playground.base.json_values import flatten
from playground.sessions.case import ID_PATTERN, MAX_CASES, Case
from playground.trials import case_tables
from playground.trials.case_records import ANY_TOOL, FIELDS, arguments_in, fields_of, load_object, parse_case
from playground.trials.case_tables import COLUMNS, DELIMITERS, column_name
from translators.errors import InputError
from translators.json_text import dump_json
from translators.limits import MAX_IMPORT_BYTES, MAX_IMPORT_VALUES, MAX_NESTING, MEGABYTE
from translators.reply_codec.wire_values import excerpt
from translators.text import decode_bytes, error_at, well_formed
from translators.values import JsonObject

Format = Literal["csv", "jsonl"]
# Each with the line that it starts on.
Records = Iterator[tuple[int, JsonObject]]

_WORKBOOK_OPENINGS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_OPENING = re.compile(r'\s*(\{\s*["\']|\[\s*[\[{"\]])')
_FENCE = re.compile(r"\s*```\w*\n")
_NEEDS_HEADER = "Name the columns on a line above the cases: message, tool, arguments."
_MOST_LISTED = 5
# A value at the limit of nesting, inside a message or an expectation.
_MAX_LINE_NESTING = MAX_NESTING + 6
_MOST_WARNINGS = 20


class ReadCases(NamedTuple):
    cases: list[Case]
    warnings: list[str]


class WrittenCases(NamedTuple):
    data: bytes
    warnings: list[str]


class _Warnings:
    """Says each thing once, with the places that it is about."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._places: dict[str, list[int]] = defaultdict(list)

    def add(self, place: int, text: str) -> None:
        self._places[text].append(place)

    def sentences(self) -> list[str]:
        said = [f"{self._list(places)}: {text}" for text, places in islice(self._places.items(), _MOST_WARNINGS)]
        unsaid = len(self._places) - len(said)
        return [*said, f"Further warnings: {unsaid:,}."] if unsaid else said

    def _list(self, places: list[int]) -> str:
        more = f" and {len(places) - _MOST_LISTED:,} more" if len(places) > _MOST_LISTED else ""
        return f"{self._noun}{'s' if len(places) > 1 else ''} {', '.join(map(str, places[:_MOST_LISTED]))}{more}"


def read_cases(
    data: bytes | str, tool_names: Collection[str], *, filename: str = "", taken_ids: Collection[str] = ()
) -> ReadCases:
    """Bytes are a file, and text was typed or pasted. Raises `InputError` at the first bad line.

    A case without an id gets one from its name and messages, so the same file always gives the same ids.
    """
    warnings, taken, tools = _Warnings("line"), set(taken_ids), set(tool_names)
    records = list(islice(_records(data, filename.lower(), tools, warnings), MAX_CASES + 1))
    if len(records) > MAX_CASES:
        raise InputError(f"There are more than {MAX_CASES:,} cases. Split them up.", line=records[-1][0])
    if not records:
        raise InputError("There are no cases here. Write one message on each line, or under the header.")
    cases = []
    for line, fields in records:
        try:
            case = parse_case(fields)
        except InputError as error:
            raise InputError(error.reason, line=line) from error
        given_id = "" if fields.get("id") is None else str(fields["id"])
        case_id = next(each for each in _ids_for(case, given_id) if each not in taken)
        if given_id and case_id != given_id:
            warnings.add(line, "The id is in use, or is not 1 to 16 small letters and digits. The case has a new one.")
        for doubt in _doubts(case, fields, tools):
            warnings.add(line, doubt)
        taken.add(case_id)
        cases.append(case.model_copy(update={"id": case_id}))
    return ReadCases(cases, warnings.sentences())


def names_case_columns(data: bytes) -> bool:
    """Whether it opens as a table or as JSON Lines of cases. A log has a `message` too, so that is not enough."""
    try:
        text = _text_of(data)
        if _JSON_OPENING.match(text):
            records = [fields for _, fields in islice(_json_records(text), 2)]
            names, count = set[str]().union(*records), len(records)
        else:
            names = set(header.names) if (header := case_tables.find_header(text, is_table=False)) else set()
            count = 2
    except InputError:
        return False
    if names & {"tool", "expectation"}:
        return bool(names & {"message", "messages"})
    # One object with only a `message` is the body of an error, and `messages` alone is a request.
    return "message" in names and names <= {*FIELDS} and (len(names) > 1 or count > 1)


def _ids_for(case: Case, given_id: str) -> Iterator[str]:
    if re.fullmatch(ID_PATTERN, given_id):
        yield given_id
    # It opens with a letter, so that no spreadsheet takes it for a number.
    stem = "c" + blake2b(case.model_dump_json(include={"name", "messages"}).encode(), digest_size=4).hexdigest()
    yield stem
    yield from (f"{stem}{number}" for number in count(2))


def _doubts(case: Case, fields: JsonObject, tools: set[str]) -> Iterator[str]:
    for name in dict.fromkeys(call.name for call in (case.expectation.calls if case.expectation else ())):
        if name not in tools:
            yield f"The session has no tool named `{excerpt(name)}`."
    if any(value is None for _, value in flatten(arguments_in(fields))):
        yield "An argument that is null is not checked."
    for name in fields:
        if name not in FIELDS and fields[name] not in ("", None):
            yield f"`{excerpt(name)}` is ignored. The columns are {', '.join(COLUMNS)}."


def _records(data: bytes | str, filename: str, tools: set[str], warnings: _Warnings) -> Records:
    text = _text_of(data)
    is_table = filename.endswith((".csv", ".tsv"))
    if _JSON_OPENING.match(text) or filename.endswith((".jsonl", ".ndjson", ".json")):
        return _json_records(text)
    if header := case_tables.find_header(text, is_table=is_table):
        return _table_records(text, header, warnings)
    _refuse_unless_prose(text, tools, is_table=is_table)
    if isinstance(data, bytes):
        warnings.add(1, "There is no header, so each line is one message with no expectation.")
    return ((number, {"message": line}) for number, line in _filled_lines(text))


def _text_of(data: bytes | str) -> str:
    if len(data) > MAX_IMPORT_BYTES:
        raise InputError(f"Cases can take up to {MAX_IMPORT_BYTES // MEGABYTE} MB. Split them up.")
    if isinstance(data, bytes) and data.startswith(_WORKBOOK_OPENINGS):
        raise InputError("This is a workbook or an archive. Save the sheet as CSV, and use that file.")
    text = _with_plain_newlines(decode_bytes(data) if isinstance(data, bytes) else well_formed(data))
    if "\0" in text:
        raise error_at(text, text.index("\0"), "This is not text: it holds a NUL character. Save it again as UTF-8.")
    if text.count("\n") > MAX_IMPORT_VALUES:
        raise InputError(f"There are more than {MAX_IMPORT_VALUES:,} lines. Remove the empty ones.")
    # DOS programs end a file with Ctrl+Z.
    return _without_fence(text.lstrip("\ufeff").removesuffix("\x1a"))


def _without_fence(text: str) -> str:
    """Cases copied from a chat come in a Markdown code block. Each line keeps its number."""
    opening, body = _FENCE.match(text), text.rstrip()
    if opening and body.endswith("\n```"):
        return "\n" * opening[0].count("\n") + body[opening.end() : -3]
    return text


def _with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in enumerate(case_tables.lines_of(text), 1) if not line.isspace())


def _json_records(text: str) -> Records:
    if sum(map(text.count, ",[{")) > MAX_IMPORT_VALUES:
        raise InputError(f"There are more than {MAX_IMPORT_VALUES:,} JSON values. Split the cases up.")
    for number, line in _filled_lines(text):
        try:
            given = load_object(line.removeprefix("\ufeff"), "Each line", _MAX_LINE_NESTING)
        except InputError as error:
            raise InputError(error.reason, line=number) from error
        fields = {column_name(name): value for name, value in given.items()}
        if len(fields) < len(given):
            raise InputError("Two keys differ only in letter case or spaces. Remove one.", line=number)
        yield number, fields


def _table_records(text: str, header: case_tables.Header, warnings: _Warnings) -> Records:
    if case_tables.has_more_than_a_title(text, header):
        warnings.add(header.line, "This is the header. The lines above it are ignored.")
    for line, cells in case_tables.read_rows(text, header):
        if "tool" in header.names and "tool" not in cells:
            warnings.add(line, "The row ends before the `tool` column, so it expects no call.")
            cells["tool"] = ""
        yield line, {name if name in COLUMNS or name not in FIELDS else f"{name} column": cells[name] for name in cells}


def _refuse_unless_prose(text: str, tools: set[str], *, is_table: bool) -> None:
    """A table with no header, or with the wrong one, must not pass for a list of messages."""
    for delimiter in DELIMITERS:
        rows = list(case_tables.opening_rows(text, delimiter))
        split = [(number, cells) for number, cells in rows if len(cells) > 1]
        for number, cells in split:
            if {"tool", "arguments"}.intersection(map(column_name, cells)) and max(map(len, cells)) < 20:
                raise InputError(f"No column is named `message`. {_NEEDS_HEADER}", line=number)
        tabular = [number for number, cells in split if (delimiter == "\t" and all(cells[:2])) or tools & {*cells}]
        if tabular and 2 * len(tabular) >= len(rows):
            raise InputError(f"This looks like a table with no `message` column. {_NEEDS_HEADER}", line=tabular[0])
    opening = list(islice(_filled_lines(text), 20))
    if is_table and opening:
        raise InputError(f"No column is named `message`. {_NEEDS_HEADER}", line=opening[0][0])
    if any(line.startswith("{") and '"message' in line.casefold() for _, line in opening):
        raise InputError("Other lines are JSON objects, but this one is not. Remove it.", line=opening[0][0])


def write_cases(cases: Sequence[Case], file_format: Format) -> WrittenCases:
    """JSON Lines holds any case. CSV leaves out those that it cannot hold, and the warnings name them."""
    records, warnings = [fields_of(case) for case in cases], _Warnings("case")
    if file_format == "jsonl":
        text = "".join(f"{dump_json(fields)}\n" for fields in records)
    else:
        text = case_tables.write_rows(_rows(records, warnings))
    return WrittenCases(well_formed(text).encode(), warnings.sentences())


def fits_table(case: Case) -> bool:
    return case.message is not None and not _why_left_out(fields_of(case))


def _why_left_out(fields: JsonObject) -> str:
    if "messages" in fields or "\0" in fields.get("name", "") + fields["message"] + fields.get("tool", ""):
        return "CSV holds one message of plain text"
    return "CSV expects one call with equal values" if "expectation" in fields else ""


def _rows(records: list[JsonObject], warnings: _Warnings) -> Iterator[Sequence[str]]:
    yield COLUMNS
    for number, fields in enumerate(records, 1):
        if reason := _why_left_out(fields):
            warnings.add(number, f"Left out, since {reason}. Export JSON Lines instead.")
        else:
            arguments = dump_json(fields["arguments"]) if fields.get("arguments") else ""
            cells = [({"name": "", "tool": ANY_TOOL} | fields | {"arguments": arguments})[name] for name in COLUMNS]
            tidied = [_with_plain_newlines(cell).strip() for cell in cells]
            if tidied != cells:
                warnings.add(number, "Carriage returns, and white space around the text, are not kept in CSV.")
            yield tidied
