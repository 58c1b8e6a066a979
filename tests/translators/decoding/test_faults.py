import json
from pathlib import Path

import pytest

from tests.translators.decoding.wire import calls_of, codes, run
from translators.decoding.detect import detect_reply_dialect
from translators.tool import Tool

CASES = sorted(path.parent for path in (Path(__file__).parents[2] / "fixtures/faults").glob("*/*/case.json"))


def tools_of(case):
    request = case / "request.json"
    entries = json.loads(request.read_bytes())["tools"] if request.exists() else []
    functions = [entry.get("function", entry) for entry in entries]
    return [Tool(name=f["name"], parameters=f.get("parameters") or f.get("input_schema", {})) for f in functions]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_fault_is_decoded_and_named_in_any_chunking(case):
    meta, body = json.loads((case / "case.json").read_bytes()), next(case.glob("response.*")).read_bytes()
    dialect, expect, settings = meta["dialect"], meta["expect"], {"tools": tools_of(case), "status": meta["status"]}
    decoder, events = run(dialect, body, **settings)
    reply = decoder.reply
    assert reply.text.strip() == expect["text"].strip()
    assert calls_of(reply) == [(call["provider_id"], call["name"], call["arguments"]) for call in expect["tool_calls"]]
    assert (reply.error and {"message": reply.error.message}) == expect["error"]
    assert set(codes(reply)) - {"call-unfinished"} == set(expect["findings"])
    assert run(dialect, [bytes([byte]) for byte in body], **settings)[1] == events
    assert detect_reply_dialect(body) == (dialect if meta["status"] == 200 else None)
