"""How surely a step in a history is the reply of an earlier exchange."""

from collections.abc import Callable

from translators.turns.outlines import Answer, Echo, Gist, Outline

# Each outweighs all that is weaker, in the reply and in the history together.
_UNIQUE, _CALL_ID = 64, 32
# An exchange with no answer yet ranks with one that said the same under other ids.
_UNKNOWN = 2
_PIECE, _EQUAL = 3, 5


def shares(some: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return bool(some and others) and not set(some).isdisjoint(others)


def weigh_reply(echoed: Gist, given: Gist) -> int:
    """Zero if they have nothing in common."""
    has_id, has_piece = shares(echoed.call_ids, given.call_ids), shares(echoed.pieces, given.pieces)
    is_equal = bool(echoed.content) and echoed.content == given.content
    has_other_ids = bool(echoed.call_ids and given.call_ids) and not has_id
    likeness = has_piece + is_equal if has_other_ids else max(_PIECE * has_piece, _EQUAL * is_equal)
    return _UNIQUE * shares(echoed.unique, given.unique) + _CALL_ID * has_id + likeness


def weigh(echo: Echo, later: Outline, earlier: Outline, answer: Answer | None) -> float:
    """Zero unless there is one sure sign, or two that could each be chance."""
    before, asked = echo.before, earlier.context
    has_shape = bool(before.shape) and before.shape == asked.shape
    has_ids = has_shape and before.call_ids == asked.call_ids
    has_last = bool(before.last) and before.last == asked.last
    has_first = bool(later.first) and later.first == earlier.first
    history = 4 * has_ids + 3 * (has_shape + (has_shape and before.content == asked.content)) + 2 * has_last + has_first
    reply = weigh_reply(echo.gist, answer.gist) if answer else 0
    if reply >= _UNIQUE:
        is_linked = True
    elif echo in earlier.echoes:
        # That step was in the earlier request already, so it was no answer to it.
        is_linked = False
    elif reply == _CALL_ID:
        is_linked = has_last
    elif reply:
        is_same_agent = bool(earlier.echoes) and earlier.agent == later.agent
        is_linked = reply > _CALL_ID or history > 0 or (reply == _EQUAL and is_same_agent)
    else:
        # The history alone will do, since an app may rewrite a reply. Words put into the model's mouth are no reply.
        is_prefill = later.is_open and echo is later.echoes[0]
        is_linked = has_ids and not is_prefill and bool(earlier.echoes or earlier.agent == later.agent or not answer)
    tie_break = ((earlier.agent == later.agent) + (earlier.model == later.model)) / 3
    return (reply if answer else _UNKNOWN) + history + tie_break if is_linked else 0


def may_weigh(echo: Echo) -> Callable[[Outline, Answer | None], bool]:
    """A quick test that rules out most of the exchanges for which `weigh` is zero."""
    shape, signs = echo.before.shape, {*echo.gist.pieces, *echo.gist.call_ids, *echo.gist.unique}

    def test(earlier: Outline, answer: Answer | None) -> bool:
        if earlier.context.shape == shape or answer is None:
            return earlier.context.shape == shape
        gist = answer.gist
        return gist.content == echo.gist.content or not signs.isdisjoint(gist.pieces + gist.call_ids + gist.unique)

    return test
