import re

from playground.pages.board.follower import Follower
from playground.runs.models import Exchange
from playground.sessions import examples
from playground.sessions.draft import Lane
from tests.support.provider import chat_call, chat_fragment, chat_frame


def follow(frames):
    """Each frame's updates, and the follower."""
    conversation = examples.weather_demo().conversation()
    follower = Follower(Exchange(id=1, target=Lane().target()).with_values(conversation=conversation))
    return [follower.feed(200, follower.offset, frame) for frame in frames], follower


def test_what_is_sent_grows_in_line_with_the_arguments():
    def bytes_sent(deltas):
        frames = [
            next(chat_call("search_docs")),
            chat_fragment('{"query": "'),
            *[chat_fragment("x" * 80) * 10] * (deltas // 10),
        ]
        return sum(map(len, follow(frames)[0]))

    assert bytes_sent(2400) - bytes_sent(1200) < 1.2 * 80 * 1200


def test_bytes_that_were_already_fed_change_nothing():
    frames = list(chat_call("search_docs", '{"query"', ': "q"}'))
    _, follower = follow(frames[:2])
    assert follower.feed(200, 0, frames[0]) == ""
    follower.feed(200, 0, b"".join(frames))
    assert follower.snapshot() == follow(frames)[1].snapshot()


def test_bytes_that_come_early_wait_for_those_before_them():
    first, second, *rest = frames = list(chat_call("search_docs", '{"query"', ': "q"}'))
    _, follower = follow([])
    assert (follower.feed(200, len(first + second), b"".join(rest)), follower.has_gap) == ("", True)
    follower.feed(200, 0, first + second + rest[0])
    assert (follower.snapshot(), follower.has_gap) == (follow(frames)[1].snapshot(), False)


def test_a_leaked_call_shows_while_it_streams_and_goes_if_its_markup_breaks():
    texts = ['<tool_call>{"name": "search_docs", "arguments": {"query": "lo', 'ng"} oops</tool_call> and more', "."]
    updates, follower = follow(chat_frame({"content": text}) for text in texts)
    [card] = re.findall(r'<section class="call" id="([^"]+)"', updates[0])
    assert f'hx-target="#{card}" hx-swap="delete"' in "".join(updates[1:])
    assert "data-call" not in follower.snapshot()
    assert "oops" in follower.snapshot()
