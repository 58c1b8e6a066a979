"""Between what a person types and a result's content. An object or an array is JSON; anything else is text."""

from typing import Any

from translators.errors import InputError
from translators.reading.documents import read_json


def as_typed(text: str) -> str:
    """The text as a textarea gives it back."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def looks_like_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def read_content(text: str) -> Any:
    return read_json(text) if looks_like_json(text) and not json_problem(text) else text


def json_problem(text: str) -> str:
    try:
        read_json(text)
    except InputError as error:
        return str(error)[:1].upper() + str(error)[1:]
    return ""


def content_note(text: str) -> str:
    """Says so when what was probably meant as JSON will go as text."""
    problem = json_problem(text) if looks_like_json(text) else ""
    return problem and f"This is sent as text. {problem}"
