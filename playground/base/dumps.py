"""The `jsonl` format of `dumpdata`, with exact times. Django's own cuts them to the millisecond."""

from datetime import datetime
from typing import Any

from django.core.serializers import json, jsonl

Deserializer = jsonl.Deserializer


class _ExactEncoder(json.DjangoJSONEncoder):
    def default(self, value: Any) -> Any:
        return value.isoformat() if isinstance(value, datetime) else super().default(value)


class Serializer(jsonl.Serializer):
    def serialize(self, *arguments: Any, **options: Any) -> Any:
        return super().serialize(*arguments, cls=_ExactEncoder, **options)
