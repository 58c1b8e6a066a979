"""Finds the values in a log, a traceback or a program's printed output. Each character is parsed at most once."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from translators.json_text import JsonError, load_json
from translators.reading.pastes.expressions import ExpressionParser
from translators.reading.pastes.values import BrokenError, Found, Gap, Paste, Record
from translators.untyped import as_object, as_string

_CLASS = r"[A-Za-z_][\w.]*+"
_START = re.compile(
    r"""(?P<object>\{\s*+(?:["']|:?[\w$]++\s*+(?::|=>)))"""
    rf"|\[\s*+(?:\{{|{_CLASS}(?:\(\s*+\w++=| \{{))"
    rf"|(?<![\w.])(?:{_CLASS}\(\s*+\w++=|[A-Z]\w*+ \{{\s|\w*?(?:Error|Exception)\(['\"])"
    r"|(?<![\w.-])(?P<field>[A-Za-z_][\w.]*+=(?![\w.]++=|[\s=]))"
    r"""|(?<!\w)(?:b['"]|["'](?=\[?\{(?:\\n| )*+\\?["']|data: |event: ))"""
    r"|(?P<done>\[DONE\])"
)
_FIELD = re.compile(r" ?([A-Za-z_][\w.]*+)=(?![\w.]++=|[\s=])")
# A value that breaks after one of these keys was more than a log's own decoration.
TELLING_KEY = re.compile(
    r"\b(?:choices|candidates|messages|contents|tools|tool_calls|parameters|input_?[sS]chema|delta|parts|content|output)"
    r"""\\?["']?\s*+[:=]"""
)
_REST_OF_VALUE = re.compile(r"[^\n]*+(?:\n[ \t\])}][^\n]*+)*+")
_UNFINISHED_LINE = re.compile(r"\n(?<=[{\[(,]\n)")
_LINES_TRIED = 20
_PREFIX_END = re.compile(r"[{'\"=\n]")
# A traceback quotes the program, whose variables would read as gaps.
_QUOTED_SOURCE = re.compile(r'^ ++File "[^\n]*+(?:\n {4}[^\n]*+)*+', re.MULTILINE)
_PREFIX_SIGN = re.compile(r"[\w\[].*(?:\d[:-]\d|[|\]]|(?:INFO|DEBUG)\b)")
_LONGEST_PREFIX = 200
_LONGEST_LABEL = 400
DONE = "[DONE]"


def read_log(text: str) -> Paste:
    text = _without_prefixes(_without_container_records(text))
    text = _QUOTED_SOURCE.sub(lambda quoted: "\n" * quoted[0].count("\n"), text)
    return Paste(text, "a log or a program's printed output", list(scan_log(text)))


def scan_log(text: str, anchor: int | None = None, position: int = 0) -> Iterator[Found]:
    parser = ExpressionParser(text, anchor=anchor)
    line_end = 0
    while match := _START.search(text, max(position, parser.offset)):
        start = parser.offset = match.start()
        label = text[max(position, start - _LONGEST_LABEL) : start]
        value: Any = None
        if match["object"] and start >= line_end:
            # Most lines end in one JSON value, which is read many times faster as a whole.
            line_end = text.find("\n", start) + 1 or len(text)
            value = _line_of_json(text[start:line_end])
        try:
            if value is not None:
                parser.offset = line_end - 1
            elif match["done"]:
                value = DONE
            else:
                value = _fields(parser) if match["field"] else _operand(parser)
        except BrokenError as broken:
            if TELLING_KEY.search(text, start, parser.offset):
                rest = _REST_OF_VALUE.match(text, parser.offset)
                value, parser.offset = broken.detached(), rest.end() if rest else parser.offset
        parser.offset = max(parser.offset, match.end() if match["done"] or match["field"] else start + 1)
        if value is not None:
            position = parser.offset
            yield Found(value, parser.place(start), label, position)


def _line_of_json(line: str) -> Any:
    with suppress(JsonError):
        return load_json(line, surrogates="replace") if line.rstrip().endswith("}") else None
    return None


def _operand(parser: ExpressionParser) -> Any:
    """Loggers put quotes around a value without escaping those inside it, and then it is no string."""
    start, value = parser.offset, parser.operand(1)
    if isinstance(value, str) and value.startswith(("{", "[{")) and not value.rstrip().endswith(("}", "]")):
        is_cut_string = parser.text[parser.offset : parser.offset + 1] in " \n,"
        if not is_cut_string and parser.text[start] in "'\"":
            parser.offset = start + 1
            return parser.operand(1)
    return value


def _fields(parser: ExpressionParser) -> Record | None:
    """`a=1 b=[2]`, as pydantic prints an object and many loggers print a record."""
    members: dict[str, Any] = {}
    while (field := _FIELD.match(parser.text, parser.offset)) and field[1] not in members:
        parser.offset = field.end()
        try:
            value = _operand(parser)
        except BrokenError:
            if parser.offset > field.end() or not members:
                raise
            break
        # A logger's bare words, such as `level=info`.
        if type(value) is not Gap or value.is_elided:
            members[field[1]] = value
    return Record("", members) if members else None


def _without_container_records(text: str) -> str:
    """Docker stores each line of output as a JSON record of its own."""
    if not text.lstrip().startswith('{"log":"'):
        return text
    return "".join(as_string(as_object(_line_of_json(line)).get("log")) or f"{line}\n" for line in text.split("\n"))


def _without_prefixes(text: str) -> str:
    """Blank out what a log collector put before every line, since that cuts into a value of several lines."""
    prefixes = (
        _prefix_around(text, ending.start()) for ending in islice(_UNFINISHED_LINE.finditer(text), _LINES_TRIED)
    )
    if not (prefix := next(filter(_PREFIX_SIGN.match, prefixes), "")):
        return text
    pattern = re.compile("^" + re.escape(prefix).replace("0", r"\d++"), re.MULTILINE)
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _prefix_around(text: str, line_break: int) -> str:
    """The words that open both lines, with each number as 0."""
    starts = text.rfind("\n", 0, line_break) + 1, line_break + 1
    lines = (re.sub(r"\d+", "0", _PREFIX_END.split(text[start : start + _LONGEST_PREFIX])[0]) for start in starts)
    shared = "".join(pair[0] for pair in takewhile(lambda pair: pair[0] == pair[1], zip(*lines, strict=False)))
    return shared.rpartition(" ")[0].rstrip()
