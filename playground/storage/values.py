"""Attributes of a row whose values are stored as pieces. A value is read on first use, so use it in a thread."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, Self, TypeVar, overload

from django.db import models

from playground.base.fields import JsonCodec
from playground.storage.pieces import MAX_INLINE_BYTES, Holder, is_inline, read_bytes, store_bytes

T = TypeVar("T")


class _Loaded(NamedTuple):
    value: Any
    # What the column held when the value was read or stored. None until a new value is stored.
    reference: bytes | None


class Stored(Generic[T]):
    """`name = Stored(kind)` keeps its reference in the column `stored_name`, where null stands for the default."""

    def __init__(self, kind: Any, default: Callable[[], T], *, inline_up_to: int = MAX_INLINE_BYTES) -> None:
        self._codec: JsonCodec[T] | None = None if kind is bytes else JsonCodec(kind)
        self._default, self._inline_up_to = default, inline_up_to

    def __set_name__(self, owner: type["StoringModel"], name: str) -> None:
        self.name, self.column, self._slot = name, f"stored_{name}", f"_loaded_{name}"
        owner.stored_values = {**owner.stored_values, name: self}

    @overload
    def __get__(self, row: None, owner: type) -> Self: ...
    @overload
    def __get__(self, row: "StoringModel", owner: type) -> T: ...
    def __get__(self, row: "StoringModel | None", owner: type) -> Any:
        if row is None:
            return self
        loaded: _Loaded | None = row.__dict__.get(self._slot)
        if loaded and loaded.reference is None:
            return loaded.value
        if (reference := self.reference(row)) is None:
            return self._default()
        if loaded is None or loaded.reference != reference:
            loaded = row.__dict__[self._slot] = _Loaded(self._read(reference), reference)
        return loaded.value

    def __set__(self, row: "StoringModel", value: T) -> None:
        row.__dict__[self._slot] = _Loaded(value, None)

    def reference(self, row: "StoringModel") -> bytes | None:
        """Equal for equal values of one owner. None for the default, and for a value that is not stored yet."""
        loaded, reference = row.__dict__.get(self._slot), getattr(row, self.column)
        return None if reference is None or (loaded and loaded.reference is None) else bytes(reference)

    def as_bytes(self, row: "StoringModel") -> bytes:
        """The bytes themselves, or a value's JSON, without parsing it."""
        reference = self.reference(row)
        return read_bytes(reference) if reference else self._dump(getattr(row, self.name))

    def store(self, row: "StoringModel", holder: Callable[[], Holder]) -> None:
        loaded: _Loaded | None = row.__dict__.get(self._slot)
        if loaded and loaded.reference is None:
            reference = store_bytes(self._dump(loaded.value), holder(), self._inline_up_to)
            setattr(row, self.column, reference)
            row.__dict__[self._slot] = _Loaded(loaded.value, reference)

    def store_whole(self, row: "StoringModel", data: bytes, holder: Holder) -> None:
        """Store this JSON. The value that was set is only a part of it, and stays in this object as it is."""
        value, reference = getattr(row, self.name), store_bytes(data, holder, self._inline_up_to)
        setattr(row, self.column, reference)
        row.__dict__[self._slot] = _Loaded(value, reference)

    def unload(self, row: "StoringModel") -> None:
        if self.reference(row):
            row.__dict__.pop(self._slot, None)

    def _dump(self, value: Any) -> bytes:
        return bytes(value) if self._codec is None else self._codec.dump(value)

    def _read(self, reference: bytes) -> Any:
        if self._codec is None:
            return read_bytes(reference)
        if is_inline(reference):
            return self._codec.load(read_bytes(reference))
        return self._codec.load_once((self.name, reference), lambda: read_bytes(reference))


class StoringModel(models.Model):
    """Values that were read are shared between rows and threads: set a new one, and never change one in place."""

    stored_values: dict[str, Stored[Any]] = {}

    class Meta:
        abstract = True

    def save(self, *arguments: Any, **options: Any) -> None:
        self.store_values()
        super().save(*arguments, **options)

    @property
    def holder(self) -> Holder:
        raise NotImplementedError

    def with_values(self, **values: Any) -> Self:
        """Set stored values, which a model's constructor does not take."""
        for name, value in values.items():
            self.stored_values[name].__set__(self, value)
        return self

    def store_values(self, holder: Holder | None = None) -> None:
        """The slow part of saving. Do it before the transaction that saves the row."""
        for stored in self.stored_values.values():
            stored.store(self, lambda: holder or self.holder)

    def unload_values(self) -> None:
        for stored in self.stored_values.values():
            stored.unload(self)
