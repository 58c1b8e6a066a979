"""Typed values as JSON, and a model field that holds one."""

from collections.abc import Callable, Hashable
from hashlib import sha256
from threading import Lock
from typing import Any, Generic, TypeVar

from django.db import models
from pydantic import TypeAdapter

from playground.base.database import pause_after
from translators.cache import SizedCache
from translators.limits import MEGABYTE

T = TypeVar("T")

_LARGE_CHARACTERS = 50_000
# Large values that were parsed lately, sized by their JSON. Every repaint of a page reads the same ones again.
parsed_values: SizedCache[Any] = SizedCache(40 * MEGABYTE)
_parsing = Lock()


class JsonCodec(Generic[T]):
    def __init__(self, kind: Any) -> None:
        self._adapter: TypeAdapter[T] = TypeAdapter(kind)

    def dump(self, value: T) -> bytes:
        data = self._adapter.dump_json(value)
        pause_after(len(data))
        return data

    def load(self, data: str | bytes) -> T:
        value = self._adapter.validate_json(data)
        pause_after(len(data))
        return value

    def load_once(self, key: Hashable, read: Callable[[], str | bytes]) -> T:
        """The value is shared with all who give this key. A page and its socket ask at the same moment."""
        value: T | None = parsed_values.get(key)
        if value is None:
            data = read()
            with _parsing:
                if (value := parsed_values.get(key)) is None:
                    value = self.load(data)
                    parsed_values.put(key, value, len(data))
        return value


class ValueField(models.Field, Generic[T]):
    """Stores a value as JSON text. PostgreSQL's JSON type would reorder a schema's keys and refuse a NUL.

    With `own_copy`, a large value is parsed once, and each reader gets the copy that this function makes.
    """

    def __init__(self, value_type: Any = Any, *, own_copy: Callable[[T], T] | None = None, **options: Any) -> None:
        # Left out of migrations, so that they never import a class that may move.
        self._codec: JsonCodec[T] = JsonCodec(value_type)
        self._own_copy = own_copy
        super().__init__(**options)

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, text: str | None, *_: object) -> Any:
        if text is None or self._own_copy is None or len(text) < _LARGE_CHARACTERS:
            return self.to_python(text)
        return self._own_copy(self._codec.load_once((self.name, sha256(text.encode()).digest()), lambda: text))

    def to_python(self, value: Any) -> Any:
        return self._codec.load(value) if isinstance(value, str) else value

    def get_prep_value(self, value: T | None) -> str | None:
        return None if value is None else self._codec.dump(value).decode()

    def value_to_string(self, instance: models.Model) -> Any:
        return self.get_prep_value(self.value_from_object(instance))
