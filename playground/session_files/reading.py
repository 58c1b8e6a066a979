"""Reads a session file whole, or refuses it with the place of its first fault."""

from typing import Any

from pydantic import ValidationError

from playground.session_files.consistency import check_consistency
from playground.session_files.faults import first_fault, parse_document
from playground.session_files.format import FORMAT, VERSION, SessionFile
from translators.errors import InputError


def read_session_file(data: bytes) -> SessionFile:
    document = parse_document(data)
    _check_version(document)
    try:
        file = SessionFile.model_validate(document)
    except ValidationError as error:
        raise first_fault(error) from None
    check_consistency(file)
    return file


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
