"""Names and lists for messages, kept short whatever the app sent."""

from collections.abc import Sequence

from translators.reply_codec.wire_values import excerpt

_LISTED = 5


def quoted(text: str) -> str:
    return f"`{excerpt(text)}`"


def listed(words: Sequence[str]) -> str:
    shown = [*words[:_LISTED], f"{len(words) - _LISTED:,} more"] if len(words) > _LISTED else words
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))


def were(noun: str, words: Sequence[str], verb: str) -> str:
    """Such as "Messages 3 and 5 were changed." """
    return f"{noun} {words[0]} was {verb}." if len(words) == 1 else f"{noun}s {listed(words)} were {verb}."


def first_difference(before: str, after: str) -> int:
    differing = (at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    return next(differing, min(len(before), len(after)))
