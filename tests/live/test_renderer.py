"""What a board's websocket carries: only the lane that changed, and a reply's text once."""

import re
import threading

from tests.support.cluster import read_until
from tests.support.owner import Owner
from tests.support.provider import Script, chat_call


def lanes_sent(updates):
    """The letter of each lane whose markup is among the updates."""
    return set(re.findall(r'<article class="lane"[^>]* aria-label="Lane (\w)"', updates))


def in_state(letter, state):
    return f'data-state="{state}" aria-label="Lane {letter}"'


def test_only_the_lane_that_changed_is_sent_again_and_without_its_text(server, provider):
    may_end = {"first": threading.Event(), "second": threading.Event(), "third": threading.Event()}

    def answer(request):
        model = next(model for model in may_end if f'"{model}"'.encode() in request.body)
        return Script(chat_call("search_docs", '{"query": "' + "x" * 500, f"end of {model}", may_end[model], '"}'))

    provider.scripts.append(answer)
    owner = Owner(server)
    [session] = owner.make_sessions(provider.url, [list(may_end)])
    with owner.watch(session) as socket:
        lane_ids = re.findall(r'data-lane="(\w+)"', read_until(socket, "data-lane"))
        owner.run(session)
        awaited = [*(f"end of {model}" for model in may_end), *(in_state(letter, "streaming") for letter in "ABC")]
        read_until(socket, r"(?s)\A" + "".join(f"(?=.*{each})" for each in awaited))

        may_end["second"].set()
        updates = read_until(socket, in_state("B", "done"))
        assert lanes_sent(updates) == {"B"}

        # A repaint that finds no lane changed, then one that finds one.
        owner.post(f"/s/{session}/rename/", title="Renamed").raise_for_status()
        owner.post(f"/s/{session}/runs/1/stop/{lane_ids[2]}/").raise_for_status()
        later = read_until(socket, in_state("C", "cancelled"))
        assert lanes_sent(later) == {"C"}
        assert "end of" not in updates + later

        with owner.watch(session) as latecomer:
            whole = read_until(latecomer, "end of third")
        assert [whole.count(f"end of {model}") for model in may_end] == [1, 1, 1]
