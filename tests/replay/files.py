"""Session files and HARs made of given exchanges, and a replay of one in this process."""

import io
import json
import socket
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx

from playground.commands.child import serving
from playground.replay.app import SERVER_OPTIONS, ReplayApp
from playground.replay.recordings import read_recordings
from playground.session_files.format import Body
from translators import Conversation, Target
from translators.replay import Matcher
from translators.reply import Reply

URL = "https://api.openai.com/v1/chat/completions"
START = datetime(2026, 1, 1, tzinfo=UTC)


def request(text="Hello"):
    return {"model": "m", "messages": [{"role": "user", "content": text}]}


def exchange(body, *chunks, dialect="openai-chat", at_s=0, **fields):
    """`body` is bytes or JSON. A chunk is bytes, or bytes with its time."""
    timed = [chunk if isinstance(chunk, tuple) else (chunk, None) for chunk in chunks]
    return {
        "parent": None,
        "trial": 0,
        "lane": {"id": "a", "connection": "provider", "dialect": dialect},
        "connection_label": "",
        "is_pasted": False,
        "target": vars(Target(dialect, model="m")),
        "conversation": Conversation().model_dump(mode="json"),
        "url": URL,
        "request_headers": {},
        "request_body": Body.of(body if isinstance(body, bytes) else json.dumps(body).encode()).model_dump(),
        "request_findings": [],
        "state": "done" if fields.get("ending", "finished") == "finished" else "failed",
        "started_at": (START + timedelta(seconds=at_s)).isoformat(),
        "status": 200,
        "response_headers": {"content-type": "text/event-stream"},
        "response_body": Body.of(b"".join(data for data, _ in timed)).model_dump(),
        "chunks": [(len(data), at_ms) for data, at_ms in timed],
        "ending": "finished",
        "ending_detail": "",
        "reply": Reply(issuer={"dialect": dialect, "provider": "custom"}).model_dump(mode="json"),
        "blocks": [],
        "first_token_ms": None,
        "duration_ms": None,
    } | fields


def session_file(*exchanges):
    """Each exchange is a run."""
    runs = [
        {"number": at, "created_at": START.isoformat(), "trials": 1, "inputs": {}, "exchanges": [each | {"id": at}]}
        for at, each in enumerate(exchanges, 1)
    ]
    return json.dumps(
        {"format": "toolwire-session", "version": 1, "title": "Test", "inputs": {}, "runs": runs}
    ).encode()


@contextmanager
def replaying(data, *, pace=False):
    """Yield a client of the replay, and the app. What it reported is in `app.lines`."""
    lines = []
    app = ReplayApp(read_recordings(io.BytesIO(data), Matcher()).matcher, lines.append, pace)
    app.lines = lines
    with socket.create_server(("127.0.0.1", 0)) as listener, serving(app, listener, **SERVER_OPTIONS):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=address, trust_env=False, verify=False) as client:
            yield client, app
