"""What the simulator understood of a request, whichever dialect carried it.

Requests are read without the `translators` parser, so that a mistake in our encoder is refused here
and not mirrored.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from translators.parts import MOVED_FILES_HEADING
from translators.values import JsonObject


class ProviderError(Exception):
    """An HTTP error, which each dialect puts into its own error body."""

    def __init__(
        self, message: str, *, status: int = 400, param: str | None = None, retry_after_s: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.param = param
        self.retry_after_s = retry_after_s


@dataclass(frozen=True)
class OfferedTool:
    name: str
    description: str
    schema: JsonObject


@dataclass
class Prompt:
    model: str
    stream: bool
    instructions: list[str] = field(default_factory=list)
    tools: list[OfferedTool] = field(default_factory=list)
    # None allows every tool; an empty list allows none.
    allowed_tools: list[str] | None = None
    must_call: bool = False
    parallel: bool = True
    max_tokens: int | None = None
    legacy_functions: bool = False
    wants_usage: bool = True
    # The latest thing that the user said.
    message: str = ""
    # Tool names by call id, for the calls that have no result yet.
    waiting: dict[str, str] = field(default_factory=dict)
    # Tool name and result text, for the results that the next reply should answer.
    results: list[tuple[str, str]] = field(default_factory=list)
    calls_so_far: int = 0

    def hear(self, text: str) -> None:
        """The files that follow a result are no new question."""
        if text.strip() and not (self.results and text.startswith(MOVED_FILES_HEADING)):
            self.message = text
            self.results.clear()

    def expect_result(self, call_id: str, name: str) -> None:
        self.waiting[call_id] = name
        self.calls_so_far += 1
        self.results.clear()

    def take_result(self, call_id: str, content: Any) -> None:
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        self.results.append((self.waiting.pop(call_id), text))

    def choose(self, mode: str, names: list[str] | None = None) -> None:
        """Apply a tool choice. The dialects share these words, apart from their case."""
        self.must_call = mode.lower() in ("required", "any", "tool")
        self.allowed_tools = [] if mode.lower() == "none" else names

    def offers(self, name: str) -> bool:
        return any(tool.name == name for tool in self.tools)
