"""Fits the live page's markup to a file: links lead to what the file holds, and what needs the server is taken out.

Patterns are enough here. The markup is our own and all text in it is escaped, so only a real tag can match.
"""

import re
from collections.abc import Callable
from html import escape, unescape

from playground.pages.support.showing import encodable

# In place of the session's key, which a file must not give away.
KEY = "file"
_ROOT = f"/s/{KEY}/"

_LINK = re.compile(r'<a(\s[^>]*?)(?<=\s)href="([^"]*)"([^>]*)>(.*?)</a>', re.DOTALL)
_COMMAND = re.compile(r"<(button|form)(?=\s)[^>]*\s(?:hx-post|hx-get|data-copy-from)=[^>]*>.*?</\1>", re.DOTALL)
_ICON = re.compile(r'<use href="[^"#]+#')
_PICTURE = re.compile(r'<img src="([^"]*digest=(\w+))"')
_LAZY = re.compile(r'(<\w+\s[^>]*?)hx-get="([^"]*)"')
_FOLD = re.compile(r'(<div class="fold"[^>]* data-fold="([^"]*)"[^>]*>)(.*?)(</div>)', re.DOTALL)
_UNFOLD = re.compile(r'<button[^>]*\sdata-unfold="(\d+)"[^>]*>.*', re.DOTALL)


def fit(html: str, hold: Callable[[str], bool], hold_picture: Callable[[str, str], None]) -> str:
    """`hold` is given each address that the markup leads to, and says whether the file will answer it."""

    def link(match: re.Match[str]) -> str:
        before, address, after, content = match[1], _relative(match[2]), match[3], match[4]
        if "<img" in content:
            return content
        return f'<a{before}href="#{escape(address)}"{after}>{content}</a>' if hold(address) else ""

    def picture(match: re.Match[str]) -> str:
        hold_picture(_relative(match[1]), match[2])
        return f'<img data-picture="{match[2]}"'

    def lazy(match: re.Match[str]) -> str:
        address = _relative(match[2])
        return match[1] + (f'data-load="{escape(address)}"' if hold(address) else "hidden")

    def fold(match: re.Match[str]) -> str:
        """It opens from its start only, since each other way in would need pages of its own."""
        first = _UNFOLD.search(match[3])
        hold(_relative(match[2]) + (f"&entry={first[1]}" if first else ""))
        if first is None:
            return match[0]
        button = f'<button type="button" class="button small" data-unfold="{first[1]}">Show more</button>'
        return match[1] + match[3][: first.start()] + button + match[4]

    html = _LINK.sub(link, _COMMAND.sub("", html))
    html = _FOLD.sub(fold, _PICTURE.sub(picture, with_own_icons(html)))
    if "hx-get=" in html:
        html = _LAZY.sub(lazy, html)
    # A browser drops NUL, and import would take a file with one for damaged.
    return encodable(html.replace("\0", "\u2400"))


def with_own_icons(html: str) -> str:
    return _ICON.sub('<use href="#icon-', html)


def _relative(attribute: str) -> str:
    return unescape(attribute).removeprefix(_ROOT).removesuffix("?")
