"""A lane's cards as they stood after one frame. The cost does not grow with the length of the reply."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.pages.board.cards import PREVIEW_CHARACTERS, Card, ValueRow, cards_of
from playground.runs.frame_index import Delta, FrameIndex, Strand, frame_of
from playground.runs.progress import Block, Progress

# Shared among a moment's cards. A longer part shows its end, which is where the current frame wrote.
WINDOW_FRAGMENTS = 300
WINDOW_CHARACTERS = 16_000
_LEAST_FRAGMENTS = 60
_LEAST_CHARACTERS = 1_000


@dataclass(frozen=True, kw_only=True)
class MomentCard(Card):
    """Its block holds a window on the part: the characters after `start`, of `total` so far."""

    start: int
    total: int
    # The frame that carried what comes just before the window.
    earlier_frame: int | None
    # The part's first characters, which give the value so far.
    opening: str

    @property
    def end(self) -> int:
        return self.start + self.block.characters

    @property
    def is_whole(self) -> bool:
        return self.block.characters == self.total

    @property
    def rows(self) -> list[ValueRow]:
        block = replace(self.block, fragments=[], pages=[self.opening])
        return Card(self.id, self.exchange_id, block, self.call, self.findings).rows


def cards_at(index: FrameIndex, frame: int) -> list[MomentCard]:
    progress = Progress()
    outline = index.outline[: bisect_right(index.outline, frame, key=frame_of)]
    progress.apply(replace(event, text="") if isinstance(event, Delta) else event for event in outline)
    progress.findings = [finding for finding in index.findings if _is_known_by(finding.frame, frame, index)]
    cards = cards_of(progress, index.exchange, prefix="m")
    return [_windowed(card, index.strands.get(card.block.part, Strand()), frame, len(cards)) for card in cards]


def render_moment(index: FrameIndex, frame: int, *, is_replay: bool = False) -> SafeString:
    """`frame` is -1 for the time before the first one."""
    cards, total = cards_at(index, frame), len(index.frames)
    on_cards = {card.block.call_id for card in cards}
    findings = [f for f in index.findings if f.call_id not in on_cards and _is_known_by(f.frame, frame, index)]
    context = {
        "exchange": index.exchange,
        "frame": frame,
        "total": total,
        "at_ms": index.time_of(frame) if frame >= 0 else None,
        "cards": cards,
        "findings": findings,
        "is_replay": is_replay,
    }
    return render_to_string("inspector/_moment.html", context)


def _is_known_by(found_at: int | None, frame: int, index: FrameIndex) -> bool:
    return frame >= (len(index.frames) - 1 if found_at is None else found_at) and frame >= 0


def _windowed(card: Card, strand: Strand, frame: int, card_count: int) -> MomentCard:
    room = max(WINDOW_CHARACTERS // card_count, _LEAST_CHARACTERS)
    stop = strand.count_until(frame)
    total = strand.offsets[stop]
    first = min(bisect_left(strand.offsets, total - room, hi=stop), max(stop - 1, 0))
    if card.block.kind == "call":
        first = max(first, stop - max(WINDOW_FRAGMENTS // card_count, _LEAST_FRAGMENTS))
    opening_stop = bisect_left(strand.offsets, PREVIEW_CHARACTERS, hi=stop)
    return MomentCard(
        **vars(replace(card, block=_filled(card.block, strand.deltas[first:stop], room))),
        start=strand.offsets[first],
        total=total,
        earlier_frame=strand.deltas[first - 1].frame if first else None,
        opening=strand.text(0, opening_stop) if card.block.kind == "call" else "",
    )


def _filled(block: Block, deltas: list[Delta], room: int) -> Block:
    fragments = [(delta.frame, delta.text[:room]) for delta in deltas if delta.text]
    text = "".join(text for _, text in fragments)
    if block.kind == "call":
        return replace(block, fragments=fragments, characters=len(text))
    return replace(block, pages=[text] if text else [], characters=len(text))
