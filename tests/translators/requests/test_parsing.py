"""Requests as other clients write them. All are synthetic."""

import pytest

from tests.translators.requests.samples import codes
from translators.conversation import ToolChoice
from translators.errors import InputError
from translators.requests import encode_request, parse_request, parse_target
from translators.target import Target

HI = {"role": "user", "content": "Hi."}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}


def outline(conversation):
    return [(message.role, [part.type for part in message.parts]) for message in conversation.messages]


UNCHANGED = {
    "openai-chat": (
        "messages",
        [
            {
                "role": "user",
                "content": [{"type": "text", "text": "See:"}, {"type": "image_url", "image_url": {"url": "u"}}],
            },
            {
                "role": "assistant",
                "content": [{"type": "thinking", "thinking": []}, {"type": "text", "text": "A cat."}],
            },
        ],
    ),
    "openai-responses": (
        "input",
        [
            {"role": "user", "content": [{"type": "input_image", "image_url": "u"}]},
            {"type": "web_search_call", "id": "ws_1", "status": "completed"},
        ],
    ),
    "anthropic": (
        "messages",
        [
            {
                "role": "user",
                "content": [IMAGE, {"type": "text", "text": "Hi.", "cache_control": {"type": "ephemeral"}}],
            },
            {
                "role": "assistant",
                "content": [
                    {"type": "redacted_thinking", "data": "x"},
                    {"type": "tool_use", "id": "u1", "name": "t", "input": {}},
                ],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "u1", "content": [IMAGE]}]},
        ],
    ),
    "gemini": (
        "contents",
        [
            {"role": "user", "parts": [{"inlineData": {"mimeType": "image/png", "data": "AA=="}}]},
            {"role": "model", "parts": [{"text": "A cat."}, {"text": "", "thoughtSignature": "AA=="}]},
        ],
    ),
    "gemini-interactions": (
        "input",
        [
            {"type": "user_input", "content": [{"type": "image", "uri": "u"}]},
            {"type": "google_search_call", "id": "g1"},
            {"type": "model_output", "content": [{"type": "image", "uri": "v"}]},
        ],
    ),
    "bedrock-converse": (
        "messages",
        [
            {"role": "user", "content": [{"text": "Hi."}, {"cachePoint": {"type": "default"}}]},
            {
                "role": "assistant",
                "content": [
                    {"toolUse": {"toolUseId": "s1", "name": "run", "input": {}, "type": "server_tool_use"}},
                    {"toolResult": {"toolUseId": "s1", "content": []}},
                ],
            },
        ],
    ),
    "ollama": ("messages", [{"role": "user", "content": "See:", "images": ["AA=="]}]),
    "cohere": (
        "messages",
        [
            {
                "role": "assistant",
                "tool_calls": [{"id": "c", "type": "function", "function": {"name": "t", "arguments": "{}"}}],
            },
            {"role": "tool", "tool_call_id": "c", "content": [{"type": "document", "document": {"data": {"a": "b"}}}]},
        ],
    ),
}


@pytest.mark.parametrize("dialect", UNCHANGED)
def test_blocks_with_no_neutral_meaning_go_back_unchanged(dialect):
    field, history = UNCHANGED[dialect]
    target = Target(dialect)
    assert encode_request(parse_request({field: history}, target), target).body[field] == history


def test_a_result_made_of_documents_keeps_its_data_in_a_hand_off():
    conversation = parse_request({"messages": UNCHANGED["cohere"][1]}, Target("cohere"))
    sent = encode_request(conversation, Target("openai-chat"))
    assert sent.body["messages"][1]["content"] == '[{"a": "b"}]'


def test_an_image_in_a_result_is_reported_moved_in_a_hand_off():
    conversation = parse_request({"messages": UNCHANGED["anthropic"][1]}, Target("anthropic"))
    sent = encode_request(conversation, Target("openai-chat"))
    assert [(f.code, f.severity) for f in sent.findings if f.pointer == "/messages/2/parts/0/media/0"] == [
        ("media-moved", "warning")
    ]


def test_gemini_in_snake_case_with_results_matched_by_name():
    body = {
        "system_instruction": {"parts": {"text": "Be brief."}},
        "contents": [
            {"parts": [{"text": "Hi."}]},
            {"role": "model", "parts": [{"function_call": {"name": name, "args": {"my_key": 1}}} for name in "ab"]},
            {
                "role": "function",
                "parts": [{"function_response": {"name": n, "response": {"output": n}}} for n in "ba"],
            },
        ],
        "tool_config": {"function_calling_config": {"mode": "any", "allowed_function_names": ["a"]}},
        "generation_config": {"max_output_tokens": 7, "top_k": 2},
    }
    conversation = parse_request(body, Target("gemini"))
    calls, results = (message.parts for message in conversation.messages[1:])
    assert [(result.call_id, result.content) for result in results] == [(calls[1].id, "b"), (calls[0].id, "a")]
    assert (calls[0].arguments, conversation.system, conversation.findings) == ({"my_key": 1}, "Be brief.", ())
    assert conversation.tool_choice == ToolChoice(mode="named", name="a")
    lane = parse_target(body, Target("gemini"), "/v1beta/models/gemini-4-neon:generateContent")
    assert lane == Target(
        "gemini", model="gemini-4-neon", stream=False, max_tokens=7, extra_body={"generationConfig": {"topK": 2}}
    )


def test_interactions_turns_with_roles():
    turns = [HI, {"role": "model", "content": [{"type": "function_call", "id": "c", "name": "t", "arguments": {}}]}]
    turns.append({"role": "user", "content": [{"type": "function_result", "call_id": "c", "result": "ok"}]})
    conversation = parse_request({"input": turns}, Target("gemini-interactions"))
    assert outline(conversation) == [("user", ["text"]), ("assistant", ["call"]), ("tool", ["result"])]


def test_an_id_that_is_reused_each_turn_pairs_with_its_own_result():
    turn = {"role": "assistant", "tool_calls": [{"id": "0", "function": {"name": "t", "arguments": "{}"}}]}
    history = [turn, {"role": "tool", "tool_call_id": "0", "content": "ok"}] * 2
    parts = [message.parts[0] for message in parse_request({"messages": history}, Target("openai-chat")).messages]
    assert parts[0].id == parts[1].call_id != parts[2].id == parts[3].call_id


def test_an_orphan_is_not_mistaken_for_the_answer_to_a_call_with_a_derived_id():
    turn = {"role": "assistant", "tool_calls": [{"id": "0", "function": {"name": "t", "arguments": "{}"}}] * 2}
    results = [{"role": "tool", "tool_call_id": call_id, "content": "ok"} for call_id in ("0", "call_2")]
    target = Target("openai-chat")
    sent = encode_request(parse_request({"messages": [turn, *results]}, target), target)
    assert {"orphan-result", "missing-result"} <= set(codes(sent.findings))


def test_a_pasted_id_that_its_own_endpoint_refuses_is_mapped():
    target = Target("openai-chat", "mistral")
    turn = {"role": "assistant", "tool_calls": [{"id": "call_1", "function": {"name": "t", "arguments": "{}"}}]}
    assert len(encode_request(parse_request({"messages": [turn]}, target), target).call_ids["call_1"]) == 9


def test_what_is_left_out_is_said_with_its_place():
    body = {
        "messages": [
            {"role": "system", "content": [IMAGE]},
            HI | {"name": "ann"},
            {"role": "assistant", "content": ""},
        ],
        "tools": [{"type": "web_search"}],
        "tool_choice": {"type": "file_search"},
    }
    conversation = parse_request(body, Target("openai-chat"))
    assert outline(conversation) == [("user", ["text"])]
    places = ["/messages/0/content/0", "/messages/1/name", "/messages/2", "/tool_choice"]
    assert [finding.pointer for finding in conversation.findings] == places


def test_tools_past_the_limit_do_not_lose_the_messages():
    conversation = parse_request({"messages": [HI], "functions": [{"name": "t"}] * 1001}, Target("openai-chat"))
    assert (outline(conversation), codes(conversation.findings)) == ([("user", ["text"])], ["wrong-shape"])


def test_a_body_that_nests_too_deep_is_refused():
    value = []
    for _ in range(5000):
        value = [value]
    with pytest.raises(InputError, match="nested more than"):
        parse_request({"messages": value}, Target("openai-chat"))


@pytest.mark.parametrize("text", ["[" * 5000, '{"a": 1e999}', '{"a": NaN}', "[1]", '{"a": ' + "9" * 5000 + "}"])
def test_arguments_that_are_no_usable_object_stay_text(text):
    body = {"input": [{"type": "function_call", "call_id": "c", "name": "t", "arguments": text}]}
    (call,) = parse_request(body, Target("openai-responses")).messages[0].parts
    assert (call.arguments, call.arguments_text) == (None, text)


def test_half_a_surrogate_pair_in_a_message_reaches_the_wire_escaped():
    target = Target("openai-chat")
    conversation = parse_request({"messages": [{"role": "user", "content": "cut \ud83d"}]}, target)
    assert b'"cut \\ud83d"' in encode_request(conversation, target).content


def test_unknown_and_mistyped_settings_become_extra_json():
    body = {
        "messages": [HI],
        "temperature": "hot",
        "stop": None,
        "thinking": {"type": "enabled", "budget_tokens": 2000},
    }
    lane = parse_target(body, Target("anthropic", model="m", temperature=1, host="h.test"))
    extra = {"temperature": "hot", "thinking": body["thinking"]}
    assert lane == Target("anthropic", model="m", stream=False, extra_body=extra, host="h.test")
