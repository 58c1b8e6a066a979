"""One prompt with its expectation. A session's tools, system prompt and lanes are shared by all its cases."""

from pydantic import Field

from playground.base.ids import new_short_id
from playground.sessions.expectation import Expectation
from translators.conversation import Message
from translators.values import Value

MAX_CASES = 1_000
ID_PATTERN = r"^[a-z0-9]{1,16}$"


class Case(Value):
    # Survives edits, so that two runs can be compared case by case.
    id: str = Field(default_factory=new_short_id, pattern=ID_PATTERN)
    name: str = ""
    messages: tuple[Message, ...]
    # With none, any sound call passes.
    expectation: Expectation | None = None
