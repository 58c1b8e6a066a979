"""Follows one active exchange: stored bytes in, page updates out. Each update holds only what is new."""

from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.live import markup
from playground.live.cards import PREVIEW_CHARACTERS, Card, ValueRow, cards_of
from playground.runs.models import Exchange
from playground.runs.progress import Progress
from playground.web.responses import partial
from translators.decoding import Decoder


@dataclass(frozen=True)
class _Painted:
    """How much of a card the viewers have."""

    head: tuple[object, ...]
    characters: int
    fragments: int
    pages: int
    last_page_length: int

    @classmethod
    def of(cls, card: Card) -> "_Painted":
        block = card.block
        head = (block.name, block.provider_id, card.call is None, len(card.findings))
        return cls(head, block.characters, len(block.fragments), len(block.pages), len("".join(block.pages[-1:])))


class Follower:
    def __init__(self, exchange: Exchange) -> None:
        self.offset = 0
        self._exchange = exchange
        self._decoder: Decoder | None = None
        self._progress = Progress()
        self._painted: dict[str, _Painted] = {}
        self._values: dict[str, list[ValueRow]] = {}
        self._ahead: dict[int, bytes] = {}

    def snapshot(self) -> SafeString:
        return render_to_string("runs/_cards.html", {"cards": cards_of(self._progress, self._exchange)})

    @property
    def has_gap(self) -> bool:
        return bool(self._ahead)

    def feed(self, status: int | None, offset: int, data: bytes) -> str:
        """Return the updates that these bytes cause. Those that leave a gap are kept until it is filled."""
        self._ahead[offset] = max(data, self._ahead.get(offset, b""), key=len)
        data = b""
        for start in sorted(self._ahead):
            if start <= self.offset + len(data):
                data += self._ahead.pop(start)[self.offset + len(data) - start :]
        if not data:
            return ""
        if self._decoder is None:
            self._exchange.status = status
            self._decoder = self._exchange.new_decoder()
        self.offset += len(data)
        self._progress.apply(self._decoder.feed(data))
        cards = cards_of(self._progress, self._exchange)
        withdrawn = sorted(self._painted.keys() - {card.id for card in cards})
        return "".join([*map(self._remove, withdrawn), *map(self._paint, cards)])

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
        updates = _appends(card, before)
        if before.head != now.head:
            updates.append(partial(f"{card.id}-head", render_to_string("runs/_call_head.html", {"card": card})))
            updates.append(partial(f"{card.id}-findings", render_to_string("runs/_call_findings.html", {"card": card})))
        if card.block.kind == "call" and (before.head != now.head or before.characters < PREVIEW_CHARACTERS):
            if (rows := card.rows) != self._values.get(card.id):
                updates.append(partial(f"{card.id}-value", markup.rows_html(rows), "innerMorph"))
            self._values[card.id] = rows
        if size := markup.size_text(card):
            updates.append(partial(f"{card.id}-size", size, "innerMorph"))
        return "".join(updates)


def _appends(card: Card, before: _Painted) -> list[str]:
    block = card.block
    rest_of_page = block.pages[before.pages - 1][before.last_page_length :] if before.pages else ""
    additions = {
        f"{card.id}-fragments": markup.fragments_html(block.fragments[before.fragments :]),
        f"{card.id}-p{before.pages - 1}": markup.text_html(rest_of_page),
        f"{card.id}-text": markup.pages_html(card, before.pages),
    }
    return [partial(element_id, html, "beforeend") for element_id, html in additions.items() if html]
