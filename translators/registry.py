"""The one list of dialects. An id names its folder in `dialects`, with `_` for `-`."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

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


def _folder(dialect_id: str) -> str:
    return f"translators.dialects.{dialect_id.replace('-', '_')}"


DIALECTS: Mapping[str, Dialect] = {each: import_module(f"{_folder(each)}.spec").DIALECT for each in _IDS}
DEFAULT_DIALECT = _IDS[0]


def dialect_named(name: str) -> Dialect:
    if name not in DIALECTS:
        raise InputError(f"There is no dialect {name!r}. Choose one of: {', '.join(DIALECTS)}.")
    return DIALECTS[name]


def simulation_of(dialect: Dialect) -> "Simulation":
    """Like the SDK snippet, it is loaded when it is asked for, since most programs need neither."""
    simulation: Simulation = import_module(f"{_folder(dialect.id)}.simulate").SIMULATION
    return simulation


def sdk_writer_of(dialect: Dialect) -> "ProgramWriter | None":
    """None for a dialect that has no official SDK."""
    module = f"{_folder(dialect.id)}.sdk"
    return import_module(module).write_program if find_spec(module) else None
