"""What a grammar reads from, and what it gives back."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from translators.json_text import JsonError, load_json
from translators.leaks.cursor import Cursor, NoCallError, Reading
from translators.leaks.preview import Preview
from translators.leaks.results import LeakedCall
from translators.leaks.typing_by_schema import Expected
from translators.tool import Tool

Calls = Reading[list[LeakedCall]]


class Source(Cursor):
    def __init__(self, tools: Mapping[str, Tool]) -> None:
        super().__init__()
        self.tools = tools
        # The text ended early, so its end closes nothing.
        self.is_cut = False
        self.preview = Preview()

    def typed(self, tool: str, key: str, text: str) -> Any:
        return self.expected(tool).member(key).convert(text)

    def expected(self, tool: str, *, keeps_literals: bool = False) -> Expected:
        schema = self.tools[tool].parameters if tool in self.tools else {}
        return Expected([schema], schema, keeps_literals)

    def declared_only(self, calls: list[LeakedCall]) -> list[LeakedCall]:
        """For markup that is too weak a sign by itself, where the tools are known."""
        if self.tools and any(call.name not in self.tools for call in calls):
            raise NoCallError("it names no declared tool")
        return calls

    def call_with_json(self, name: str, family: str = "") -> Calls:
        """Read the JSON object that holds the arguments."""
        yield from self.space()
        yield from self.expect("{")
        self.preview.begin(name, family)
        self.preview.write("{")
        text = "{" + (yield from self.bracketed(1, self.preview.write))
        load_call_json(text)
        return one_call(name, text, family)


Grammar = Callable[[Source], Calls]


def one_call(name: str, arguments: Any, family: str = "") -> list[LeakedCall]:
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return [LeakedCall(family, name, text)]


def load_call_json(text: str) -> Any:
    try:
        # NaN still makes a call, whose arguments are then reported as broken.
        return load_json(text, non_finite=float)
    except JsonError as error:
        if error.fault != "syntax":
            raise NoCallError("its JSON nests too deep or has too long a number") from error
        raise NoCallError(f"its JSON does not parse at {error.place} ({error.cause})") from error
