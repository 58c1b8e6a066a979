"""Keeps Python's full garbage collections short, since each stops every stream while it visits every object.

What survives one is set aside, so the next visits only newer objects. Cycles among the survivors are collected when
nothing streams, or after ten minutes on a server that is never idle.
"""

import gc
from time import monotonic

MAX_SET_ASIDE_S = 600
_OLDEST_GENERATION = 2

_set_aside_at: float | None = None


def start_collecting() -> None:
    gc.freeze()
    gc.set_threshold(5_000)
    gc.callbacks.append(_set_survivors_aside)
    gc.enable()


def collect_set_aside(*, is_idle: bool) -> None:
    global _set_aside_at
    if _set_aside_at is not None and (is_idle or monotonic() - _set_aside_at > MAX_SET_ASIDE_S):
        gc.unfreeze()
        gc.collect()
        _set_aside_at = None


def _set_survivors_aside(phase: str, details: dict[str, int]) -> None:
    global _set_aside_at
    if phase == "stop" and details["generation"] == _OLDEST_GENERATION:
        gc.freeze()
        _set_aside_at = _set_aside_at or monotonic()
