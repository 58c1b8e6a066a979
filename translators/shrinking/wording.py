"""An error's words with all taken out that changes as the request shrinks, so that two errors can be compared."""

import re
from collections.abc import Set

_MAX_CHARACTERS = 200_000
# How much of a violation counts where a gateway cut the message off.
_CUT_CHARACTERS = 200
_MAX_QUOTED_DEPTH = 12
_BETWEEN_VIOLATIONS = re.compile(r"\n|; ")
_COUNT_OF_VIOLATIONS = re.compile(r"\b\d+ (?:validation )?(?:error|issue|violation)s?\b(?: detected| found)?:?")
_TRACE = re.compile(r"\b(?:request|trace|correlation|activity|ray|operation)[ _-]?id\W{1,4}[\w-]+", re.IGNORECASE)
# A piece of the request, quoted back. An object that has a message is an upstream's error, and its words count.
_QUOTED_OBJECT = re.compile(r"""\{(?![^{}]*["'](?:message|msg|error|detail)["']:)[^{}]*\}""")
_QUOTED_INPUT = re.compile(r"input_value=.{0,200}?, input_type")
# A step into a property, in any provider's notation.
_PROPERTY_STEP = re.compile(
    r"\.properties\[[^\]]{0,200}\](?:\.value)?|[./]properties[./][\w$~-]+|'properties', '[^']{0,200}',? ?"
)
_WORD = re.compile(r"\w[\w-]*")
_DIGITS = re.compile(r"\d+")
_SHORTEST_ID = 6
_RUN_OF_BLANKS = re.compile(r"""-?#(?:[\s,.:'"`-]{0,4}#)*""")


def violations_in(message: str, names: Set[str]) -> tuple[str, ...]:
    """One entry for each thing that a message objects to. `names` are the request's tool names and call ids."""
    text = message[:_MAX_CHARACTERS].replace('\\"', '"').replace("\\n", "\n")
    is_cut = text.endswith("…") or len(message) > _MAX_CHARACTERS
    text = _QUOTED_INPUT.sub("", _TRACE.sub("#", _COUNT_OF_VIOLATIONS.sub("", text)))
    for _ in range(_MAX_QUOTED_DEPTH):
        text = _QUOTED_OBJECT.sub("#", text)
    violations = [found for line in _BETWEEN_VIOLATIONS.split(text) if (found := blank_out(line, names))]
    if is_cut:
        violations = violations[:-1] or [line[:_CUT_CHARACTERS] for line in violations]
    return tuple(dict.fromkeys(violations))


def blank_out(text: str, names: Set[str]) -> str:
    def blank(word: re.Match[str]) -> str:
        is_id = len(word[0]) >= _SHORTEST_ID and _DIGITS.search(word[0])
        return "#" if is_id or word[0] in names else _DIGITS.sub("#", word[0])

    return " ".join(_RUN_OF_BLANKS.sub("#", _WORD.sub(blank, _PROPERTY_STEP.sub("", text))).split()).strip("*. ")


def are_among(violations: tuple[str, ...], known: tuple[str, ...]) -> bool:
    """Whether each violation is a known one. Fewer are listed as the request shrinks, behind the same opening."""
    if not violations or not known:
        return violations == known
    first, listed = violations[0], set(known)
    is_first_known = any(first.endswith(each) and known[0].startswith(first.removesuffix(each)) for each in known)
    return is_first_known and listed.issuperset(violations[1:])
