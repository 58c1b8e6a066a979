import pytest

from playground.connections.scrubbing import Scrubber, scrub_text

KEY = "sk-marker-0123456789abcdefghijklmnop"


@pytest.mark.parametrize("size", [1, 2, 7, 13, 30, 200])
def test_a_key_is_masked_however_the_chunks_split_it(size):
    body, scrubber = f'{{"error": "Bad key {KEY}, said sk"}} sk-m'.encode(), Scrubber([KEY])
    pieces = [scrubber.feed(body[start : start + size]) for start in range(0, len(body), size)]
    assert b"".join(pieces) + scrubber.close() == body.replace(KEY.encode(), b"*" * len(KEY))


def test_a_key_echoed_in_two_deltas_is_masked():
    assert scrub_text(f'"{KEY[:18]}" "{KEY[18:]}"', [KEY]) == f'"{"*" * 18}" "{"*" * 18}"'


def test_a_whole_frame_is_never_held_back():
    assert Scrubber([KEY]).feed(b"data: {}\n\n") == b"data: {}\n\n"


def test_a_placeholder_key_does_not_mangle_replies():
    assert scrub_text("served by ollama", ["ollama"]) == "served by ollama"
