import gzip
import random
import sys
import tracemalloc
import zlib

import brotli
import pytest

from playground.base.endings import Ending, ExchangeEnded
from playground.connections.inflating import STEP_BYTES, Inflater

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BODY = b'data: {"text": "again"}\n\n' * 9_000 + random.Random(0).randbytes(70_000)
PACKINGS = {
    "identity": ("identity", bytes),
    "no header": ("", bytes),
    "gzip": (" GZip", gzip.compress),
    "gzip members": ("x-gzip", lambda data: b"".join(map(gzip.compress, (data[:99], b"", data[99:])))),
    "padded gzip": ("gzip, identity", lambda data: gzip.compress(data) + b"\0\0\x1f\r\n"),
    "zlib": ("deflate", zlib.compress),
    "bare deflate": ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    "zstd": ("zstd", zstd.compress),
    "zstd frames": ("zstd", lambda data: b"".join(map(zstd.compress, (data[:99], b"", data[99:])))),
    "brotli": ("br", lambda data: brotli.compress(data, quality=2)),
}


@pytest.mark.parametrize("size", [1, 777, 10**6])
@pytest.mark.parametrize(("encoding", "pack"), PACKINGS.values(), ids=PACKINGS)
def test_any_split_gives_the_body_in_bounded_pieces(encoding, pack, size):
    body = BODY[:-69_000] if size == 1 and pack is not bytes else BODY
    packed, inflater = pack(body), Inflater(encoding)
    pieces = [piece for at in range(0, len(packed), size) for piece in inflater.feed(packed[at : at + size])]
    assert b"".join(pieces) == body
    assert 0 < min(map(len, pieces)) <= max(map(len, pieces)) <= STEP_BYTES


def test_what_a_server_flushed_comes_out_at_once():
    event, gz, zs, br = b"data: 1\n\n" * 20_000, zlib.compressobj(wbits=31), zstd.ZstdCompressor(), brotli.Compressor()
    flushers = {
        "gzip": lambda: gz.compress(event) + gz.flush(zlib.Z_SYNC_FLUSH),
        "zstd": lambda: zs.compress(event, zs.FLUSH_BLOCK),
        "br": lambda: br.process(event) + br.flush(),
    }
    for encoding, flush in flushers.items():
        inflater = Inflater(encoding)
        assert [b"".join(inflater.feed(flush())) for _ in range(2)] == [event, event]


@pytest.mark.parametrize("name", ["gzip", "zstd", "brotli"])
def test_a_bomb_is_inflated_only_as_far_as_it_is_read(name):
    encoding, pack = PACKINGS[name]
    bomb = pack(bytes(30_000_000))
    tracemalloc.start()
    first = next(Inflater(encoding).feed(bomb))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(first) == {0}
    assert peak < 1_000_000


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "zstd", "br"])
def test_damaged_data_breaks_the_exchange(encoding):
    with pytest.raises(ExchangeEnded, match=f"{encoding} compression is damaged") as raised:
        list(Inflater(encoding).feed(b"not compressed at all" * 9))
    assert raised.value.ending == Ending.BROKEN


@pytest.mark.parametrize("encoding", ["compress", "gzip, br"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(ExchangeEnded, match=f"compressed as '{encoding}'"):
        Inflater(encoding)
