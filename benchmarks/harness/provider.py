"""A Chat Completions provider that streams one call. Its model name says how: `count=500,rate=50,wait=0.2`.

With `size=8`, deltas are that many bytes of filler. Otherwise each is a stamp: its lane, its number and the moment
it was written, on the monotonic clock that all processes share.
"""

import asyncio
import itertools
import json
import re
import time
from contextlib import suppress

import uvloop

from tests.support.provider import chat_call, chat_fragment, chat_frame

# 25 characters, which divides the length of a page, so that no stamp is split between two.
STAMP = re.compile(r"T(\d{4})(\d{5})(\d{14});")
HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n"
LANES = itertools.count()


def now_us():
    return time.monotonic_ns() // 1000


async def answer(reader, writer):
    head = await reader.readuntil(b"\r\n\r\n")
    request = json.loads(await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1])))
    asked_at, lane = time.monotonic(), next(LANES) % 10_000
    plan = {name: float(value) for name, value in (pair.split("=") for pair in request["model"].split(","))}
    writer.write(HEAD)
    await asyncio.sleep(plan.get("wait", 0))
    began = time.monotonic()
    # The true time to first token travels in the arguments.
    opening = next(chat_call("search_docs")) + chat_fragment(f'{{"query": "W{(began - asked_at) * 1000:08.2f};')
    for number in range(int(plan["count"])):
        if (early_s := began + number / plan["rate"] - time.monotonic()) > 0.001:
            await asyncio.sleep(early_s)
        text = "lorem ipsum"[: int(plan["size"])] if "size" in plan else f"T{lane:04}{number:05}{now_us():014};"
        writer.write(opening + chat_fragment(text))
        opening = b""
        await writer.drain()
    writer.write(chat_fragment('"}') + chat_frame(finish_reason="tool_calls") + b"data: [DONE]\n\n")
    writer.close()


async def answer_until_hung_up(reader, writer):
    # uvloop reports a write to a closed socket as a RuntimeError.
    with suppress(ConnectionError, RuntimeError):
        await answer(reader, writer)


async def serve():
    server = await asyncio.start_server(answer_until_hung_up, "127.0.0.1", 0, backlog=512)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve())
