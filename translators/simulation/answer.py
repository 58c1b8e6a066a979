"""What the simulator has decided to say, before a dialect spells it."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from translators.values import JsonObject

CHARACTERS_PER_TOKEN = 4
FAILURE_MESSAGE = "Simulated failure: the server had an error while it was writing the reply."

Ending = Literal["end", "calls", "length", "error"]


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class Thought:
    text: str


@dataclass(frozen=True)
class Call:
    # Letters and digits; each dialect adds its own prefix.
    id: str
    name: str
    arguments: JsonObject
    # The arguments as JSON: only a prefix of it if the call was cut off.
    text: str

    @property
    def finished(self) -> bool:
        return self.text == compact_json(self.arguments)


Block = Prose | Thought | Call


@dataclass(frozen=True)
class Answer:
    id: str
    model: str
    blocks: tuple[Block, ...]
    ending: Ending
    input_tokens: int
    wants_usage: bool = True
    legacy_call: bool = False
    reuses_index: bool = False

    @property
    def calls(self) -> list[Call]:
        return [block for block in self.blocks if isinstance(block, Call)]

    @property
    def output_tokens(self) -> int:
        return sum(count_tokens(block.text) for block in self.blocks)

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def reasoning_tokens(self) -> int:
        return count_tokens(self.text_of(Thought))

    def text_of(self, kind: type[Block]) -> str:
        return "".join(block.text for block in self.blocks if isinstance(block, kind))

    def breaks_in(self, block: Block) -> bool:
        """Whether the stream fails inside this block, which then gets no closing event."""
        return self.ending == "error" and block is self.blocks[-1]

    def cut_midway(self, ending: Ending) -> "Answer":
        *kept, last = self.blocks
        return replace(self, blocks=(*kept, replace(last, text=last.text[: len(last.text) * 2 // 3])), ending=ending)

    def within(self, max_tokens: int | None) -> "Answer":
        if max_tokens is None or self.output_tokens <= max_tokens:
            return self
        kept = []
        for block in self.blocks:
            if max_tokens > 0:
                kept.append(replace(block, text=block.text[: max_tokens * CHARACTERS_PER_TOKEN]))
            max_tokens -= count_tokens(block.text)
        return replace(self, blocks=tuple(kept), ending="length")


def count_tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
