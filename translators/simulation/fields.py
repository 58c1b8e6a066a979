"""A cursor over a request body that knows its path, and refuses a wrong shape in a provider's words."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from translators.simulation.prompt import ProviderError
from translators.values import JsonObject

Path = tuple[str | int, ...]
T = TypeVar("T")


def bracketed(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower()


@dataclass(frozen=True)
class Wording:
    """Templates over `path`, `parent`, `key`, `value` and `expected`."""

    missing: str
    unknown: str
    wrong_type: str
    wrong_value: str
    mismatch: str
    spell_path: Callable[[Path], str] = bracketed
    # Protobuf JSON takes `function_declarations` as well as `functionDeclarations`.
    takes_snake_case: bool = False


@dataclass(frozen=True)
class Field:
    value: Any
    wording: Wording
    path: Path = ()

    @property
    def present(self) -> bool:
        return self.value is not None

    @property
    def place(self) -> str:
        return self.wording.spell_path(self.path)

    def error(self, message: str) -> ProviderError:
        return ProviderError(message, param=self.place or None)

    def get(self, key: str) -> "Field":
        members = self.mapping()
        value = members.get(key)
        if value is None and self.wording.takes_snake_case:
            value = members.get(snake_case(key))
        return Field(value, self.wording, (*self.path, key))

    def need(self, key: str) -> "Field":
        member = self.get(key)
        if not member.present:
            raise member._worded(self.wording.missing)
        return member

    def only(self, *keys: str) -> "Field":
        known = {*keys, *map(snake_case, keys)} if self.wording.takes_snake_case else set(keys)
        return self.without(*(key for key in self.mapping() if key not in known))

    def without(self, *keys: str) -> "Field":
        for key in keys:
            if key in self.mapping():
                raise self.get(key)._worded(self.wording.unknown)
        return self

    def mapping(self) -> JsonObject:
        return self._typed(dict, "an object") or {}

    def items(self) -> list["Field"]:
        values = self._typed(list, "an array") or []
        return [Field(value, self.wording, (*self.path, index)) for index, value in enumerate(values)]

    def text(self) -> str:
        return self._typed(str, "a string") or ""

    def flag(self, default: bool = False) -> bool:
        value = self._typed(bool, "a boolean")
        return default if value is None else value

    def count(self) -> int | None:
        value = self._typed(int, "an integer")
        if value is not None and value < 1:
            raise self._worded(self.wording.wrong_value, "integers from 1")
        return value

    def one_of(self, *allowed: str) -> str:
        """Return the value, or the first allowed one if the field is absent."""
        if self.present and self.text() not in allowed:
            raise self._worded(self.wording.wrong_value, ", ".join(map(repr, allowed)))
        return self.text() or allowed[0]

    def matching(self, pattern: str) -> str:
        if not re.fullmatch(pattern, self.text()):
            raise self._worded(self.wording.mismatch, pattern)
        return self.text()

    def prose(self) -> str:
        """Return the text of content that is either a string or a list of parts."""
        if isinstance(self.value, str):
            return self.value
        return "".join(part.get("text").text() for part in self.items())

    def _typed(self, kind: type[T], expected: str) -> T | None:
        if self.value is None or type(self.value) is kind:
            return self.value
        raise self._worded(self.wording.wrong_type, expected)

    def _worded(self, template: str, expected: str = "") -> ProviderError:
        return self.error(
            template.format(
                path=self.place,
                parent=self.wording.spell_path(self.path[:-1]),
                key=self.path[-1] if self.path else "",
                value=repr(self.value)[:140],
                expected=expected,
            )
        )
