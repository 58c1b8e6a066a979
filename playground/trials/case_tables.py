"""Tables of cases as spreadsheets save them: finding the header, reading rows, and cells that never run as formulas."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES

COLUMNS = ("name", "message", "tool", "arguments", "id")
DELIMITERS = ",;\t|"

_OPENING_LINES = 50
_OPENING_LINE_LENGTH = 20_000
_TITLE_LINES = 3
# As in Excel.
_MAX_COLUMNS = 16_384
_LINE = re.compile(r".+\n?|\n")
# A table of one column has no delimiter, and its commas are text.
_NO_DELIMITER = "\x1f"
# Spreadsheets show a cell as text if it opens with an apostrophe. One that was there already is doubled.
_FORMULA = re.compile(r"['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]")

# The module's own limit is 128 KB, and can only be set for the whole process.
csv.field_size_limit(MAX_IMPORT_BYTES)


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    # In lower case.
    names: list[str]


def lines_of(text: str) -> Iterator[str]:
    """Lazily, so that too many cases are refused at once. Unlike `splitlines`, it breaks only at a line feed."""
    return (line[0] for line in _LINE.finditer(text))


def opening_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The first lines that hold anything, each split by itself so that a stray quote in a title does no harm."""
    filled = ((number, line) for number, line in enumerate(lines_of(text), 1) if line.strip(f"{DELIMITERS} \n"))
    for number, line in islice(filled, _OPENING_LINES):
        cells = next(csv.reader([line[:_OPENING_LINE_LENGTH]], delimiter=delimiter, skipinitialspace=True))
        yield number, [cell.strip() for cell in cells]


def find_header(text: str, *, is_table: bool) -> Header | None:
    """The line that names the most columns, `message` among them. `is_table` rules out that it is prose."""
    headers = [
        Header(number, delimiter if len(cells) > 1 else _NO_DELIMITER, names)
        for delimiter in DELIMITERS
        for position, (number, cells) in enumerate(opening_rows(text, delimiter))
        if "message" in (names := [column_name(cell) for cell in cells])
        and (is_table or _known(names) > 1 or (position == 0 and all(len(name.split()) <= 1 for name in names)))
    ]
    return max(headers, key=lambda header: (_known(header.names), -header.line), default=None)


def column_name(cell: str) -> str:
    return cell.strip().removeprefix("\ufeff").strip('"').casefold()


def _known(names: list[str]) -> int:
    return len(set(COLUMNS).intersection(names))


def read_rows(text: str, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header, by column, with the line that it starts on. A short row lacks its last columns."""
    if repeated := [name for name in COLUMNS if header.names.count(name) > 1]:
        raise InputError(f"Two columns are named `{repeated[0]}`. Rename or remove one.", line=header.line)
    lines = islice(lines_of(text), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    start = header.line + 1
    try:
        for row in reader:
            if len(row) > _MAX_COLUMNS:
                raise InputError(f"This row has more than {_MAX_COLUMNS:,} cells.", line=start)
            cells = [_unguarded(cell.strip()) for cell in row] if any(row) else []
            if any(cells) and list(map(column_name, cells)) != header.names:
                yield start, _by_column(cells, header, start)
            start = header.line + reader.line_num + 1
    except csv.Error as error:
        reason = 'A quoted cell does not end properly. Close it with ", and write each " inside it as "".'
        raise InputError(reason, line=start) from error


def _by_column(cells: list[str], header: Header, line: int) -> dict[str, str]:
    width = max(place for place, name in enumerate(header.names, 1) if name)
    if any(cells[width:]):
        reason = f"This row has more cells than the header's {width}. If a cell holds {header.delimiter!r}, quote it."
        raise InputError(reason, line=line)
    named = zip(header.names, cells, strict=False)
    return {name or f"column {place}": cell for place, (name, cell) in enumerate(named, 1) if name or cell}


def has_more_than_a_title(text: str, header: Header) -> bool:
    """Whether what stands above the header could be cases."""
    above = [cells for number, cells in opening_rows(text, header.delimiter) if number < header.line]
    return len(above) > _TITLE_LINES or any(sum(map(bool, cells)) > 1 for cells in above)


def write_rows(rows: Iterable[Sequence[str]]) -> str:
    """With a byte-order mark, without which Excel misreads accents."""
    output = io.StringIO()
    # Every cell is quoted, so that a spreadsheet that splits at semicolons finds no formula inside one.
    csv.writer(output, quoting=csv.QUOTE_ALL).writerows(map(_guarded, row) for row in rows)
    return "\ufeff" + output.getvalue()


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
