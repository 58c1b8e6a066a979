"""CPU time per delta, from bytes to a finished call, beside the `json.loads` floor and the peers.

    uv run --isolated --group peers python -m benchmarks.decoding [--no-peers]

Deltas are 8 bytes and each network chunk is one frame. Our figures and the floor's are the best of several rounds,
taken in turn; a peer runs once, at 100 KB, through its own client over a mock transport. A peer that is not
installed is left out.
"""

import gc
import json
import os
import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec

import django

from benchmarks.peers import OFFICIAL, PEERS, Peer
from tests.translators.decoding import wire
from translators.conversation import Conversation
from translators.decoding import Decoder
from translators.framing import split_frames
from translators.target import Target
from translators.tool import Tool

DELTA_BYTES = 8
SIZES = {"10 KB": 10_000, "100 KB": 100_000, "1 MB": 1_000_000}
ROUNDS = {"10 KB": 15, "100 KB": 5, "1 MB": 2}
TOOL = Tool(name="save", parameters={"type": "object"})
NEAR_MARKERS = '<tool_cal <xai:functio [TOOL_CALL <|tool_call_ <invok <｜DSML｜ `a` {"name" functools </tool_cal\n'
NEAR_STRIPPED = "call:sav to=save me. assistant to a call:save{a:1} default_api.save is print(default\n"


def long_string(size: int) -> str:
    return json.dumps({"text": ("lorem ipsum dolor " * size)[: size - 12]})


def small_objects(size: int) -> str:
    return json.dumps({"rows": [{"id": number % 900 + 100, "tag": "abc"} for number in range(size // 27)]})


def pieces(text: str) -> list[str]:
    return [text[start : start + DELTA_BYTES] for start in range(0, len(text), DELTA_BYTES)]


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def best_microseconds(works: list[Callable[[], object]], rounds: int, deltas: int) -> list[float]:
    times = [[cpu_seconds(work) for work in works] for _ in range(rounds)]
    return [min(column) / deltas * 1e6 for column in zip(*times, strict=True)]


def floor(payloads: list[bytes]) -> None:
    """The payloads are already cut out of their frames, and nothing is kept."""
    for payload in payloads:
        json.loads(payload)


def payloads_of(chunks: list[bytes]) -> list[bytes]:
    return [frame.data for frame in split_frames(b"".join(chunks)) if frame.data.startswith(b"{")]


def ours(dialect: str, chunks: list[bytes], expected: str) -> None:
    decoder = Decoder(Target(dialect), [TOOL], preview_leaks=True)
    for chunk in chunks:
        decoder.feed(chunk)
    decoder.close()
    calls = [call.arguments_text for call in decoder.reply.tool_calls if call.arguments]
    assert (decoder.reply.text or calls[0]) == expected


def ours_with_preview(dialect: str, chunks: list[bytes]) -> None:
    """The playground's own live view, repainted for every delta: decoding, the value so far, and the HTML."""
    from playground.pages.board.follower import Follower
    from playground.runs.models import Exchange

    follower = Follower(Exchange(id=1, target=Target(dialect)).with_values(conversation=Conversation(tools=[TOOL])))
    assert sum(len(follower.feed(200, follower.offset, chunk)) for chunk in chunks) > len(chunks)


def peer_microseconds(peer: Peer, dialect: str, chunks: list[bytes], text: str) -> float:
    # A short stream first, so that importing the peer and building its models is not counted.
    peer.prepare(dialect, wire.stream(dialect, calls=[wire.Call("a", "save", ["{", "}"])]))()
    gc.freeze()
    read, results = peer.prepare(dialect, chunks), []
    seconds = cpu_seconds(lambda: results.append(read()))
    assert results == [json.loads(text)]
    return seconds / len(pieces(text)) * 1e6


def row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def header(title: str, *cells: str) -> None:
    print(f"\n{title}, in µs of CPU per delta\n")
    row(*cells)
    row(*["---"] * len(cells))


def measure_calls(dialect: str, shape: Callable[[int], str], peers: list[Peer]) -> None:
    costs, floors, theirs = {}, {}, {}
    for label, size in SIZES.items():
        text = shape(size)
        chunks = wire.stream(dialect, calls=[wire.Call("a", "save", pieces(text))])
        works = [partial(ours, dialect, chunks, text), partial(floor, payloads_of(chunks))]
        costs[label], floors[label] = best_microseconds(works, ROUNDS[label], len(pieces(text)))
        if label == "100 KB":
            theirs = {
                peer: peer_microseconds(peer, dialect, chunks, text) for peer in peers if dialect in peer.dialects
            }
    middle, growth = costs["100 KB"], costs["1 MB"] / costs["10 KB"]
    beside = [f"{theirs[peer]:.1f} ({theirs[peer] / middle:.1f}×)" if peer in theirs else "" for peer in peers]
    row(dialect, shape.__name__, *costs.values(), growth, floors["100 KB"], middle / floors["100 KB"], *beside)


def measure_growth(name: str, prepare: Callable[[int], tuple[list[bytes], Callable[[], object]]]) -> None:
    costs, floors = {}, {}
    for label, size in SIZES.items():
        chunks, work = prepare(size)
        works = [work, partial(floor, payloads_of(chunks))]
        costs[label], floors[label] = best_microseconds(works, min(ROUNDS[label], 3), size // DELTA_BYTES)
    row(name, *costs.values(), costs["1 MB"] / costs["10 KB"], floors["100 KB"])


def preview(shape: Callable[[int], str], size: int) -> tuple[list[bytes], Callable[[], object]]:
    chunks = wire.stream("openai-chat", calls=[wire.Call("a", "save", pieces(shape(size)))])
    return chunks, partial(ours_with_preview, "openai-chat", chunks)


def prose(sample: str, size: int) -> tuple[list[bytes], Callable[[], object]]:
    text = (sample * size)[:size]
    chunks = wire.stream("openai-chat", pieces(text))
    return chunks, partial(ours, "openai-chat", chunks, text)


def leaked(size: int) -> tuple[list[bytes], Callable[[], object]]:
    text = long_string(size)
    chunks = wire.stream("openai-chat", pieces(f"[TOOL_CALLS]save[ARGS]{text}"))
    return chunks, partial(ours, "openai-chat", chunks, text)


def unquoted(size: int) -> tuple[list[bytes], Callable[[], object]]:
    words = ("lorem, ipsum {dolor} sit" * size)[: size - size % 24]
    chunks = wire.stream("openai-chat", pieces(f"call:save{{text:{words}}}"))
    return chunks, partial(ours, "openai-chat", chunks, json.dumps({"text": words}))


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    # Keeps the SDKs' many objects out of every collection.
    gc.freeze()
    peers = [peer for peer in PEERS if "--no-peers" not in sys.argv and find_spec(peer.module)]
    versions = (f"{name} {version(name)}" for peer in peers for name in peer.packages)
    print(f"Python {platform.python_version()}", *versions, sep=", ")
    beside = ("floor at 100 KB", "ours / floor", *(f"{peer.label} at 100 KB" for peer in peers))
    header("One call", "dialect", "arguments", *SIZES, "1 MB / 10 KB", *beside)
    for dialect in wire.FRAGMENTING_DIALECTS:
        for shape in (long_string, small_objects) if dialect in OFFICIAL.dialects else (small_objects,):
            measure_calls(dialect, shape, peers)
    header("Preview and leak scanning (openai-chat)", "input", *SIZES, "1 MB / 10 KB", beside[0])
    for shape in (long_string, small_objects):
        measure_growth(f"{shape.__name__} with the live preview", partial(preview, shape))
    measure_growth("plain text", partial(prose, "The quick brown dog, and so on.\n"))
    measure_growth("text of near-markers", partial(prose, NEAR_MARKERS))
    measure_growth("text of near-calls with no tokens", partial(prose, NEAR_STRIPPED))
    measure_growth("one long leaked call", leaked)
    measure_growth("one long leaked call with no quotes", unquoted)


if __name__ == "__main__":
    main()
