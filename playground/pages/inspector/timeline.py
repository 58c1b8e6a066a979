"""A run's exchanges on one clock. Long waits in which no lane was at work, as between turns, are left out."""

import math
from dataclasses import dataclass
from itertools import pairwise

from django.utils import timezone

from playground.pages.inspector.placing import Place, Placing
from playground.runs.frame_cache import open_index
from playground.runs.frame_index import FrameIndex
from playground.runs.models import Exchange, ToolRun
from translators import events

STALL_MS = 500
MAX_IDLE_MS = 1_000
MAX_BARS = 16
MAX_STALLS = 20
_TICKS = 6


@dataclass(frozen=True)
class Slot:
    """An exchange's stretch of the clock."""

    place: Place
    exchange: Exchange
    start_ms: float
    end_ms: float
    # The runs of the tools that its reply called, which come after it.
    tools: list["Bar"]


@dataclass(frozen=True)
class Clock:
    slots: list[Slot]
    # Where idle time was left out, and how much.
    cuts: list[tuple[float, float]]

    @property
    def total_ms(self) -> float:
        return max(
            [1.0, *(slot.end_ms for slot in self.slots), *(bar.end_ms for slot in self.slots for bar in slot.tools)]
        )

    @property
    def ticks(self) -> list[float]:
        magnitude = 10.0 ** math.floor(math.log10(max(self.total_ms / _TICKS, 1)))
        step = next(magnitude * each for each in (1, 2, 5, 10) if magnitude * each * _TICKS >= self.total_ms)
        return [step * count for count in range(_TICKS) if step * count < 0.92 * self.total_ms]


@dataclass(frozen=True)
class Bar:
    kind: str
    label: str
    start_ms: float
    end_ms: float
    frame: int | None = None

    @property
    def length_ms(self) -> float:
        return self.end_ms - self.start_ms


@dataclass(frozen=True)
class Band:
    """What one exchange draws. Its bars are on the run's clock."""

    slot: Slot
    whole: Bar
    bars: list[Bar]
    stalls: list[Bar]
    hidden_bars: int


def read_clock(exchange: Exchange, placing: Placing) -> Clock:
    exchanges = exchange.run.exchanges.in_bulk([place.exchange_id for place in placing.all])
    tool_runs = ToolRun.objects.filter(exchange__in=exchanges)
    records: list[Exchange | ToolRun] = [*exchanges.values(), *tool_runs]
    timed = [each for each in records if each.is_active or each.duration_ms is not None]
    timed.sort(key=lambda each: each.started_at)
    spans: dict[Exchange | ToolRun, tuple[float, float]] = {}
    cuts: list[tuple[float, float]] = []
    busy_until = left_out = 0.0
    for each in timed:
        start = (each.started_at - timed[0].started_at).total_seconds() * 1000 - left_out
        if start - busy_until > MAX_IDLE_MS:
            cuts.append((busy_until, start - busy_until))
            left_out, start = left_out + start - busy_until, busy_until
        so_far = (timezone.now() - each.started_at).total_seconds() * 1000
        spans[each] = start, start + (so_far if each.duration_ms is None else each.duration_ms)
        busy_until = max(busy_until, spans[each][1])
    tools: dict[int | None, list[Bar]] = {}
    for row in filter(spans.__contains__, tool_runs):
        tools.setdefault(row.exchange_id, []).append(Bar("tool", f"Ran {row.tool_name}", *spans[row]))
    placed = ((place, exchanges.get(place.exchange_id)) for place in placing.all)
    slots = [
        Slot(place, each, *spans[each], tools.get(each.id, [])) for place, each in placed if each and each in spans
    ]
    return Clock(slots, cuts)


def draw_band(slot: Slot) -> Band:
    with open_index(slot.exchange) as index:
        parts = _parts(index) if index.is_timed else []

        def at(frame: int) -> float:
            return slot.start_ms + (index.time_of(frame) or 0)

        bars = [Bar(kind, label, at(first), at(last), first) for kind, label, first, last in parts[:MAX_BARS]]
        # Text that is held back arrives before its part opens.
        begun = min([parts[0][2], *index.held_frames[:1]]) if parts else None
        busy = [] if begun is None else [frame for frame in index.busy_frames if frame >= begun]
        moments: list[tuple[float, int | None]] = [(at(frame), frame) for frame in busy]
    stalls = [
        Bar("stall", "Stall", start, end, frame)
        for (start, _), (end, frame) in pairwise([*moments, (slot.end_ms, None)])
        if end - start >= STALL_MS
    ]
    stalls.sort(key=lambda stall: -stall.length_ms)
    waiting = Bar("waiting", "Waiting", slot.start_ms, moments[0][0] if moments else slot.end_ms)
    whole = Bar("whole", slot.exchange.lane.model, slot.start_ms, slot.end_ms)
    return Band(slot, whole, [waiting, *bars], stalls[:MAX_STALLS], len(parts) - len(bars))


def _parts(index: FrameIndex) -> list[tuple[str, str, int, int]]:
    """Each part's kind, label, first frame and last frame. A call may be closed long after its last fragment."""
    names: dict[int, tuple[str, str]] = {}
    firsts: dict[int, int] = {}
    for event in index.outline:
        match event:
            case events.CallStarted():
                names[event.part] = "call", event.name or "(no name)"
            case events.NativeStarted():
                names[event.part] = "native", event.kind
            case events.TextDelta():
                names[event.part] = "text", "Text"
            case events.ReasoningDelta():
                names[event.part] = "reasoning", "Reasoning"
            case _:
                continue
        firsts.setdefault(event.part, event.frame)
    lasts = {part: strand.deltas[-1].frame for part, strand in index.strands.items()}
    return [(*names[part], first, lasts.get(part, first)) for part, first in firsts.items()]
