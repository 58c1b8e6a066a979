"""Finds the earlier exchange that a request continues or repeats."""

from collections.abc import Callable, Sequence
from typing import Literal

from translators.turns.evidence import may_weigh, shares, weigh
from translators.turns.outlines import Answer, Echo, Outline
from translators.values import JsonObject, Value

Kind = Literal["next", "retry"]


class Seen(Value):
    key: int
    outline: Outline
    # None while the exchange is under way, or if it failed.
    answer: Answer | None = None
    # Tells those two apart. Without it, a first request that is sent again counts as another agent's.
    ended: bool = False
    # Whether a later exchange is linked to this one. None leaves that to be worked out from their order.
    followed: bool | None = None

    def __init__(self, key: int, outline: Outline, answer: Answer | None = None, **fields: bool | None) -> None:
        super().__init__(**{"key": key, "outline": outline, "answer": answer, **fields})

    @property
    def failed(self) -> bool:
        return self.answer.failed if self.answer else self.ended


class Link(Value):
    key: int
    kind: Kind

    def __init__(self, key: int, kind: Kind) -> None:
        fields: JsonObject = {"key": key, "kind": kind}
        super().__init__(**fields)


def find_link(outline: Outline, seen: Sequence[Seen]) -> Link | None:
    """`seen` has the oldest first. None means that the request starts a conversation."""
    if not outline.whole:
        return None
    parent, is_free = _find_parent(outline, seen)
    same = [each for each in seen if _is_same_turn(outline, each.outline, is_first=parent is None)]
    same = [each for each in same if each.outline.whole == outline.whole] or same
    # One that is under way was given up, unless this can be another agent that has come as far.
    may_be_another = parent is None or is_free
    given_up = [each for each in same if each.failed or not (each.answer or may_be_another)]
    if waiting := _not_followed(given_up, same, lambda _, waiting: waiting[-1]):
        return Link(waiting[-1].key, "retry")
    earlier = _find_extended(outline, seen, is_first=parent is None) or parent or _find_summarised(outline, seen)
    return Link(earlier.key, "next") if earlier else None


def _is_same_turn(later: Outline, earlier: Outline, *, is_first: bool) -> bool:
    if is_first and later.agent != earlier.agent:
        return False
    if later.whole == earlier.whole:
        return True
    # For a fallback model, an app may spell ids and results in another way.
    if later.model == earlier.model or later.context.shape != earlier.context.shape or not later.context.shape:
        return False
    return not (later.stored_reply or later.stored_conversation or earlier.stored_reply or earlier.stored_conversation)


def _find_parent(outline: Outline, seen: Sequence[Seen]) -> tuple[Seen | None, bool]:
    """The exchange whose reply the request names or repeats, and whether nothing continues that one yet."""
    if outline.stored_reply:
        named = [each for each in seen if each.answer and each.answer.id == outline.stored_reply]
        free = _not_followed(named, seen, lambda each, waiting: waiting[-1] if _names_same(each, outline) else None)
        return _latest(free or named), bool(free)
    if outline.stored_conversation:
        return _latest(
            [each for each in seen if each.outline.stored_conversation == outline.stored_conversation]
        ), False
    for echo in outline.echoes:
        is_candidate = may_weigh(echo)
        candidates = [each for each in seen if is_candidate(each.outline, each.answer)]
        weights = [weigh(echo, outline, each.outline, each.answer) for each in candidates]
        if best := max(weights, default=0):
            alike = [each for each, weight in zip(candidates, weights, strict=True) if weight == best]
            free = _not_followed(alike, seen, _follower_of(echo))
            return _latest(free or alike), bool(free)
    return None, False


def _names_same(other: Seen, outline: Outline) -> bool:
    return other.outline.stored_reply == outline.stored_reply


Taker = Callable[[Seen, list[Seen]], Seen | None]


def _follower_of(echo: Echo) -> Taker:
    def take(other: Seen, waiting: list[Seen]) -> Seen | None:
        theirs = other.outline.echoes[0] if other.outline.echoes else None
        if theirs is None or theirs.before.content != echo.before.content:
            return None
        if other.failed or theirs.before.call_ids != echo.before.call_ids:
            return None
        ids = theirs.gist.call_ids
        named = (each for each in reversed(waiting) if each.answer and shares(ids, each.answer.gist.call_ids))
        return next(named, waiting[-1] if theirs.gist.content == echo.gist.content else None)

    return take


def _not_followed(candidates: list[Seen], seen: Sequence[Seen], take: Taker) -> list[Seen]:
    """Agents that cannot be told apart each get an exchange of their own. `take` says which one another has got."""
    keys = {each.key for each in candidates if each.followed is None}
    waiting: list[Seen] = []
    for each in seen if keys else ():
        if waiting and (taken := take(each, waiting)):
            waiting = [other for other in waiting if other is not taken]
        if each.key in keys:
            waiting.append(each)
    keys = {each.key for each in waiting}
    return [each for each in candidates if each.followed is False or each.key in keys]


def _find_extended(outline: Outline, seen: Sequence[Seen], *, is_first: bool) -> Seen | None:
    """The exchange whose request this one adds to, with its reply left out."""
    if outline.stored_reply or outline.stored_conversation:
        return None
    for stem in outline.stems:
        for each in reversed(seen):
            if each.outline.context.content != stem or each.outline.echoes != outline.echoes:
                continue
            # Separate questions may open with the same message.
            wanted_more = each.failed or (each.answer and each.answer.has_calls)
            if not is_first or (wanted_more and each.outline.agent == outline.agent):
                return each
    return None


def _find_summarised(outline: Outline, seen: Sequence[Seen]) -> Seen | None:
    """The exchange in which the same agent wrote the summary that this history starts with."""
    quoted = [each for each in seen if each.answer and each.answer.quote in outline.quotes]
    return _latest([each for each in quoted if each.outline.echoes and each.outline.agent == outline.agent])


def _latest(exchanges: list[Seen]) -> Seen | None:
    return exchanges[-1] if exchanges else None
