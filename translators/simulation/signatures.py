"""Signatures that the simulator can recognise as its own without remembering them.

They are checksums, not secrets: they catch a signature that was altered or sent to the wrong dialect.
"""

import base64
import hashlib

_PREFIX = b"simulated"
_NONCE_BYTES = 9


def digest(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


def sign(dialect: str, reply_id: str, text: str = "") -> str:
    return base64.b64encode(_signature(dialect, digest(reply_id)[:_NONCE_BYTES], text)).decode()


def was_issued(signature: str, dialect: str, text: str = "") -> bool:
    raw = _decode(signature)
    return raw == _signature(dialect, raw[len(_PREFIX) : len(_PREFIX) + _NONCE_BYTES], text)


def is_placeholder(signature: str, placeholders: tuple[str, ...]) -> bool:
    """A provider may take fixed words in place of a signature, as they are or in Base64."""
    return any(signature == known or _decode(signature) == known.encode() for known in placeholders)


def _signature(dialect: str, nonce: bytes, text: str) -> bytes:
    return _PREFIX + nonce + digest(dialect, nonce, text)[:30]


def _decode(signature: str) -> bytes:
    # Google's SDK sends a signature back in the URL-safe alphabet.
    try:
        return base64.urlsafe_b64decode(signature + "==")
    except ValueError:
        return b""
