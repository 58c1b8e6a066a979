"""A scripted provider on a real loopback socket."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

# As a step of a body: hang up without ending it.
RESET = object()


@dataclass
class Script:
    """`body` yields bytes to write, a `threading.Event` to wait for, or `RESET`."""

    body: object = ()
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "text/event-stream"})


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: bytes


def chat_frame(delta=None, finish_reason=None):
    choice = {"index": 0, "delta": delta or {}, "finish_reason": finish_reason}
    return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()


def chat_fragment(text):
    return chat_frame({"tool_calls": [{"index": 0, "function": {"arguments": text}}]})


def chat_call(name, *steps):
    """A Chat Completions stream with one call. Each text is a fragment of its arguments; other steps pass through."""
    yield chat_frame({"tool_calls": [{"index": 0, "id": "call_a", "function": {"name": name, "arguments": ""}}]})
    for step in steps:
        yield chat_fragment(step) if isinstance(step, str) else step
    yield chat_frame(finish_reason="tool_calls") + b"data: [DONE]\n\n"


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        # Played in order; the last one repeats. One may also be a function of the request.
        self.scripts = []
        self.received = []
        self.hung_up = threading.Event()
        self.closing = threading.Event()

    def answer(self, *body, **details):
        self.scripts.append(Script(body, **details))


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        while "transfer-encoding" in self.headers and (
            chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]
        ):
            body += chunk
        request = Received(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.received.append(request)
        scripts = self.server.scripts
        script = scripts.pop(0) if len(scripts) > 1 else scripts[0]
        self.close_connection = True
        try:
            self._play(script(request) if callable(script) else script)
        except OSError:
            self.server.hung_up.set()

    do_GET = do_PUT = do_DELETE = do_POST

    def _play(self, script):
        self.send_response(script.status)
        for name, value in {**script.headers, "transfer-encoding": "chunked", "connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()
        for step in script.body:
            if step is RESET:
                return
            if isinstance(step, threading.Event):
                self._wait_for(step)
            elif step:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(step), step))
        self.wfile.write(b"0\r\n\r\n")

    def _wait_for(self, event):
        self.connection.settimeout(0.02)
        while not event.is_set():
            with suppress(TimeoutError):
                if self.server.closing.is_set() or not self.connection.recv(1):
                    raise ConnectionResetError
        self.connection.settimeout(None)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
