import json
from pathlib import Path

import pytest

from playground.costs.tokens import estimate_input_tokens, tool_shares
from translators import DIALECTS, Conversation, Decoder, Message, Target, Text, Tool, encode_request

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = (Tool(name="short", parameters=SCHEMA), Tool(name="long", description="word " * 200, parameters=SCHEMA))


def body_in(dialect, text="Hello", tools=TOOLS):
    conversation = Conversation(messages=(Message(role="user", parts=(Text(text=text),)),), tools=tools)
    return json.dumps(encode_request(conversation, Target(dialect, model="m")).body).encode()


def test_the_estimate_is_within_a_factor_of_three_of_a_recorded_count():
    folder = Path(__file__).parents[1] / "fixtures/recorded/llamacpp/openai-chat/answer"
    decoder = Decoder(Target("openai-chat"))
    decoder.feed((folder / "response.sse").read_bytes())
    decoder.close()
    assert 1 / 3 < estimate_input_tokens((folder / "request.json").read_bytes()) / decoder.reply.usage.input_tokens < 3


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_word_counts_as_a_token_in_a_message_or_a_tool(dialect):
    plain = estimate_input_tokens(body_in(dialect))
    assert estimate_input_tokens(body_in(dialect, "Hello" + " word" * 50_000)) - plain == pytest.approx(50_000, abs=5)
    short, long = tool_shares(body_in(dialect), dialect, 1000)
    assert (short.name, long.name, long.tokens - short.tokens) == ("short", "long", pytest.approx(200, abs=5))
    assert long.share == long.tokens / 1000


@pytest.mark.parametrize("input_tokens", [None, 0, 1, 100])
def test_shares_never_exceed_the_whole(input_tokens):
    assert 0.8 < sum(each.share for each in tool_shares(body_in("anthropic"), "anthropic", input_tokens)) < 1


def test_a_models_tool_template_counts_only_with_tools():
    added = [estimate_input_tokens(body, "claude") - estimate_input_tokens(body) for body in
             (body_in("anthropic"), body_in("anthropic", tools=()))]  # fmt: skip
    assert added[0] > 300 > added[1]


def test_encoded_media_and_deferred_tools_are_not_counted_as_text():
    assert estimate_input_tokens(body_in("gemini", "aGk1" * 10_000)) < estimate_input_tokens(body_in("gemini"))
    body = b'{"tools": [{"name": "later", "input_schema": {}, "defer_loading": true}]}'
    assert tool_shares(body, "anthropic", 500)[0].tokens == 0


@pytest.mark.parametrize("body", [b"", b"\xff{", b"[1]", b'{"tools": 3, "messages": 4}', b"[" * 9999])
def test_what_is_no_request_has_no_tools(body):
    assert tool_shares(body, "openai-chat", None) == []
