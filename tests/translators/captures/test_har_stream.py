import gzip
import io
import json
import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.exports.har import HarEntry, write_har
from tests.translators.captures.test_files import REQUEST, STREAM, URL, entry, har
from tests.translators.redaction.samples import TOKENS
from translators.captures import har_stream, looks_like_har, read_capture, stream_har
from translators.errors import InputError

AWKWARD = json.dumps(
    {"model": "m", "messages": [{"role": "user", "content": 'é \\" ]} [{ \\\\' * 50}]}, ensure_ascii=False
)
ENTRIES = [entry(text=STREAM.decode()), {"request": {"method": "GET"}}, entry(body=AWKWARD.encode(), text="{}")]
LOG = {"version": 1.2, "pages": [{"entries": [1], "title": '"]'}], "entries": ENTRIES, "comment": None}
TEXT = json.dumps({"_meta": {"log": 1}, "log": LOG}, indent=2, ensure_ascii=False)
CALLS = [replace(call, notes=()) for call in read_capture(har(*ENTRIES))]
SAVED_AS = {
    "pretty": TEXT.encode(),
    "minified": json.dumps({"log": LOG}, separators=(",", ":")).encode(),
    "crlf and ctrl+z": TEXT.replace("\n", "\r\n").encode() + b"\x1a",
    "commented": f"# Saved today\n{TEXT}".encode(),
    "fenced": f"```json\n{TEXT}\n```\n".encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip of utf-16": gzip.compress(TEXT.encode("utf-16")),
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
}


def read(data):
    calls = stream_har(io.BytesIO(data))
    return list(calls), calls.notes


@pytest.mark.parametrize("block_bytes", [3, 100_000])
@pytest.mark.parametrize("data", SAVED_AS.values(), ids=SAVED_AS)
def test_a_har_reads_alike_however_it_was_saved_and_split(data, block_bytes, monkeypatch):
    assert looks_like_har(data[:301])
    monkeypatch.setattr(har_stream, "_BLOCK_BYTES", block_bytes)
    calls, notes = read(data)
    assert calls == CALLS
    assert notes[-1] == "2 of the HAR's 3 entries were read as calls to a model."


@pytest.mark.parametrize("head", [b"", b"\x1f\x8b", b"[]", b'{"log": "text"}', b'{"a": {"log": {}}}', REQUEST, STREAM])
def test_other_files_do_not_look_like_one(head):
    assert not looks_like_har(head)


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)])
def test_one_that_is_cut_short_gives_its_whole_entries_and_says_so(pack):
    calls, notes = read(pack(TEXT.encode())[:-400])
    assert calls == CALLS[:1]
    assert any("cut short" in note and "after 2 whole entries" in note for note in notes)


def test_entries_that_cannot_be_read_are_counted_and_placed(monkeypatch):
    monkeypatch.setattr(har_stream, "MAX_HAR_ENTRY_BYTES", 50_000)
    entries = [json.dumps(ENTRIES[0]), '{"request":\n nope}', "7", json.dumps(entry(text="x" * 60_000))]
    calls = stream_har(io.BytesIO(b'{"log": {"entries": [\n%b]}}\nmore' % ",\n".join(entries).encode()))
    assert list(calls) == CALLS[:1]
    assert (calls.entry_count, calls.call_count, calls.unreadable_count) == (4, 1, 3)
    assert calls.notes[:4] == [
        "The HAR ends at line 7, and the text after it was not read.",
        "An entry was skipped: line 4: /log/entries/1 is not valid JSON: Expecting value.",
        "An entry was skipped: /log/entries/2: A HAR file must have an object here.",
        "An entry was skipped: /log/entries/3: It is past the limit of 0 MB for one entry.",
    ]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "not a HAR file"),
        (REQUEST, "not a HAR file"),
        (b'{"log": {"entries": 3}}', "/log/entries: A HAR file must have a list here"),
        (b'{"log": {"entries": [{}\n{}]}}', "line 2: This is not valid JSON: a comma or `]`"),
        (b'{"log": {"entries": [{"req', "None of this HAR's 0 entries .* cut short"),
        (b"\x1f\x8b" + bytes(50), "gzip data is damaged"),
    ],
)
def test_what_cannot_be_read_names_its_place(data, complaint):
    with pytest.raises(InputError, match=complaint):
        read(data)


def test_the_limit_holds_before_reading_and_after_unpacking(monkeypatch):
    monkeypatch.setattr(har_stream, "MAX_HAR_BYTES", len(TEXT) - 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        stream_har(io.BytesIO(SAVED_AS["pretty"]))
    with pytest.raises(InputError, match="limit of 500 MB"):
        read(SAVED_AS["gzip"])


def test_memory_does_not_grow_with_the_file():
    page = {"request": {"method": "GET"}, "response": {"content": {"text": "x" * 200_000}}}
    file = io.BytesIO(har(*[page] * 100, ENTRIES[0]))
    read(SAVED_AS["pretty"])
    tracemalloc.start()
    calls = list(stream_har(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert calls == CALLS[:1]
    assert peak < 4_000_000


def test_our_own_export_keeps_its_times_and_chunks():
    moment, chunks = datetime(2026, 3, 1, 12, tzinfo=UTC), ((10, 40.0), (len(STREAM) - 10, None))
    written = HarEntry(url=URL, started_at=moment, response_body=STREAM, wait_ms=40, receive_ms=60, chunks=chunks)
    ((call,), _) = read(write_har([written]))
    assert (call.started_at, call.wait_ms, call.duration_ms, call.chunks) == (moment, 40, 100, chunks)


def test_times_are_read_as_browsers_write_them_or_left_unknown():
    timings = {"blocked": 1, "dns": -1, "connect": 20, "ssl": 15, "send": 2, "wait": "100", "receive": 9}
    usual = entry(text="{}") | {"startedDateTime": "2026-03-01T13:00:00.1234567+01:00", "timings": timings}
    odd = entry(text="{}", _chunks=[[1, 0]]) | {"startedDateTime": "0001-01-01T00:00:00+01:00", "time": 10**400}
    (first, second), _ = read(har(usual, odd))
    assert (first.started_at, first.wait_ms) == (datetime(2026, 3, 1, 12, 0, 0, 123456, UTC), 123)
    assert (second.started_at, second.wait_ms, second.duration_ms, second.chunks) == (None, None, None, ())


def test_chunks_still_add_up_once_a_credential_is_removed():
    text = f'{{"error": "{TOKENS[0]} is wrong"}}'
    ((call,), _) = read(har(entry(text=text, _chunks=[[5, 1], [len(text) - 7, 2], [2, 3]])))
    assert (call.response_body, call.chunks) == (b'{"error": "REMOVED is wrong"}', ((5, 1), (24, 2)))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 1500), st.integers(0, 40), st.sampled_from([b"", b"\xff", *(bytes([c]) for c in b'"\\{}[],:')]))
def test_damage_gives_calls_or_an_input_error(start, length, filler):
    sample = (
        har(entry(body=b'{"messages": []}', text="{}"), {"request": {"method": "GET"}}) + SAVED_AS["minified"][:900]
    )
    try:
        outcome = read(sample[:start] + filler + sample[start + length :])[0]
    except InputError as error:
        outcome = error.reason
    assert outcome
