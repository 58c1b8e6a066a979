import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.translators.decoding.wire import aws_event, binary_frame
from translators.framing import Framer, split_frames

A, B = b'{"a":"}\\"\xe2\x80\xa8"}', b'{"b":[2]}'
SSE = b"event: x\ndata: " + A + b"\n\ndata: " + B + b"\n\n"


def frames_of(body):
    """Split whole, a byte at a time and an event at a time, which must agree and tile the body."""
    frames = split_frames(body)
    for chunks in ([bytes([byte]) for byte in body], body.replace(b"\n\n", b"\n\n\xfa").split(b"\xfa")):
        if b"".join(chunks) == body:
            framer = Framer()
            assert [frame for chunk in chunks for frame in framer.feed(chunk)] + framer.close() == frames
    assert [0, *(frame.end for frame in frames)] == [*(frame.start for frame in frames), len(body)]
    return frames


@pytest.mark.parametrize(
    "body",
    [
        SSE,
        SSE.replace(b"\n", b"\r\n"),
        SSE.replace(b"\n", b"\r"),
        SSE.replace(b"\n\n", b"\n"),
        SSE.replace(b"\n", b"\n\n"),
        SSE.replace(b"data: ", b"id: 1\n  data:").rstrip(),
        b"\n\n: hello\n\n" + SSE + b"\n\n",
        codecs.BOM_UTF8 + SSE,
        codecs.BOM_UTF16_LE + SSE.decode().encode("utf-16-le"),
        codecs.BOM_UTF16_BE + SSE.decode().encode("utf-16-be"),
        b"data: " + A + b"\n" + B,
        A + b"\r\n\r\n" + B + b"\r\n",
        b"\n" + A + b"\n" + B,
        A + B,
        b"[" + A + b"\r\n,\r\n" + B + b"]\n",
        aws_event("x", A.decode()) + aws_event("y", B.decode()),
    ],
    ids=lambda body: str(len(body)),
)
def test_every_spelling_gives_the_same_payloads(body):
    assert [frame.data for frame in frames_of(body) if frame.data] == [A, B]


def test_comments_are_frames_and_data_lines_join():
    frames = frames_of(b": hi\n\nevent: x\ndata: {\ndata: }\n\n")
    assert [(frame.name, frame.data, frame.end) for frame in frames] == [("", b"", 6), ("x", b"{\n}", 32)]


def test_json_lines_are_found_among_other_lines():
    lines = [b"```json", A, B, b"```"]
    assert [frame.data for frame in frames_of(b"\n".join(lines))] == lines


def test_page_is_one_frame():
    assert [frame.data for frame in frames_of(b"<p>a\n\nb")] == [b"<p>a\n\nb"]


@pytest.mark.parametrize("at", range(len(aws_event("x", {}))))
def test_damage_to_any_byte_of_a_binary_frame_is_noticed_and_costs_only_that_frame(at):
    good = aws_event("x", {})
    bad = good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]
    assert [bool(frame.damage) for frame in frames_of(good + bad + good)] == [False, True, False]


@pytest.mark.parametrize(
    ("headers", "is_damaged"), [(b"\x01a\x00\x01b\x04abcd", False), (b"\x01a\x0a", True), (b"\x09a", True)]
)
def test_binary_header_types(headers, is_damaged):
    [frame] = frames_of(binary_frame(headers, b"{}"))
    assert (frame.binary, bool(frame.damage)) == (True, is_damaged)


PIECES = [
    b"data: ",
    b"event: x",
    b"\n",
    b"\n\n",
    b"\r",
    b"{",
    b"}",
    b"[",
    b"]",
    b'"',
    b"\\",
    b" ",
    b"\0",
    b"\xff\xfe",
    A,
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map(b"".join))
def test_any_bytes_are_tiled_the_same_in_any_chunking(body):
    assert bool(frames_of(body)) == bool(body)
