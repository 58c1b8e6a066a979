"""Parses a session file's JSON within the limits, and says where a fault is in plain words."""

from typing import Any

from pydantic import ValidationError

from playground.session_files.format import INLINE, SHARED
from translators.errors import InputError
from translators.json_text import JsonError
from translators.pointers import join_pointer
from translators.reading.documents import read_json
from translators.reading.text import decode_text

# The levels that the file puts around a schema or a call's arguments.
_OWN_NESTING = 12
_MAX_POINTER_STEP = 60
_PLAINER = {
    "missing": "This field is missing",
    "extra_forbidden": "A session file has no such field",
    "unexpected_keyword_argument": "A session file has no such field",
    "model_type": "Input should be an object",
    "dataclass_type": "Input should be an object",
}


def parse_document(data: bytes) -> Any:
    try:
        return read_json(data, outer_levels=_OWN_NESTING)
    except JsonError:
        if decode_text(data).strip():
            raise
        raise InputError("The file is empty.") from None


def first_fault(error: ValidationError, place: str = "") -> InputError:
    fault, *others = error.errors(include_url=False, include_input=False)
    reason = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))[:300]
    more = f" The file has {len(others):,} more {'fault' if len(others) == 1 else 'faults'}." if others else ""
    return InputError(f"{reason}.{more}", pointer=place + _pointer_to(fault["loc"]))


def _pointer_to(steps: tuple[int | str, ...]) -> str:
    pointer = ""
    for index, step in enumerate(steps):
        # Pydantic names a part's type and a value's form as if they were levels.
        if step not in (INLINE, SHARED) and (index < 2 or steps[index - 2] != "parts"):
            pointer = join_pointer(pointer, str(step)[:_MAX_POINTER_STEP])
    return pointer
