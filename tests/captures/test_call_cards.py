import json
import re

import pytest

from tests.captures.test_captures import opened

PATCH = "*** Begin Patch\n*** Add File: <notes>.txt\n+one\n*** End Patch"
SLOW = {"type": "object", "properties": {"code": {"type": "string", "pattern": r"^(a|aa)+(?=b)\1$"}}}
REQUEST = {"model": "m", "input": "Go", "tools": [{"type": "function", "name": "look_up", "parameters": SLOW}]}
OUTPUT = [
    {"type": "custom_tool_call", "call_id": "c1", "name": "edit", "input": PATCH},
    {"type": "function_call", "call_id": "c2", "name": "look_up", "arguments": json.dumps({"code": "a" * 60})},
]
ENTRY = {
    "request": {
        "method": "POST",
        "url": "https://api.openai.com/v1/responses",
        "postData": {"text": json.dumps(REQUEST)},
    },
    "response": {"status": 200, "content": {"text": json.dumps({"object": "response", "output": OUTPUT})}},
}


@pytest.mark.django_db
def test_a_call_that_no_schema_judged_is_not_called_valid(client):
    _, page = opened(client, json.dumps({"log": {"entries": [ENTRY]}}))
    heads = re.findall(r'<header class="call-head".*?</header>', page, re.DOTALL)
    assert [re.findall(r'class="badge"[^>]*>([^<]*)', head) for head in heads] == [["free text"], ["unchecked"]]
    assert "Add File: &lt;notes&gt;.txt" in page
    assert "Nobody’s fault" in page
