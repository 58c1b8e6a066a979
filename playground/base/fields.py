"""A model field for typed values."""

from typing import Any, Generic, TypeVar

from django.db import models
from pydantic import TypeAdapter

T = TypeVar("T")


class ValueField(models.Field, Generic[T]):
    """Stores a value as JSON text. PostgreSQL's JSON type would reorder a schema's keys and refuse a NUL."""

    def __init__(self, value_type: Any = Any, **options: Any) -> None:
        # Left out of migrations, so that they never import a class that may move.
        self._adapter: TypeAdapter[T] = TypeAdapter(value_type)
        super().__init__(**options)

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, text: str | None, *_: object) -> Any:
        return self.to_python(text)

    def to_python(self, value: Any) -> Any:
        return self._adapter.validate_json(value) if isinstance(value, str) else value

    def get_prep_value(self, value: T | None) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def value_to_string(self, instance: models.Model) -> Any:
        return self.get_prep_value(self.value_from_object(instance))
