"""Follows one active exchange: stored bytes in, page updates out. Each update holds only what is new."""

from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.pages.board import markup
from playground.pages.board.cards import PREVIEW_CHARACTERS, Card, ValueRow, cards_of
from playground.pages.support.responses import partial
from playground.runs.models import Exchange
from playground.runs.progress import Block, Progress
from translators.decoding import Decoder
from translators.events import ArgumentsDelta, ReasoningDelta, TextDelta

EAGER_CHARACTERS = 500
REPARSE_GROWTH = 1.1
# These only lengthen a block, so the cards that hold the blocks stay as they are.
_DELTAS = {ArgumentsDelta, ReasoningDelta, TextDelta}


class _Painted(NamedTuple):
    """How much of a card the viewers have."""

    head: tuple[object, ...]
    characters: int
    extent: markup.Extent

    @classmethod
    def of(cls, card: Card) -> "_Painted":
        block = card.block
        head = (block.name, block.provider_id, card.call is None, len(card.findings))
        return cls(head, block.characters, markup.Extent.of(block))


class Follower:
    def __init__(self, exchange: Exchange) -> None:
        """Make it in a thread. It reads the request's tools here, so that it never reads on the event loop."""
        self.offset = 0
        tools_only = exchange.conversation.only_tools()
        self._exchange = Exchange(id=exchange.id, target=exchange.target).with_values(conversation=tools_only)
        self._decoder: Decoder | None = None
        self._progress = Progress()
        self._painted: dict[str, _Painted] = {}
        # For each call, the value that the viewers have, and the length of the text that it was parsed from.
        self._values: dict[str, tuple[list[ValueRow], int]] = {}
        self._cards: list[Card] = []
        self._ahead: dict[int, bytes] = {}

    def snapshot(self, *, is_bare: bool = False) -> SafeString:
        return render_to_string("runs/_cards.html", {"cards": self._cards, "is_bare": is_bare})

    @property
    def texts(self) -> dict[str, Block]:
        return {card.id: card.block for card in self._cards if card.has_text}

    @property
    def has_gap(self) -> bool:
        return bool(self._ahead)

    def feed(self, status: int | None, offset: int, data: bytes) -> str:
        """Return the updates that these bytes cause. Those that leave a gap are kept until it is filled."""
        if self._ahead or offset != self.offset:
            data = self._in_order(offset, data)
        if not data:
            return ""
        if self._decoder is None:
            self._exchange.status = status
            self._decoder = self._exchange.new_decoder()
        self.offset += len(data)
        events, blocks = self._decoder.feed(data), len(self._progress.blocks)
        self._progress.apply(events)
        if len(self._progress.blocks) == blocks and _DELTAS.issuperset(map(type, events)):
            return "".join(map(self._paint, self._cards))
        self._cards = cards_of(self._progress, self._exchange)
        withdrawn = sorted(self._painted.keys() - {card.id for card in self._cards})
        return "".join([*map(self._remove, withdrawn), *map(self._paint, self._cards)])

    def _in_order(self, offset: int, data: bytes) -> bytes:
        """All that now follows on from what has been fed."""
        self._ahead[offset] = max(data, self._ahead.get(offset, b""), key=len)
        data = b""
        for start in sorted(self._ahead):
            if start <= self.offset + len(data):
                data += self._ahead.pop(start)[self.offset + len(data) - start :]
        return data

    def _remove(self, card_id: str) -> str:
        del self._painted[card_id]
        return partial(card_id, "", "delete")

    def _paint(self, card: Card) -> str:
        before, now = self._painted.get(card.id), _Painted.of(card)
        self._painted[card.id] = now
        if before is None:
            return partial(
                f"x{card.exchange_id}-cards", render_to_string("runs/_card.html", {"card": card}), "beforeend"
            )
        if before == now:
            return ""
        updates = markup.appends(card.id, before.extent, card.block)
        if before.head != now.head:
            updates.append(partial(f"{card.id}-head", render_to_string("runs/_call_head.html", {"card": card})))
            updates.append(partial(f"{card.id}-findings", render_to_string("runs/_call_findings.html", {"card": card})))
        if card.block.kind == "call":
            updates.append(self._paint_value(card, is_forced=before.head != now.head))
        if size := markup.size_text(card):
            updates.append(partial(f"{card.id}-size", size, "innerMorph"))
        return "".join(updates)

    def _paint_value(self, card: Card, *, is_forced: bool) -> str:
        shown, parsed = self._values.get(card.id, ([], 0))
        length = min(card.block.characters, PREVIEW_CHARACTERS)
        # Parsing starts from the top, so a long text is parsed less often as it grows.
        is_due = length <= EAGER_CHARACTERS or length >= min(parsed * REPARSE_GROWTH, PREVIEW_CHARACTERS)
        if not is_forced and (length == parsed or not is_due):
            return ""
        rows = card.rows
        self._values[card.id] = rows, length
        return "" if parsed and rows == shown else partial(f"{card.id}-value", markup.rows_html(rows), "innerMorph")
