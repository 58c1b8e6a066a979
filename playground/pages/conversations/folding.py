"""Which entries of a long history are drawn. The others are folded, and open a page at a time.

The editor, the read-only inputs and the transcripts all fold this way, so their size does not grow with the history.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.http import QueryDict

from playground.base.refusal import Refusal
from playground.runs.files import media_in
from playground.runs.lines import text_of
from translators.conversation import Message

PAGE_ENTRIES = 20
LAST_ENTRIES = 8
# A page is also bounded by its text, and each part counts for the markup around it.
PAGE_CHARACTERS = 100_000
PART_CHARACTERS = 1_500
# Of a longer text only the opening is drawn, until the rest is asked for.
LONG_CHARACTERS = 20_000
OPENING_CHARACTERS = 300
_QUICK_CHARACTERS = 500_000
_PART_JSON_CHARACTERS = 150
# Names the system prompt, where the other texts go by their fields' names.
SYSTEM = "system"
OUT_OF_DATE = "This form is out of date. Reload the page and try again."


def size_of(messages: Sequence[Message]) -> int:
    """Roughly the length of their JSON."""
    parts = (part for message in messages for part in message.parts)
    said = sum(_PART_JSON_CHARACTERS + len(text_of(part)) + len(str(part.opaque or "")) for part in parts)
    return said + sum(len(media.data) for media in media_in(messages))


def is_long(messages: Sequence[Message]) -> bool:
    """Whether encoding them would be felt."""
    return size_of(messages) > _QUICK_CHARACTERS


@dataclass(frozen=True)
class FoldedText:
    id: str
    url: str
    opening: str
    length: int


@dataclass(frozen=True)
class Fold:
    """Entries that are not drawn. Its numbers count from 1, as the page shows them."""

    id: str
    url: str
    first: int
    last: int
    # Where its last page starts.
    last_page: int
    # The first of its entries that has something wrong with it.
    problem: int | None = None

    @property
    def count(self) -> int:
        return self.last - self.first + 1


@dataclass(frozen=True)
class Folding:
    messages: Sequence[Message]
    # Starts the ids of the folds.
    id: str
    # Opens a fold. It ends in `?` or `&`.
    url: str

    def first_view(self, start: int = 0) -> list[int]:
        """All of a short history. Of a long one, the task that began it and the latest entries."""
        everything = range(start, len(self.messages))
        if len(self._page(everything)) == len(everything) and self._weight(everything) <= PAGE_CHARACTERS:
            return list(everything)
        latest = self._page(reversed(everything[-LAST_ENTRIES:]))
        return sorted(index for index in {start, *latest} if self._weight([index]) <= PAGE_CHARACTERS)

    def lay_out(self, shown: Collection[int], span: range | None = None) -> Iterator[list[int] | Fold]:
        """The runs of entries that are drawn, and the folds between them."""
        for is_shown, run in groupby(range(len(self.messages)) if span is None else span, set(shown).__contains__):
            indexes = list(run)
            yield indexes if is_shown else self._fold(indexes[0] + 1, indexes[-1] + 1)

    def read_opening(self, query: QueryDict) -> tuple[range, list[int]]:
        """The fold that a request names, and the page of it that is wanted."""
        first, last, entry = (read_number(query, name) for name in ("first", "last", "entry"))
        if not 1 <= first <= last <= len(self.messages):
            raise Refusal(OUT_OF_DATE)
        return range(first - 1, last), self._page(range(min(max(entry, first), last) - 1, last))

    def fold_id(self, span: range) -> str:
        return f"{self.id}-fold-{span.start + 1}"

    def text_id(self, name: str) -> str:
        return f"{self.id}-{name}-folded"

    def fold_text(self, name: str, text: str) -> FoldedText | None:
        """None unless the text is long."""
        if len(text) <= LONG_CHARACTERS:
            return None
        return FoldedText(self.text_id(name), f"{self.url}text={name}", text[:OPENING_CHARACTERS], len(text))

    def _fold(self, first: int, last: int) -> Fold:
        span = range(first - 1, last)
        url = f"{self.url}first={first}&last={last}"
        return Fold(self.fold_id(span), url, first, last, self._page(reversed(span))[-1] + 1)

    def _page(self, indexes: Iterable[int]) -> list[int]:
        """As many as fit, and at least one."""
        page: list[int] = []
        room = PAGE_CHARACTERS
        for index in indexes:
            room -= self._weight([index])
            if page and (room < 0 or len(page) == PAGE_ENTRIES):
                break
            page.append(index)
        return page

    def _weight(self, indexes: Iterable[int]) -> int:
        lengths = (len(text_of(part)) for index in indexes for part in self.messages[index].parts)
        return sum(PART_CHARACTERS + (length if length <= LONG_CHARACTERS else 0) for length in lengths)


def read_number(query: QueryDict, name: str) -> int:
    text = query.get(name, "")
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise Refusal(OUT_OF_DATE)
    return int(text)
