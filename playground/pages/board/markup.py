"""The markup that is written for every delta. It is built here, because a template costs ten times as much.

Templates place these same pieces, so a card that grew by appends equals one that was rendered whole.
"""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString

from playground.base.raw_text import show_controls
from playground.pages.board.cards import MAX_ROWS, Card, ValueRow
from playground.pages.support.highlight import highlight_text
from playground.pages.support.responses import partial
from playground.runs.progress import Block


class Extent(NamedTuple):
    """How much of a block's text there is."""

    fragments: int
    pages: int
    last_page_length: int

    @classmethod
    def of(cls, block: Block) -> "Extent":
        return cls(len(block.fragments), len(block.pages), len(block.pages[-1]) if block.pages else 0)


def text_html(text: str) -> SafeString:
    return SafeString(escape(show_controls(text)))


def fragments_html(fragments: Iterable[tuple[int, str]]) -> SafeString:
    return SafeString("".join(f'<span data-frame="{frame}">{text_html(text)}</span>' for frame, text in fragments))


def pages_html(card_id: str, block: Block, start: int = 0) -> SafeString:
    pages = enumerate(block.pages[start:], start)
    return SafeString("".join(f'<div class="page" id="{card_id}-p{n}">{text_html(page)}</div>' for n, page in pages))


def block_html(block: Block, card_id: str) -> SafeString:
    """All the text of a card."""
    if block.kind != "call":
        return pages_html(card_id, block)
    fragments = f'<div class="fragments" id="{card_id}-fragments">{fragments_html(block.fragments)}</div>'
    return SafeString(fragments + pages_html(card_id, block))


def appends(card_id: str, before: Extent, block: Block) -> list[str]:
    updates: list[str] = []
    if fragments := block.fragments[before.fragments :]:
        updates.append(partial(f"{card_id}-fragments", fragments_html(fragments), "beforeend"))
    if before.pages and (rest_of_page := block.pages[before.pages - 1][before.last_page_length :]):
        updates.append(partial(f"{card_id}-p{before.pages - 1}", text_html(rest_of_page), "beforeend"))
    if len(block.pages) > before.pages:
        updates.append(partial(f"{card_id}-text", pages_html(card_id, block, before.pages), "beforeend"))
    return updates


def text_updates(card_id: str, before: Block | None, block: Block) -> list[str]:
    """What turns the text that the viewers have into this block's."""
    if before and _goes_on_from(before, block):
        return appends(card_id, Extent.of(before), block)
    return [partial(f"{card_id}-text", block_html(block, card_id), "innerMorph")]


def _goes_on_from(before: Block, block: Block) -> bool:
    had = Extent.of(before)
    pages = block.pages[: had.pages]
    pages[-1:] = [page[: had.last_page_length] for page in pages[-1:]]
    return (block.kind, block.fragments[: had.fragments], pages) == (before.kind, before.fragments, before.pages)


def rows_html(rows: list[ValueRow]) -> SafeString:
    shown = "".join(
        f"<dt>{text_html(row.pointer[1:] or 'value')}</dt><dd{' data-wrong' if row.is_wrong else ''}>"
        f"{highlight_text(row.text)}</dd>"
        for row in rows[:MAX_ROWS]
    )
    return SafeString(shown + ("<dt>…</dt><dd>more in the inspector</dd>" if len(rows) > MAX_ROWS else ""))


def size_text(card: Card) -> str:
    block = card.block
    if block.hidden_characters:
        return f"{block.hidden_characters:,} more characters are in the inspector"
    if block.kind == "reasoning":
        return f"{block.characters:,} characters" if block.characters else "not shown by the provider"
    return ""
