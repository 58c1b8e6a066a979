"""Reads a session file whole, alone or inside its HTML file, or refuses it with the place of its first fault."""

import re
from typing import Any

from pydantic import ValidationError

from playground.session_files.consistency import check_consistency
from playground.session_files.faults import first_fault, parse_document
from playground.session_files.format import FORMAT, VERSION, SessionFile
from translators.errors import InputError
from translators.reading.text import decode_text

# In any encoding, after any byte order mark.
_OPENS_AS_HTML = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*<")
_NAMES_FORMAT = re.compile(rf'"format"\s*:\s*"{FORMAT}"|\sid="{FORMAT}"'.encode())
_SESSION_ELEMENT = re.compile(rf'<script\s[^<>]*\bid="{FORMAT}"[^<>]*>([^<]*)(</script>)?')


def read_session_file(data: bytes) -> SessionFile:
    document = parse_document(_inside_html(data) if _OPENS_AS_HTML.match(data) else data)
    _check_version(document)
    try:
        file = SessionFile.model_validate(document)
    except ValidationError as error:
        raise first_fault(error) from None
    check_consistency(file)
    return file


def looks_like_session_file(data: bytes) -> bool:
    """By its marks alone, so that a damaged one is still refused as a session file. NULs are those of UTF-16."""
    return bool(_NAMES_FORMAT.search(data.replace(b"\0", b"")))


def _inside_html(data: bytes) -> bytes:
    text = decode_text(data)
    if (element := _SESSION_ELEMENT.search(text)) is None:
        raise InputError("This HTML file holds no session. Toolwire did not export it, or it was cut short or changed.")
    if not element[2]:
        raise InputError("The session in this HTML file is cut short or was changed. Export it again.")
    # So that a fault is placed on the file's own line.
    return b"\n" * text.count("\n", 0, element.start(1)) + element[1].encode()


def _check_version(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f'This is not a session file: it lacks "format": "{FORMAT}". '
            "Drop it on the page instead, and tools, cases or captured traffic will go to their own place."
        )
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"The version should be a whole number, such as {VERSION}.", pointer="/version")
    if version > VERSION:
        reason = f"This file is of version {version}, and this Toolwire reads up to version {VERSION}. Upgrade it."
        raise InputError(reason, pointer="/version")
