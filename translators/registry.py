"""The one list of dialects. An id names its folder in `dialects`, with `_` for `-`."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from translators.errors import InputError
from translators.specification import Dialect

if TYPE_CHECKING:
    from translators.simulation.wire import Simulation
    from translators.snippets.sdk import ProgramWriter

# In the order that users see. The first is the default.
_IDS = (
    "openai-chat",
    "openai-responses",
    "anthropic",
    "gemini",
    "gemini-interactions",
    "bedrock-converse",
    "ollama",
    "cohere",
)


def _load(dialect_id: str, module: str, name: str) -> Any:
    return getattr(import_module(f"translators.dialects.{dialect_id.replace('-', '_')}.{module}"), name)


DIALECTS: Mapping[str, Dialect] = {dialect_id: _load(dialect_id, "spec", "DIALECT") for dialect_id in _IDS}
DEFAULT_DIALECT = _IDS[0]


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise InputError(f"There is no dialect {name!r}. Choose one of: {', '.join(DIALECTS)}.")
    return DIALECTS[name]


# These two are loaded when they are asked for, since most programs need neither.


def simulation_of(dialect: Dialect) -> "Simulation":
    return cast("Simulation", _load(dialect.id, "simulate", "SIMULATION"))


def sdk_writer_of(dialect: Dialect) -> "ProgramWriter":
    return cast("ProgramWriter", _load(dialect.id, "sdk", "write_program"))
