"""The parameters of the inspector's addresses. People edit and share them, so each is checked."""

from collections.abc import Collection

from django.http import HttpRequest

from playground.base.refusal import Refusal

_MAX_DIGITS = 12
MAX_SEARCH_CHARACTERS = 200


def read_number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    digits = text.removeprefix("-")
    if text and not (digits.isascii() and digits.isdigit() and len(digits) <= _MAX_DIGITS):
        raise Refusal(f"“{name}” in this address must be a whole number, not “{text[:40]}”.")
    return int(text) if text else None


def read_choice(request: HttpRequest, name: str, choices: Collection[str]) -> str:
    """The first choice is the default."""
    text = request.GET.get(name) or next(iter(choices))
    if text not in choices:
        raise Refusal(f"“{name}” in this address must be one of: {', '.join(filter(None, choices))}.")
    return text


def read_search(request: HttpRequest) -> str:
    return request.GET.get("q", "")[:MAX_SEARCH_CHARACTERS]
