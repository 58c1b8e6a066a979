"""Stand-ins for tool names and call ids that a target would refuse. The same input always gives the same alias."""

import hashlib
import re
import string
from collections.abc import Container, Iterable
from itertools import count

from translators.profiles import Profile, resolve_profile
from translators.target import Target
from translators.tool import Tool

_ALPHANUMERICS = string.ascii_letters + string.digits
_SUFFIX_LENGTH = 8
# Nine letters or digits is the one form of id that every provider takes.
_CALL_ID_LENGTH = 9


def tool_aliases(tools: Iterable[Tool], target: Target) -> dict[str, str]:
    """Map every authored name to the name that is sent. A legal name is never changed."""
    names = dict.fromkeys(tool.name for tool in tools)
    if target.as_authored:
        return {name: name for name in names}
    profile = resolve_profile(target)
    aliases = {name: name for name in names if profile.takes_tool_name(name)}
    taken = set(aliases)
    # Sorted, so that reordering the tools changes no alias.
    for name in sorted(names.keys() - taken):
        aliases[name] = name_alias(name, profile, taken)
        taken.add(aliases[name])
    return {name: aliases[name] for name in names}


def name_alias(name: str, profile: Profile, taken: Container[str]) -> str:
    legal = re.sub(f"[^{profile.tool_name_characters}]", "_", name)
    if not re.match(f"[{profile.tool_name_start}]", legal):
        legal = f"_{legal}"
    if len(legal) <= profile.tool_name_length and legal not in taken and legal.strip("_"):
        return legal
    stem = legal[: profile.tool_name_length - _SUFFIX_LENGTH - 1]
    candidates = (f"{stem}_{_digest(name, attempt).hex()[:_SUFFIX_LENGTH]}" for attempt in count())
    return next(candidate for candidate in candidates if candidate not in taken)


def call_id_alias(call_id: str, taken: Container[str]) -> str:
    candidates = (
        "".join(_ALPHANUMERICS[byte % len(_ALPHANUMERICS)] for byte in _digest(call_id, attempt)[:_CALL_ID_LENGTH])
        for attempt in count()
    )
    return next(candidate for candidate in candidates if candidate not in taken)


def _digest(text: str, attempt: int) -> bytes:
    return hashlib.sha256(f"{attempt}:{text}".encode(errors="surrogatepass")).digest()
