"""Reads text in any usual syntax into plain JSON data, without being told which syntax it is."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from translators.errors import InputError
from translators.json_text import JsonError, Pairs, load_json
from translators.limits import MAX_IMPORT_VALUES, MAX_NESTING
from translators.reading import plain
from translators.reading.literals import looks_like_literal, read_literals
from translators.reading.plain import Document, Place
from translators.reading.text import decode_text
from translators.reading.yaml_data import read_yaml
from translators.text import error_at

MAX_PROBLEMS = 50
_MAX_BLOCKS = 200
_MAX_DOCUMENTS = 200_000
_FENCED = re.compile(r"^(`{3,}+|~{3,}+)[^\n`]*+\n(.*?)(?:(?:^ *+|(?<=[\]}]))\1[`~]*+ *+$|\Z)", re.DOTALL | re.MULTILINE)
_ONE_LINE_FENCE = re.compile(r"\s*+(`++)(?:json)?(?=\s*+[\[{])")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_QUOTED_KEY = re.compile(r"""["'”’]\s*+:""")


@dataclass
class Reading:
    """What could be read, and what could not."""

    documents: list[Document] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)


def read_json(text: bytes | str, *, outer_levels: int = 0) -> Any:
    """Read strict JSON. `outer_levels` are a file's own, around values that may be at the limit of nesting."""
    return _load_json(decode_text(text), outer_levels)


def read_document(text: str) -> Any:
    """Read any syntax. Several documents, as in JSON Lines, come back as a list."""
    reading = read_blocks(decode_text(text), read_block)
    if reading.problems:
        raise reading.problems[0]
    values = [document.value for document in reading.documents]
    return values[0] if len(values) == 1 else values


def read_blocks(text: str, read: Callable[[str], Reading]) -> Reading:
    """Read each Markdown code block with `read`, or the whole text if it has none."""
    if has_too_many_values(text):
        raise InputError(plain.TOO_MANY)
    whole = Reading()
    for block in _blocks(text):
        try:
            part = read(block)
        except InputError as error:
            part = Reading(problems=[error])
        whole.documents += part.documents
        whole.problems += part.problems
    if not whole.documents and not whole.problems:
        raise InputError("There is nothing to read: the input is empty.")
    return whole


def read_block(text: str) -> Reading:
    try:
        return Reading([Document(_load_json(text), lambda pointers: next(read_literals(text)).locate(pointers))])
    except InputError as error:
        if error.reason == plain.TOO_MANY:
            raise
        if not looks_like_literal(text):
            return Reading(_limited(read_yaml(text)))
    try:
        return Reading(_limited(read_literals(text)))
    except InputError as error:
        if error.reason not in (plain.TOO_MANY, plain.TOO_DEEP) and (other := _read_otherwise(text)):
            return other
        raise


def blank_before(text: str, offset: int) -> str:
    """White space to stand for the text before `offset`, so that lines and columns after it stay true."""
    return "\n" * text.count("\n", 0, offset) + " " * (offset - text.rfind("\n", 0, offset) - 1)


def _blocks(text: str) -> Iterator[str]:
    if opening := _ONE_LINE_FENCE.match(text):
        yield blank_before(text, opening.end()) + text[opening.end() :].rstrip().removesuffix(opening[1])
        return
    if text.lstrip().startswith("```"):
        # A fence that was indented as a whole, as in a list item.
        text = re.sub(r"(?m)^ ++(?=```)", "", text)
    count = 0
    for count, match in enumerate(_FENCED.finditer(text), 1):
        if count > _MAX_BLOCKS:
            raise error_at(text, match.start(), f"The input is past the limit of {_MAX_BLOCKS} code blocks.")
        yield blank_before(text, match.start(2)) + match[2]
    if not count:
        yield text


def _limited(documents: Iterable[Document]) -> list[Document]:
    first = list(islice(documents, _MAX_DOCUMENTS + 1))
    if len(first) > _MAX_DOCUMENTS:
        raise InputError(f"The input is past the limit of {_MAX_DOCUMENTS:,} documents.")
    return first


def _read_otherwise(text: str) -> Reading | None:
    """Try what is not a literal as JSON Lines with some bad lines, or as YAML in flow style."""
    if 1 < text.count("\n{") + text.startswith("{") > text.strip().count("\n") / 2 and text.lstrip()[0] != "[":
        return _read_lines(text)
    # YAML would take much broken JSON too, and guess wrong: `tru` is a string to it.
    if not _QUOTED_KEY.search(text) and ": " in text:
        try:
            return Reading(_limited(read_yaml(text)))
        except InputError:
            return None
    return None


def _read_lines(text: str) -> Reading | None:
    if text.count("\n") > _MAX_DOCUMENTS:
        return None
    reading = Reading()
    for number, line in enumerate(text.split("\n"), 1):
        try:
            reading.documents += [_on_line(document, number) for document in _limited(read_literals(line))]
        except InputError as error:
            reading.problems.append(InputError(error.reason, line=number, column=error.column))
            if len(reading.problems) > MAX_PROBLEMS:
                return None
    return reading


def _on_line(document: Document, number: int) -> Document:
    def locate(pointers: set[str]) -> dict[str, Place]:
        return {pointer: (number, column) for pointer, (_, column) in document.locate(pointers).items()}

    return Document(document.value, locate)


def _load_json(text: str, outer_levels: int = 0) -> Any:
    if has_too_many_values(text):
        raise InputError(plain.TOO_MANY)
    try:
        return load_json(
            text, max_nesting=MAX_NESTING + outer_levels, surrogates="refuse", on_repeats=_refuse_conflicts
        )
    except InputError as error:
        if not isinstance(error, JsonError) or error.fault != "syntax":
            # The reader of literals stops at the same fault, in the words that every syntax shares.
            next(read_literals(text))
        raise


def _refuse_conflicts(pairs: Pairs) -> None:
    members = dict(pairs)
    if any(members[key] != value for key, value in pairs):
        raise InputError(plain.REPEATED_KEY)


def has_too_many_values(text: str) -> bool:
    def count(within: str) -> int:
        return sum(within.count(mark) for mark in ",[{")

    if count(text) <= MAX_IMPORT_VALUES:
        return False
    structure, strings = _JSON_STRING.subn("", text, count=2 * MAX_IMPORT_VALUES)
    return strings == 2 * MAX_IMPORT_VALUES or count(structure) > MAX_IMPORT_VALUES
