"""Keeps a board current in a room.

Only a lane whose state has changed is rendered again, and it is sent bare: the text of its cards travels apart, once,
and the page's morph leaves it alone. So the end of a long reply costs no more than the end of a short one.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import groupby
from operator import itemgetter, or_
from time import monotonic, thread_time

from django.db import Error
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.base import database
from playground.base.bus import BytesStored, Presenting, Signal, Watching
from playground.base.refusal import Refusal
from playground.pages.board import markup
from playground.pages.board.board import Board, load_board
from playground.pages.board.follower import Follower
from playground.pages.board.inputs import Inputs
from playground.pages.board.lane import LaneView, cards_marker, view_lanes
from playground.pages.board.matrix import render_matrix
from playground.pages.lanes.warnings import Warnings
from playground.pages.live.audience import AudienceBadge
from playground.pages.live.room import Room
from playground.pages.support.responses import partial
from playground.pages.trials.matrix import Selection
from playground.runs.models import ChunkBatch
from playground.runs.progress import Block

logger = logging.getLogger(__name__)

# Each template has one root element with this id.
SECTIONS = {
    "question": "sharing/_question.html",
    "run-bar": "runs/_run_bar.html",
    "trial-bar": "trials/_trial_bar.html",
    "in-flight": "runs/_in_flight.html",
    "session-heading": "sessions/_heading.html",
}
# Postponed work waits this long after an edit, so that it is not begun for every word that is typed.
PAUSE_S = 0.3
# While trials are being sent, a rendering is followed by a rest of this many times its length. So a larger run is
# repainted less often, and watching it takes the same share of the process.
REST_PER_RENDERING = 12
# Stored bytes are decoded on the event loop, this many at a time.
FEED_BYTES = 64 * 1024


@dataclass(frozen=True)
class BoardSubject:
    # None follows the latest run.
    run_number: int | None = None
    selection: Selection = field(default_factory=Selection)

    def make_renderer(self, room: Room) -> "BoardRenderer":
        return BoardRenderer(room, self.run_number, self.selection)


@dataclass(frozen=True)
class _Lane:
    html: SafeString
    state: object = None
    warnings: Warnings = field(default_factory=Warnings)
    # By card, for the exchanges that have ended.
    texts: dict[str, Block] = field(default_factory=dict)
    active_ids: tuple[int, ...] = ()
    # Of a matrix, which takes the place of all the lanes.
    parts: dict[str, SafeString] = field(default_factory=dict)


@dataclass(frozen=True)
class _Rendering:
    sections: dict[str, SafeString] = field(default_factory=dict)
    lanes: dict[str, _Lane] = field(default_factory=dict)
    followers: dict[int, Follower] = field(default_factory=dict)
    inputs: Inputs | None = None
    revision: int = 0
    postponed: list[Callable[[], object]] = field(default_factory=list)
    rests_until: float = 0

    def texts_of(self, lane: _Lane) -> dict[str, Block]:
        live = (self.followers[exchange_id].texts for exchange_id in lane.active_ids)
        return reduce(or_, live, lane.texts)

    def with_cards(self, lane: _Lane) -> SafeString:
        html: str = lane.html
        for exchange_id in lane.active_ids:
            html = html.replace(cards_marker(exchange_id), self.followers[exchange_id].snapshot(is_bare=True))
        return SafeString(html)


class BoardRenderer:
    def __init__(self, room: Room, run_number: int | None, selection: Selection) -> None:
        self._room, self._run_number, self._selection = room, run_number, selection
        self._shown = _Rendering()
        self._audience = SafeString("")
        self._finishing: asyncio.Task[None] | None = None

    @property
    def is_streaming(self) -> bool:
        return bool(self._shown.followers)

    async def repaint(self, access: Access) -> None:
        if (rest_s := self._shown.rests_until - monotonic()) > 0:
            await asyncio.sleep(rest_s)
        rendering = await database.work(self._render, access)
        await self._room.confirm_access()
        is_edited = self._shown.inputs not in (None, rendering.inputs)
        self._room.broadcast(*_changes(self._shown, rendering))
        self._shown = rendering
        self._repaint_audience()
        if rendering.postponed and (self._finishing is None or self._finishing.done()):
            self._finishing = asyncio.create_task(self._finish(PAUSE_S if is_edited else 0))

    async def catch_up(self) -> None:
        followers = self._shown.followers
        offsets = {exchange_id: follower.offset for exchange_id, follower in followers.items()}
        for exchange_id, status, offset, data in await database.work(_read_bytes, offsets) if offsets else ():
            for start in range(0, len(data), FEED_BYTES):
                if start:
                    await asyncio.sleep(0)
                piece = data[start : start + FEED_BYTES]
                self._room.broadcast(followers[exchange_id].feed(status, offset + start, piece))

    def hear(self, signal: Signal) -> None:
        match signal:
            case BytesStored() if follower := self._shown.followers.get(signal.exchange_id):
                if signal.data is not None:
                    self._room.broadcast(follower.feed(signal.status, signal.offset, signal.data))
                if signal.data is None or follower.has_gap:
                    self._room.wake(is_stale=False)
            case Watching() | Presenting():
                self._repaint_audience()

    def whole(self) -> list[str]:
        """The texts follow the cards that hold them, one at a time, so that a browser is never busy for long."""
        layout = "".join([partial("audience", self._audience), *_layout_changes(_Rendering(), self._shown)])
        return [layout, *_text_changes(_Rendering(), self._shown)]

    def close(self) -> None:
        if self._finishing:
            self._finishing.cancel()

    def _repaint_audience(self) -> None:
        """This needs no database, so it is repainted without the board."""
        context = {"audience": AudienceBadge.of(self._room.access)}
        if (html := render_to_string("sharing/_audience.html", context).strip()) != self._audience:
            self._audience = SafeString(html)
            self._room.broadcast(partial("audience", self._audience))

    async def _finish(self, pause_s: float) -> None:
        """Work out what the latest rendering went without, one thing at a time. A repaint replaces the list."""
        await asyncio.sleep(pause_s)
        while postponed := self._shown.postponed:
            try:
                await database.work(postponed.pop(0))
            except (Error, Refusal) as error:
                logger.warning("A part of a board could not be read: %s", error)
                return
            except Exception:
                logger.exception("Could not finish a board")
                return
            self._room.wake(is_stale=True)

    def _render(self, access: Access) -> _Rendering:
        shown, revision, began = self._shown, access.session.revision, thread_time()
        is_unedited = self._run_number is not None or revision == shown.revision
        board = load_board(access, self._run_number, shown.inputs if is_unedited else None, self._selection)
        sections = {element_id: _render_part(template, board) for element_id, template in SECTIONS.items()}
        if not board.is_editable:
            is_kept = board.inputs is shown.inputs
            sections["inputs"] = shown.sections["inputs"] if is_kept else _render_part("sessions/_inputs.html", board)
        views = view_lanes(board, {name: lane.warnings for name, lane in shown.lanes.items()})
        if board.matrix and views:
            whole, parts = render_matrix(board, views)
            lanes = {"matrix": _Lane(whole, parts=parts)}
        else:
            lanes = {view.column.id: _render_lane(view, shown.lanes.get(view.column.id)) for view in views}
        rest_s = REST_PER_RENDERING * (thread_time() - began) if board.repeat and board.is_running else 0
        return _Rendering(
            sections=sections,
            lanes=lanes or {"no-lanes": _Lane(_render_part("lanes/_none.html", board))},
            followers={each.id: shown.followers.get(each.id) or Follower(each) for each in board.active_exchanges},
            inputs=board.inputs,
            revision=revision,
            postponed=list(board.budget.postponed.values()),
            rests_until=monotonic() + rest_s,
        )


def _render_part(template: str, board: Board) -> SafeString:
    return SafeString(render_to_string(template, {"access": board.access, "board": board}).strip())


def _render_lane(view: LaneView, shown: _Lane | None) -> _Lane:
    state = view.state
    if shown and shown.state == state:
        return shown
    texts = {card.id: card.block for turn in view.turns for card in turn.cards if card.has_text}
    active_ids = tuple(exchange.id for exchange in view.column.exchanges if exchange.is_active)
    return _Lane(view.render(is_bare=True), state, view.warnings, texts, active_ids)


def _changes(old: _Rendering, new: _Rendering) -> list[str]:
    return [*_layout_changes(old, new), *_text_changes(old, new)]


def _layout_changes(old: _Rendering, new: _Rendering) -> Iterator[str]:
    yield from (partial(name, html) for name, html in new.sections.items() if old.sections.get(name) != html)
    if list(old.lanes) != list(new.lanes):
        yield partial("lanes", SafeString("".join(map(new.with_cards, new.lanes.values()))), "innerMorph")
        return
    for name, lane in new.lanes.items():
        if lane.parts and list(lane.parts) == list(had := old.lanes[name].parts):
            yield from (partial(part, html) for part, html in lane.parts.items() if html != had[part])
        elif lane.html != old.lanes[name].html:
            yield partial(name, new.with_cards(lane))


def _text_changes(old: _Rendering, new: _Rendering) -> Iterator[str]:
    for name, lane in new.lanes.items():
        if lane is not (before := old.lanes.get(name)):
            had = old.texts_of(before) if before else {}
            for card_id, block in new.texts_of(lane).items():
                yield from markup.text_updates(card_id, had.get(card_id), block)


def _read_bytes(offsets: dict[int, int]) -> list[tuple[int, int | None, int, bytes]]:
    """What each exchange has stored from its offset on, with its status."""
    wanted = reduce(or_, (Q(exchange_id=exchange_id, offset__gte=offset) for exchange_id, offset in offsets.items()))
    batches = ChunkBatch.objects.filter(wanted).order_by("exchange_id", "offset")
    return [
        (exchange_id, status, offsets[exchange_id], b"".join(row[2] for row in rows))
        for (exchange_id, status), rows in groupby(
            batches.values_list("exchange_id", "exchange__status", "data"), itemgetter(0, 1)
        )
    ]
