"""Bytes that someone saved, as text; places in text; and halves of surrogate pairs, which UTF-8 cannot hold."""

import math
import re

from translators.errors import InputError

SURROGATE = re.compile("[\ud800-\udfff]")

# In order of preference. Any bytes are Latin-1, so it stands for "none of these".
_NARROW = ("utf_8", "cp1252", "latin_1")
WIDE_ENCODINGS = ("utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be")
_ENCODINGS = [*_NARROW, *WIDE_ENCODINGS]
_ASCII_OPENING = re.compile(r"[\xa0-\xff]?[\t-~](?!\0)")


def encoding_of(data: bytes) -> str:
    # Imported here, since only files need it and it is slow to import.
    from charset_normalizer import from_bytes

    # The library's scores are made for prose, and take some short JSON for Chinese. So they rule nothing out, and of
    # the encodings that fit, the one in which the text opens as code does is preferred.
    matches = from_bytes(
        data, steps=1, chunk_size=4, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    return min(
        (encoding for match in matches for encoding in match.could_be_from_charset),
        key=lambda name: (not _ASCII_OPENING.match(data[:12].decode(name, "ignore")), _ENCODINGS.index(name)),
    )


def decode_bytes(data: bytes) -> str:
    """The text, or an `InputError` where reading it would garble it."""
    encoding = encoding_of(data)
    if encoding in ("cp1252", "latin_1"):
        valid = SURROGATE.split(data.decode(errors="surrogateescape"), maxsplit=1)[0]
        # Damaged UTF-8 passes for Windows-1252, with every accent before the damage turned into two letters.
        if not valid.isascii():
            raise error_at(valid, len(valid), "The bytes here are not valid UTF-8. Save the file again as UTF-8.")
        if encoding == "latin_1":
            reason = "The file is not in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8."
            raise error_at(valid, len(valid), reason)
    return data.decode(encoding).removeprefix("\ufeff")


def place_of(text: str, offset: int) -> tuple[int, int]:
    """The line and column, both from 1."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def error_at(text: str, offset: int, reason: str) -> InputError:
    line, column = place_of(text, offset)
    return InputError(reason, line=line, column=column)


def well_formed(text: str) -> str:
    """Join surrogate pairs, and replace the halves that are left with U+FFFD."""
    if text.isascii() or not SURROGATE.search(text):
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def has_lone_surrogate(text: str) -> bool:
    repaired = well_formed(text)
    return repaired is not text and repaired.count("\ufffd") > text.count("\ufffd")
