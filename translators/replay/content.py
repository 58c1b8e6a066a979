"""What counts of a request when it is matched: its route, and its JSON in one spelling."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from translators.captures.identity import request_object
from translators.errors import InputError
from translators.json_text import JsonError, load_json, reload_json
from translators.pointers import join_pointer, split_pointer
from translators.redaction import REMOVED
from translators.registry import DIALECTS
from translators.specification import Dialect

ANY_STEP = "*"
# Stands before the items of a list, which are parts of their own.
_LIST = "["
# An export masks a credential with as many asterisks as it had characters.
_MASK = re.compile(r"\*\*\*\*+")
_LONGEST_PATH = 4_000

# A pointer, and the JSON there.
Part = tuple[str, str]


class Content(NamedTuple):
    """Equal for requests that match. Each message and tool is one part, so that histories can share them."""

    route: str
    # A body that is no JSON object is one part, at the root.
    parts: tuple[Part, ...]

    def document(self) -> Any:
        members: dict[str, Any] = {}
        for part in self.parts:
            match split_pointer(part[0]):
                case []:
                    return value_of(part)
                case [name]:
                    members[name] = value_of(part)
                case [name, _]:
                    members[name].append(value_of(part))
        return members


def value_of(part: Part) -> Any:
    pointer, text = part
    if not pointer:
        return text
    return [] if text == _LIST else reload_json(text)


def dialect_at(url: str) -> Dialect | None:
    """The dialect whose route the address ends in."""
    return next((each for each in DIALECTS.values() if each.route.recognises(_path_of(url))), None)


def route_of(url: str) -> tuple[str, str | None]:
    """The path after the base URL, and apart from it the model, if the path names one."""
    path = _path_of(url)
    for route in (dialect.route for dialect in DIALECTS.values()):
        if found := route.find(path):
            written = route.streamed_path if found.stream else route.path
            return written.partition("?")[0], None if found.quoted_model is None else found.model
    for route in (dialect.route for dialect in DIALECTS.values()):
        if route.relatives and (relative := re.search(f"({route.relatives})$", path, re.IGNORECASE)):
            return relative[0], None
    # Where the base URL ends is not known.
    return "/" + path.rpartition("/")[2], None


def _path_of(url: str) -> str:
    return re.split("[?#]", url, maxsplit=1)[0].rstrip("/")[-_LONGEST_PATH:]


def read_ignored(pointers: Sequence[str]) -> list[list[str]]:
    for pointer in pointers:
        if not pointer.startswith("/"):
            reason = f"{pointer[:80]!r} is not a JSON pointer. One starts with a slash, as /messages/*/content does."
            raise InputError(reason)
    return list(map(split_pointer, pointers))


def content_of(url: str, body: bytes, ignored: list[list[str]]) -> Content:
    route, model = route_of(url)
    try:
        document = request_object(body) or load_json(body, non_finite=float)
    except JsonError:
        return Content(route, (("", _unmasked(body.decode(errors="surrogateescape"))),))
    if not isinstance(document, dict):
        return Content(route, (("", spell(_kept(document, ignored))),))
    # A model in the path is matched, reported and ignored like one in the body.
    members = _kept(document if model is None else document | {"model": model}, ignored)
    parts: list[Part] = []
    for name in sorted(members):
        pointer, value = join_pointer("", name), members[name]
        if isinstance(value, list):
            parts += [(pointer, _LIST), *((f"{pointer}/{index}", spell(item)) for index, item in enumerate(value))]
        else:
            parts.append((pointer, spell(value)))
    return Content(route, tuple(parts))


spell = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def _unmasked(text: str) -> str:
    return _MASK.sub(REMOVED, text) if "****" in text else text


def _kept(value: Any, ignored: list[list[str]]) -> Any:
    """Without what is ignored, and with one form for each number and for a removed credential."""
    if isinstance(value, str):
        return _unmasked(value)
    if isinstance(value, dict):
        below = ((name, _below(ignored, _unmasked(name))) for name in value)
        return {_unmasked(name): _kept(value[name], rest) for name, rest in below if [] not in rest}
    if isinstance(value, list):
        rests = [_below(ignored, str(index)) for index in range(len(value))]
        while rests and [] in rests[-1]:
            rests.pop()
        # An ignored item leaves a gap, so that pointers to the later ones stay true.
        return [None if [] in rest else _kept(item, rest) for item, rest in zip(value, rests, strict=False)]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _below(ignored: list[list[str]], step: str) -> list[list[str]]:
    return ignored and [steps[1:] for steps in ignored if steps[0] in (step, ANY_STEP)]
