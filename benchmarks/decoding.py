"""CPU time per delta, from bytes to a finished call, beside the `json.loads` floor and the peers.

    uv run python -m benchmarks.decoding [--no-peers]

Deltas are 8 bytes and each network chunk is one frame. Our figures and the floor's are the best of several rounds,
taken in turn; a peer runs once, at 100 KB, through its own client over a mock transport.
"""

import gc
import importlib
import json
import platform
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import anthropic
import openai

from tests.translators.decoding import wire
from translators.decoding import Decoder
from translators.decoding.partial_json import parse_prefix
from translators.events import ArgumentsDelta
from translators.framing import split_frames
from translators.target import Target
from translators.tool import Tool

DELTA_BYTES = 8
SIZES = {"10 KB": 10_000, "100 KB": 100_000, "1 MB": 1_000_000}
ROUNDS = {"10 KB": 15, "100 KB": 5, "1 MB": 2}
# The live view repaints every 33 ms, which is every third delta at 100 a second, and parses only this much.
DELTAS_PER_REPAINT = 3
PREVIEW_CHARACTERS = 8_000
TOOL = Tool(name="save", parameters={"type": "object"})
MESSAGES: Any = [{"role": "user", "content": "Save it."}]
NEAR_MARKERS = '<tool_cal <xai:functio [TOOL_CALL <|tool_call_ <invok <｜DSML｜ `a` {"name" functools </tool_cal\n'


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
    decoder = Decoder(Target(dialect), [TOOL])
    for chunk in chunks:
        decoder.feed(chunk)
    decoder.close()
    calls = [call.arguments_text for call in decoder.reply.tool_calls if call.arguments]
    assert (decoder.reply.text or calls[0]) == expected


def ours_with_preview(dialect: str, chunks: list[bytes]) -> None:
    decoder, shown, is_stale = Decoder(Target(dialect), [TOOL]), "", False
    for number, chunk in enumerate(chunks):
        for event in decoder.feed(chunk):
            if type(event) is ArgumentsDelta and len(shown) < PREVIEW_CHARACTERS:
                shown, is_stale = shown + event.text, True
        if is_stale and number % DELTAS_PER_REPAINT == 0:
            parse_prefix(shown)
            is_stale = False
    decoder.close()
    assert decoder.reply.tool_calls[0].arguments


def http_client(sdk: Any, chunks: list[bytes]) -> Any:
    """Each SDK takes a client of the HTTP package that it was built on."""
    http = importlib.import_module(sdk.DefaultHttpxClient.__mro__[1].__module__.partition(".")[0])
    headers = {"content-type": "text/event-stream"}
    transport = http.MockTransport(lambda _: http.Response(200, headers=headers, content=iter(chunks)))
    return http.Client(transport=transport)


def openai_chat(chunks: list[bytes]) -> Callable[[], Any]:
    client = openai.OpenAI(api_key="none", base_url="http://localhost", http_client=http_client(openai, chunks))

    def read() -> Any:
        with client.chat.completions.stream(model="model", messages=MESSAGES) as stream:
            return json.loads(stream.get_final_completion().choices[0].message.tool_calls[0].function.arguments)

    return read


def openai_responses(chunks: list[bytes]) -> Callable[[], Any]:
    client = openai.OpenAI(api_key="none", base_url="http://localhost", http_client=http_client(openai, chunks))

    def read() -> Any:
        with client.responses.stream(model="model", input="Save it.") as stream:
            return json.loads(stream.get_final_response().output[0].arguments)

    return read


def anthropic_messages(chunks: list[bytes]) -> Callable[[], Any]:
    http = http_client(anthropic, chunks)
    client = anthropic.Anthropic(api_key="none", base_url="http://localhost", http_client=http)

    def read() -> Any:
        with client.messages.stream(model="model", max_tokens=1, messages=MESSAGES) as stream:
            return stream.get_final_message().content[0].input

    return read


OFFICIAL_HELPERS = {"openai-chat": openai_chat, "openai-responses": openai_responses, "anthropic": anthropic_messages}


def official_microseconds(dialect: str, chunks: list[bytes], text: str) -> float:
    # A short stream first, so that building the SDK's models is not counted.
    OFFICIAL_HELPERS[dialect](wire.stream(dialect, calls=[wire.Call("a", "save", ["{", "}"])]))()
    read, results = OFFICIAL_HELPERS[dialect](chunks), []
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


def measure_calls(dialect: str, shape: Callable[[int], str], *, with_peers: bool) -> None:
    costs, floors, peer = {}, {}, None
    for label, size in SIZES.items():
        text = shape(size)
        chunks = wire.stream(dialect, calls=[wire.Call("a", "save", pieces(text))])
        works = [partial(ours, dialect, chunks, text), partial(floor, payloads_of(chunks))]
        costs[label], floors[label] = best_microseconds(works, ROUNDS[label], len(pieces(text)))
        if with_peers and label == "100 KB" and dialect in OFFICIAL_HELPERS:
            peer = official_microseconds(dialect, chunks, text)
    middle, growth = costs["100 KB"], costs["1 MB"] / costs["10 KB"]
    beside_peer = (peer, peer / middle) if peer else ("", "")
    row(dialect, shape.__name__, *costs.values(), growth, floors["100 KB"], middle / floors["100 KB"], *beside_peer)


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


def main() -> None:
    # Keeps the SDKs' many objects out of every collection.
    gc.freeze()
    print(f"Python {platform.python_version()}, openai {version('openai')}, anthropic {version('anthropic')}")
    beside = ("floor at 100 KB", "ours / floor", "official helper at 100 KB", "helper / ours")
    header("One call", "dialect", "arguments", *SIZES, "1 MB / 10 KB", *beside)
    for dialect in wire.FRAGMENTING_DIALECTS:
        for shape in (long_string, small_objects) if dialect in OFFICIAL_HELPERS else (small_objects,):
            measure_calls(dialect, shape, with_peers="--no-peers" not in sys.argv)
    header("Preview and leak scanning (openai-chat)", "input", *SIZES, "1 MB / 10 KB", beside[0])
    for shape in (long_string, small_objects):
        measure_growth(f"{shape.__name__} with the live preview", partial(preview, shape))
    measure_growth("plain text", partial(prose, "The quick brown dog, and so on.\n"))
    measure_growth("text of near-markers", partial(prose, NEAR_MARKERS))
    measure_growth("one long leaked call", leaked)


if __name__ == "__main__":
    main()
