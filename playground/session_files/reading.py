"""Reads a session file whole, or refuses it with the place of its first fault."""

from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from playground.session_files.consistency import check_consistency
from playground.session_files.format import FORMAT, VERSION, SessionFile
from translators.errors import InputError
from translators.limits import MAX_NESTING, nests_too_deep
from translators.pointers import join_pointer
from translators.reading.documents import read_json
from translators.reading.plain import TOO_DEEP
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


def read_session_file(data: bytes) -> SessionFile:
    document = _parse(decode_text(data))
    _check_version(document)
    try:
        file = SessionFile.model_validate(document)
    except ValidationError as error:
        raise _first_fault(error) from None
    check_consistency(file)
    return file


def _parse(text: str) -> Any:
    if not text.strip():
        raise InputError("The file is empty.")
    try:
        return read_json(text)
    except InputError as error:
        if error.reason != TOO_DEEP:
            raise
        too_deep = error
    # A schema at the limit of nesting is past it once the file's own levels are around it.
    try:
        document = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise (too_deep if "recursion" in str(error) else InputError(f"This is not valid JSON: {error}.")) from None
    if nests_too_deep(document, MAX_NESTING + _OWN_NESTING):
        raise too_deep
    return document


def _check_version(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f'This is not a session file: it lacks "format": "{FORMAT}". '
            "Tool definitions go through Import in a session, and captured traffic through Inspect."
        )
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"The version should be a whole number, such as {VERSION}.", pointer="/version")
    if version > VERSION:
        reason = f"This file is of version {version}, and this Toolwire reads up to version {VERSION}. Upgrade it."
        raise InputError(reason, pointer="/version")


def _first_fault(error: ValidationError) -> InputError:
    fault, *others = error.errors(include_url=False, include_input=False)
    reason = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))[:300]
    more = f" The file has {len(others):,} more {'fault' if len(others) == 1 else 'faults'}." if others else ""
    return InputError(f"{reason}.{more}", pointer=_pointer_to(fault["loc"]))


def _pointer_to(steps: tuple[int | str, ...]) -> str:
    pointer = ""
    for index, step in enumerate(steps):
        # Pydantic names a part's type as if it were a level.
        if index < 2 or steps[index - 2] != "parts":
            pointer = join_pointer(pointer, str(step)[:_MAX_POINTER_STEP])
    return pointer
