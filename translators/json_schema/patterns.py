"""Finds the features of a regular expression that constrained decoders refuse."""

import re

_TOKEN = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])*+\]?|\(\?<?.?|\{\d+(?:,\d*)?\}|.", re.DOTALL)
# Each matches a whole token. Anthropic gives no figure for a large repeat; three digits is our guess.
FEATURES = {
    "lookaround": re.compile(r"\(\?<?[=!]"),
    "backreferences": re.compile(r"\\[1-9k]"),
    "word boundaries": re.compile(r"\\[bB]"),
    "Unicode properties": re.compile(r"(\[(\\.|[^\\])*?)?\\[pP].*", re.DOTALL),
    "named groups": re.compile(r"\(\?<[^=!]"),
    "inline flags": re.compile(r"\(\?[imsxuU-]"),
    "anchors": re.compile(r"[$^]"),
    "large repeats": re.compile(r"\{(\d+,)?\d{3,},?\}"),
}


def first_feature(pattern: str, names: tuple[str, ...]) -> str | None:
    tokens = set(_TOKEN.findall(pattern))
    return next((name for name in names if any(map(FEATURES[name].fullmatch, tokens))), None)


def is_anchored(pattern: str) -> bool:
    """Whether each alternative is tied to both ends of the string."""
    alternatives: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(pattern):
        depth += token.startswith("(") - (token == ")")
        if token == "|" and depth == 0:
            alternatives.append([])
        else:
            alternatives[-1].append(token)
    return all(tokens[:1] == ["^"] and tokens[-1:] == ["$"] for tokens in alternatives)
