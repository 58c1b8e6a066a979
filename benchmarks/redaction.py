"""What redaction costs: for each delta beside decoding it, and for each megabyte beside parsing it.

uv run python -m benchmarks.redaction
"""

import json
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter, process_time, sleep

from benchmarks.harness import print_machine
from tests.translators.decoding import wire
from tests.translators.redaction.samples import NOISE, pieces
from translators import Decoder, Target
from translators.redaction import Redaction, StreamRedactor

KEY = "sk-proj-" + NOISE + NOISE[::-1]
ROOT = Path(__file__).parents[1]
PROSE = "".join(path.read_text() for path in sorted((ROOT / "docs").glob("*.md")))[:50_000]
CODE = "".join(path.read_text() for path in sorted((ROOT / "translators" / "schema").glob("*.py")))


def least_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        began = process_time()
        work()
        return process_time() - began

    return min(once() for _ in range(3))


def longest_stall_ms(work: Callable[[], object]) -> float:
    """How long another thread had to wait."""
    worker, longest = threading.Thread(target=work), 0.0
    worker.start()
    while worker.is_alive():
        began = perf_counter()
        sleep(0.001)
        longest = max(longest, perf_counter() - began)
    return longest * 1000


def feed(make: Callable[[], StreamRedactor | Decoder], frames: list[bytes]) -> list[object]:
    return list(map(make().feed, frames))


def redact(body: bytes) -> bytes:
    return Redaction().body(body, "the body")


def main() -> None:
    print_machine()
    for dialect in ("openai-chat", "anthropic", "bedrock-converse"):
        frames = wire.stream(dialect, pieces(PROSE, 5))
        redacting = partial(feed, partial(StreamRedactor, [KEY]), frames)
        decoding = partial(feed, partial(Decoder, Target(dialect)), frames)
        ours, baseline = (least_seconds(work) / len(frames) * 1e6 for work in (redacting, decoding))
        held = redacting().count(b"")
        print(f"{dialect}: {ours:.1f} µs a delta (decoding: {baseline:.1f}); {held} of {len(frames):,} waited")
    for megabytes in (1.2, 12):
        turns = pieces((CODE * 200)[: int(megabytes * 1e6)], 6_000)
        messages = [{"role": "user", "content": text} for text in turns]
        body = json.dumps({"messages": messages, "api_key": KEY}).encode()
        ours, baseline = (least_seconds(partial(work, body)) * 1000 for work in (redact, json.loads))
        stall = longest_stall_ms(partial(redact, body))
        print(
            f"{megabytes} MB: {ours:.0f} ms (json.loads: {baseline:.0f}); another thread waited {stall:.0f} ms at most"
        )


if __name__ == "__main__":
    main()
