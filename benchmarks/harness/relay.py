"""The baseline: passes a provider's bytes to websockets, with no parsing, storage or rendering.

A socket's path is its room. A message that lists model names starts a stream for each, shown to that room.
"""

import asyncio
import json
import sys
from collections import defaultdict

import uvloop
from websockets.asyncio.server import broadcast, serve

ROOMS = defaultdict(set)


async def stream(model, room):
    reader, writer = await asyncio.open_connection("127.0.0.1", int(sys.argv[1]))
    body = json.dumps({"model": model}).encode()
    writer.write(b"POST / HTTP/1.1\r\ncontent-length: %d\r\n\r\n%s" % (len(body), body))
    while chunk := await reader.read(1 << 20):
        broadcast(room, chunk.decode())
    writer.close()


async def watch(socket):
    room = ROOMS[socket.request.path]
    room.add(socket)
    await socket.send("ready")
    try:
        async for message in socket:
            await asyncio.gather(*(stream(model, room) for model in json.loads(message)))
            broadcast(room, "ended")
    finally:
        room.discard(socket)


async def main():
    async with serve(watch, "127.0.0.1", 0, compression=None, backlog=1024) as server:
        print(server.sockets[0].getsockname()[1], flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(main())
