"""The markup that is written for every delta. It is built here, because a template costs ten times as much.

Templates place these same pieces, so a card that grew by appends equals one that was rendered whole.
"""

from collections.abc import Iterable
from html import escape

from django.utils.safestring import SafeString

from playground.base.raw_text import show_controls
from playground.pages.board.cards import MAX_ROWS, Card, ValueRow
from playground.pages.support.highlight import highlight_text


def text_html(text: str) -> SafeString:
    return SafeString(escape(show_controls(text)))


def fragments_html(fragments: Iterable[tuple[int, str]]) -> SafeString:
    return SafeString("".join(f'<span data-frame="{frame}">{text_html(text)}</span>' for frame, text in fragments))


def pages_html(card: Card, start: int = 0) -> SafeString:
    pages = enumerate(card.block.pages[start:], start)
    return SafeString("".join(f'<div class="page" id="{card.id}-p{n}">{text_html(page)}</div>' for n, page in pages))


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
