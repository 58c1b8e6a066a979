"""Fuzzes the framing, the eight decoders and the leak scanner with atheris.

    uv run --group fuzz python -m benchmarks.fuzz_decoding bytes|shapes|leaks [-max_total_time=120]

`bytes` mutates whole bodies. `shapes` keeps the JSON valid and changes its values and the order of frames, which
reaches the readers. A failing input is saved as `crash-*` in the working folder.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["translators"]):
    from tests.translators.decoding import wire
    from tests.translators.leaks.test_scanner import ADD, EXAMPLES, scan_pieces
    from translators.decoding.detect import detect_reply_dialect
    from translators.decoding.partial_json import parse_prefix
    from translators.framing import split_frames

FAULTS = Path(__file__).parent.parent / "tests/fixtures/faults"
CALLS = [wire.Call("a", "add", ['{"a"', ":1}"]), wire.Call("b", "add", ['{"s":"é"}'])]
ODD_VALUES = [None, True, 0, 1, -1, 1.5, float("inf"), 10**30, "", "a", "add", "{}", "\ud83d", [], [None], [{}], {}]


def bodies() -> Iterator[tuple[str, bytes]]:
    for dialect in wire.DIALECTS:
        yield dialect, b"".join(wire.stream(dialect, ["Hi ", "there"], CALLS))
    for path in sorted(FAULTS.glob("*/*/response.*")):
        yield path.parent.parent.name, path.read_bytes()


def check_body(dialect: str, body: bytes, step: int, status: int = 200) -> None:
    pieces = [body[start : start + step] for start in range(0, len(body), step)]
    whole, split = (wire.run(dialect, chunks, tools=[ADD], status=status) for chunks in (body, pieces))
    assert (whole[0].reply, whole[0].frames, whole[1]) == (split[0].reply, split[0].frames, split[1])


def fuzz_bytes(data: bytes) -> None:
    choice, step, body = int.from_bytes(data[:1]), int.from_bytes(data[1:2]) + 1, data[2:]
    check_body(wire.DIALECTS[choice % len(wire.DIALECTS)], body, step, 400 if choice > 240 else 200)
    detect_reply_dialect(body)
    json.dumps(parse_prefix(body.decode(errors="surrogateescape")), allow_nan=False, ensure_ascii=False).encode()


def slots_in(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots_in(value[key])


def fuzz_shapes(data: bytes) -> None:
    choices = atheris.FuzzedDataProvider(data)
    dialect, saved = choices.PickValueInList(STREAMS)
    frames = json.loads(saved)
    for _ in range(choices.ConsumeIntInRange(1, 8)):
        frame = choices.PickValueInList(frames)
        slots = list(slots_in(frame[1]))
        action = choices.ConsumeIntInRange(0, 3)
        if action == 0 or not slots:
            frames.insert(choices.ConsumeIntInRange(0, len(frames)), json.loads(json.dumps(frame)))
            continue
        holder, key = choices.PickValueInList(slots)
        if action == 1:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(choices.PickValueInList(ODD_VALUES)))
    frame_of = wire.aws_event if dialect == "bedrock-converse" else lambda _, payload: wire.sse(payload)
    wire.run(dialect, [frame_of(name, payload) for name, payload in frames], tools=[ADD])


def fuzz_leaks(data: bytes) -> None:
    text = data.decode(errors="ignore")
    whole = scan_pieces([text])
    assert scan_pieces(text) == whole
    assert whole[1] or whole[0] == text


def saved_frames(body: bytes) -> str:
    return json.dumps([(f.name, json.loads(f.data)) for f in split_frames(body) if f.data.startswith(b"{")])


STREAMS = [(dialect, saved) for dialect, body in bodies() if (saved := saved_frames(body)) != "[]"]
TARGETS: dict[str, tuple[Callable[[bytes], None], list[bytes]]] = {
    "bytes": (fuzz_bytes, [bytes([wire.DIALECTS.index(dialect), 40]) + body for dialect, body in bodies()]),
    "shapes": (fuzz_shapes, [bytes(range(start, start + 64)) for start in range(128)]),
    "leaks": (fuzz_leaks, [markup.encode() for _, markup in EXAMPLES]),
}


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(__doc__)
    target, seeds = TARGETS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, "-timeout=20", *sys.argv[2:]], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
