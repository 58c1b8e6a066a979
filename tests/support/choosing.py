"""A stand-in that picks the tool whose description shares the most words with the message. It is no model."""

import json
import re

from tests.support.provider import Script, chat_call, chat_frame

USAGE = b'data: {"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}\n\n'


def _words(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def choose_by_description(request):
    """With a model name that ends in `-terse`, it never calls a tool."""
    body = json.loads(request.body)
    said = _words(json.dumps(body["messages"][-1]["content"]))
    tools = [each["function"] for each in body["tools"]]
    best = max(tools, key=lambda tool: len(said & _words(tool["description"])))
    if body["model"].endswith("-terse") or not said & _words(best["description"]):
        return Script([chat_frame({"content": "Fine."}), chat_frame(finish_reason="stop"), USAGE, b"data: [DONE]\n\n"])
    *opening, last = chat_call(best["name"], '{"query": "q"}')
    return Script([*opening, USAGE, last])


def tools_described(**descriptions):
    from playground.sessions.draft import ToolEntry
    from translators.tool import Tool

    schema = {"type": "object", "properties": {"query": {"type": "string"}}}
    return [ToolEntry(tool=Tool(name=name, description=text, parameters=schema)) for name, text in descriptions.items()]
