from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.connections.failures import read_wait_s
from playground.runs.progress import MAX_SHOWN_CHARACTERS, Block

pieces = st.lists(
    st.tuples(st.sampled_from(["x", "ab\n", "\n"]), st.integers(0, 3000)).map(lambda p: p[0] * p[1]), max_size=12
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(pieces)
def test_pages_do_not_depend_on_how_text_arrived(deltas):
    whole, grown = Block("text", 0), Block("text", 0)
    whole.add(0, "".join(deltas))
    for delta in deltas:
        grown.add(0, delta)
    assert grown.pages == whole.pages
    assert grown.text == "".join(deltas)


def test_a_huge_call_shows_its_start_and_counts_the_rest():
    block, deltas = Block("call", 0), [f"{n:07} " for n in range(50_000)]
    for frame, delta in enumerate(deltas):
        block.add(frame, delta)
    assert block.text == "".join(deltas)[:MAX_SHOWN_CHARACTERS]
    assert block.hidden_characters == 400_000 - MAX_SHOWN_CHARACTERS


@pytest.mark.parametrize(
    ("headers", "wait_s"),
    [
        ({"retry-after": "2"}, 2),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "Thu, 01 Jan 2026 00:00:30 GMT"}, 30),
        ({"retry-after": "Thu Jan  1 00:00:30 2026"}, 30),
        ({"retry-after": "Thursday, 01-Jan-26 00:00:30 GMT", "date": "junk"}, 30),
        ({"retry-after": "Wed, 31 Dec 2025 23:00:30 GMT", "date": "Wed, 31 Dec 2025 23:00:00 GMT"}, 30),
        ({"retry-after": "Thu, 01 Jan 2026 00:00:30 GMT", "retry-after-ms": "0"}, 30),
        *(({"retry-after": "1", "retry-after-ms": odd}, 1) for odd in ("0", "0.0", "-5", "", "soon", "inf", "1_0")),
        ({"retry-after": "1", "x-amz-retry-after": "0"}, 1),
        ({"retry-after": "0", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "3, 3"}, 3),
        ({"retry-after": "0"}, None),
        ({"retry-after": "-1"}, None),
        ({"retry-after": "Wed, 31 Dec 2025 23:00:30 GMT"}, None),
        ({"retry-after": "Thu, 99 Jan 99999999999999999999 00:00:30 GMT"}, None),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_the_wait_is_read_in_each_spelling(headers, wait_s):
    assert read_wait_s(headers, datetime(2026, 1, 1, tzinfo=UTC)) == wait_s
