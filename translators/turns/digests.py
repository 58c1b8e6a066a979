"""Short digests of what a part says, the same however an app or a dialect spells it."""

import json
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from translators.parts import Part, ToolCall
from translators.registry import DIALECTS
from translators.request_codec.wire import objects_in
from translators.untyped import as_string, fields_beside
from translators.values import JsonObject

# 48 bits: a digest is compared with a few thousand others at most.
_DIGEST_BYTES = 6
_CACHE_FIELDS = tuple({dialect.cache_mark[0] for dialect in DIALECTS.values() if dialect.cache_mark})
_SIGNINGS = [dialect.signing for dialect in DIALECTS.values()]
_SIGNATURE_FIELDS = {name for signing in _SIGNINGS for name in signing.fields}
_SEALED_TYPES = tuple(kind for signing in _SIGNINGS for kind in signing.sealed_types)

sorted_json = json.JSONEncoder(sort_keys=True, ensure_ascii=False, separators=(",", ":"), default=str).encode


def digest(*texts: str) -> str:
    data = "\0".join(texts).encode(errors="surrogatepass")
    return urlsafe_b64encode(blake2b(data, digest_size=_DIGEST_BYTES).digest()).decode()


def without_space(text: str) -> str:
    return "".join(text.split())


def without_cache_marks(fields: JsonObject) -> JsonObject:
    return fields_beside(fields, *_CACHE_FIELDS)


def canonical_json(value: Any) -> str:
    """Equal for equal JSON, whatever its key order, and whether it says 1 or 1.0."""
    return sorted_json(_with_whole_numbers(value))


def _with_whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_whole_numbers(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def canonical_arguments(call: ToolCall) -> str:
    return without_space(call.arguments_text) if call.arguments is None else canonical_json(call.arguments)


def digest_call(call: ToolCall) -> str:
    return digest(call.name, canonical_arguments(call))


def signatures_in(fields: JsonObject) -> list[str]:
    """In one alphabet, since Google's SDK sends Base64 back in the URL-safe one."""
    found = (
        as_string(value)
        for held in objects_in(fields)
        for name, value in held.items()
        if name in _SIGNATURE_FIELDS or (name == "data" and held.get("type") in _SEALED_TYPES)
    )
    return [text.replace("-", "+").replace("_", "/").rstrip("=") for text in found if text]


def item_ids(parts: Iterable[Part]) -> list[str]:
    """The names under which a provider stores these parts."""
    return [name for part in parts if (name := as_string(part.opaque.get("id")))]
