"""Short random ids, safe in a URL and as part of an element's id."""

from django.utils.crypto import get_random_string

_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"


def new_id(length: int = 12) -> str:
    return get_random_string(length, _ALPHABET)


def new_short_id() -> str:
    """For what need only be unique inside one session."""
    return new_id(6)
