"""Tells which reader a paste needs."""

import re
from contextlib import suppress

from translators.errors import InputError
from translators.json_text import JsonError, load_json
from translators.reading import plain
from translators.reading.documents import has_too_many_values
from translators.reading.literals import read_literals
from translators.reading.pastes.logs import read_log, scan_log
from translators.reading.pastes.powershell import looks_like_powershell, read_powershell
from translators.reading.pastes.scripts import looks_like_script, read_script
from translators.reading.pastes.values import Call, Found, Paste
from translators.redaction import Redaction, find_credentials

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_FENCE_OR_PROMPT = re.compile(r"^(?: *+`{3,}+[\w+-]*+ *+$|>>> )", re.MULTILINE)
_JSON_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"(?!\s*+=>)')
_KEY_FIELD = re.compile(r"authorization|(?:x-(?:goog-)?)?api[-_]?key", re.IGNORECASE)
_MAY_HOLD_VALUES = re.compile(r"\{|\w\(\w++=")


def read_paste(text: str) -> Paste:
    """Raises `InputError` past a limit, and for JSON with a syntax error, which is not to be guessed at."""
    if has_too_many_values(text):
        raise InputError(plain.TOO_MANY)
    text = _FENCE_OR_PROMPT.sub(lambda match: " " * len(match[0]), _COLOUR.sub("", text))
    if _JSON_START.match(text):
        with suppress(JsonError):
            return Paste(
                text, "JSON that wraps other values", [Found(load_json(text, surrogates="replace"), 0, end=len(text))]
            )
        next(read_literals(text))
    elif looks_like_powershell(text):
        return read_powershell(text)
    elif looks_like_script(text):
        return read_script(text)
    return read_log(text)


def learn_credentials(paste: Paste, redaction: Redaction) -> None:
    """The text around the values is not kept, but a key in it may be repeated in what is."""
    redaction.learn(find_credentials(paste.text.encode(errors="replace")))
    # A variable may have carried one, under a name that gives nothing away.
    pending = [found.value for found in paste.found] if paste.is_code else []
    while pending:
        value = pending.pop()
        if isinstance(value, Call):
            pending += [value.arguments, value.keywords]
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += [member for name, member in value.items() if name not in ("tools", "messages")]
            redaction.learn(
                word
                for name, member in value.items()
                if isinstance(member, str) and _KEY_FIELD.fullmatch(name)
                for word in member.split()[-1:]
            )


def values_in_string(string: str | bytes, offset: int) -> list[Found]:
    """Loggers and commands hold a body as a string, often behind some words. `offset` is the string's own place."""
    text = string if isinstance(string, str) else string.decode(errors="replace")
    if not _MAY_HOLD_VALUES.search(text):
        return []
    if has_too_many_values(text):
        raise InputError(plain.TOO_MANY)
    return list(scan_log(text, offset))
