"""A reply as it is shown at one moment, built from events.

The same events give the same blocks however they were batched, so a live view, a latecomer's and a replay agree.
What is kept for showing is bounded; the stored bytes and the reply are not cut.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from translators import events
from translators.findings import Finding
from translators.parts import ToolCall

MAX_BLOCKS = 200
MAX_SHOWN_CHARACTERS = 300_000
MAX_MARKED_FRAGMENTS = 400
MAX_MARKED_CHARACTERS = 8_000
PAGE_CHARACTERS = 4_000
# A browser lays out the whole last page for each delta, and text that may break anywhere is slow to lay out.
CALL_PAGE_CHARACTERS = 1_000

BlockKind = Literal["text", "reasoning", "native", "call"]


@dataclass
class Block:
    kind: BlockKind
    part: int
    # A call's tool, or the kind of a native part.
    name: str = ""
    call_id: str = ""
    provider_id: str | None = None
    recovered_from: str | None = None
    # The first fragments of a call's arguments, each with the frame that carried it.
    fragments: list[tuple[int, str]] = field(default_factory=list)
    # The rest of the text, in pieces that a browser can lay out one at a time.
    pages: list[str] = field(default_factory=list)
    characters: int = 0
    deltas: int = 0

    @property
    def text(self) -> str:
        return "".join([*(text for _, text in self.fragments), *self.pages])

    @property
    def hidden_characters(self) -> int:
        return max(0, self.characters - MAX_SHOWN_CHARACTERS)

    def add(self, frame: int, text: str) -> None:
        shown = text[: max(0, MAX_SHOWN_CHARACTERS - self.characters)]
        self.characters += len(text)
        self.deltas += 1
        has_room = len(self.fragments) < MAX_MARKED_FRAGMENTS and self.characters <= MAX_MARKED_CHARACTERS
        if self.kind == "call" and shown and has_room:
            self.fragments.append((frame, shown))
            return
        size = CALL_PAGE_CHARACTERS if self.kind == "call" else PAGE_CHARACTERS
        while shown:
            if not self.pages or _is_full(self.pages[-1], size):
                self.pages.append("")
            page = self.pages[-1]
            line_end = shown.find("\n", max(0, size - len(page) - 1)) + 1
            taken = min(line_end or len(shown), 2 * size - len(page))
            self.pages[-1], shown = page + shown[:taken], shown[taken:]


def _is_full(page: str, size: int) -> bool:
    """A page ends at a line break if one comes soon enough, so that prose shows no seam."""
    return len(page) >= 2 * size or (len(page) >= size and page.endswith("\n"))


@dataclass
class Progress:
    blocks: dict[int, Block] = field(default_factory=dict)
    # The calls that have ended, by id.
    calls: dict[str, ToolCall] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def apply(self, batch: Iterable[events.Event]) -> None:
        for event in batch:
            match event:
                case events.ArgumentsDelta():
                    self._block("call", event.part).add(event.frame, event.text)
                case events.TextDelta():
                    self._block("text", event.part).add(event.frame, event.text)
                case events.ReasoningDelta():
                    self._block("reasoning", event.part).add(event.frame, event.text)
                case events.NativeStarted():
                    self._block("native", event.part).name = event.kind
                case events.CallStarted():
                    block = self._block("call", event.part)
                    block.name, block.call_id = event.name, event.id
                    block.provider_id, block.recovered_from = event.provider_id, event.recovered_from
                case events.CallEnded():
                    self.calls[event.call.id] = event.call
                case events.CallWithdrawn():
                    self.blocks.pop(event.part, None)
                case events.Found():
                    self.findings.append(event.finding)

    def _block(self, kind: BlockKind, part: int) -> Block:
        block = self.blocks.get(part)
        if block is None:
            block = Block(kind, part)
            if len(self.blocks) < MAX_BLOCKS:
                self.blocks[part] = block
        return block
