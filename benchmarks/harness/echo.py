"""A provider that keeps its connections open, and at once sends the reply that `x-stainless-reply` holds.

Toolwire knows headers of that name as harmless. It would search the request for any other long value, as for a key.
"""

import asyncio
import re
from base64 import b64decode
from contextlib import suppress

import uvloop

HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"


async def answer(reader, writer):
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        while head := await reader.readuntil(b"\r\n\r\n"):
            await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            reply = b64decode(re.search(rb"(?i)x-stainless-reply: (\S+)", head)[1])
            writer.write(HEAD + b"%x\r\n%s\r\n0\r\n\r\n" % (len(reply), reply))
    writer.close()


async def serve():
    server = await asyncio.start_server(answer, "127.0.0.1", 0, limit=2**22)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(serve())
