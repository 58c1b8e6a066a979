"""The base of every neutral value: immutable, equal by content, and free of storage identity."""

from typing import Any

from pydantic import BaseModel, ConfigDict

JsonObject = dict[str, Any]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
