"""Whole exchanges with the simulator: through our encoder and decoder, or over a loopback socket."""

import asyncio
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from playground.simulator import BASE_URL, TRIAL_HEADER, SimulatorTransport
from translators.conversation import Conversation, Message
from translators.decoding.decoder import Decoder
from translators.parts import Text
from translators.providers import request_url
from translators.requests import encode_request
from translators.tool import Tool

WEATHER = Tool(
    name="get_weather",
    description="Get the weather forecast for a city.",
    parameters={
        "type": "object",
        "properties": {
            "city": {"type": "string"},
            "unit": {"type": "string", "enum": ["celsius", "fahrenheit"]},
            "days": {"type": "integer", "minimum": 1, "maximum": 2},
        },
        "required": ["city"],
    },
)
SEARCH = Tool(
    name="search_docs",
    description="Search the documentation.",
    parameters={"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
)
QUESTION = "What is the weather in Paris and Oslo?"
PARIS = {"city": "Paris", "unit": "celsius", "days": 2}
OSLO = PARIS | {"city": "Oslo"}


def asking(text=QUESTION, tools=(SEARCH, WEATHER), **fields):
    return Conversation(messages=(Message(role="user", parts=(Text(text=text),)),), tools=tuple(tools), **fields)


def send(method, url, **request):
    async def exchange():
        async with httpx.AsyncClient(transport=SimulatorTransport(pace=0)) as client:
            return await client.request(method, url, **request)

    return asyncio.run(exchange())


def respond(conversation, target, trial=0):
    sent = encode_request(conversation, target)
    headers = {**sent.headers, TRIAL_HEADER: str(trial)}
    return send("POST", request_url(BASE_URL, sent.path, target), content=sent.content, headers=headers)


def decode(body, target, tools=(), status=200):
    decoder = Decoder(target, tools=tools, status=status)
    decoder.feed(body)
    decoder.close()
    return decoder.reply


def ask(conversation, target, trial=0):
    response = respond(conversation, target, trial)
    return decode(response.content, target, conversation.tools, response.status_code)


def calls_of(reply):
    return [(call.name, call.arguments) for call in reply.tool_calls]


@dataclass
class Served:
    path: str
    headers: httpx.Headers
    body: bytes
    response: httpx.Response


@contextmanager
def loopback_simulator(tls=None):
    """Yield the address of a simulator on a real socket, and the list of what it has served."""
    served = []

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = httpx.Headers(list(self.headers.items()))
            response = send(self.command, BASE_URL + self.path, content=body, headers=headers)
            served.append(Served(self.path, headers, body, response))
            self.send_response(response.status_code)
            for name, value in {**response.headers, "content-length": len(response.content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(response.content)

        do_GET = do_POST

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", served
        finally:
            server.shutdown()
