"""The providers' own clients write the requests here and read the replies, over a real socket."""

import json

import anthropic
import botocore.session
import cohere
import ollama
import openai
import pytest
from google import genai

from playground.simulator import SCENARIOS
from tests.simulator.exchanges import QUESTION, WEATHER, calls_of, decode, loopback_simulator
from tests.support.dialects import WITH_SDK
from translators.target import Target

FUNCTION = {"name": WEATHER.name, "description": WEATHER.description, "parameters": WEATHER.parameters}
NESTED = [{"type": "function", "function": FUNCTION}]
FLAT = [{"type": "function", **FUNCTION}]
MESSAGES = [{"role": "user", "content": QUESTION}]


@pytest.fixture(scope="module")
def server():
    with loopback_simulator() as running:
        yield running


def parsed(calls):
    return [(name, json.loads(text)) for name, text in calls]


def read_chat(url, model, stream):
    completions = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0).chat.completions
    if stream:
        with completions.stream(model=model, messages=MESSAGES, tools=NESTED) as events:
            completion = events.get_final_completion()
    else:
        completion = completions.create(model=model, messages=MESSAGES, tools=NESTED)
    return parsed((call.function.name, call.function.arguments) for call in completion.choices[0].message.tool_calls)


def read_responses(url, model, stream):
    responses = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0).responses
    if stream:
        with responses.stream(model=model, input=QUESTION, tools=FLAT) as events:
            response = events.get_final_response()
    else:
        response = responses.create(model=model, input=QUESTION, tools=FLAT)
    return parsed((item.name, item.arguments) for item in response.output if item.type == "function_call")


def read_anthropic(url, model, stream):
    messages = anthropic.Anthropic(base_url=url, api_key="none", max_retries=0).messages
    tools = [{"name": WEATHER.name, "input_schema": WEATHER.parameters}]
    if stream:
        with messages.stream(model=model, max_tokens=500, messages=MESSAGES, tools=tools) as events:
            message = events.get_final_message()
    else:
        message = messages.create(model=model, max_tokens=500, messages=MESSAGES, tools=tools)
    return [(block.name, block.input) for block in message.content if block.type == "tool_use"]


def google_client(url):
    return genai.Client(
        vertexai=False, api_key="none", http_options={"base_url": url, "retry_options": {"attempts": 1}}
    )


def read_gemini(url, model, stream):
    client = google_client(url)
    tools = [{"function_declarations": [{"name": WEATHER.name, "parameters_json_schema": WEATHER.parameters}]}]
    request = {"model": model, "contents": QUESTION, "config": {"tools": tools}}
    chunks = client.models.generate_content_stream(**request) if stream else [client.models.generate_content(**request)]
    calls = []
    for call in (call for chunk in chunks for call in chunk.function_calls or ()):
        if call.name:
            calls.append((call.name, call.args or {}))
        for patch in call.partial_args or ():
            arguments, key = calls[-1][1], patch.json_path.removeprefix("$.")
            is_text = patch.string_value is not None
            arguments[key] = arguments.get(key, "") + patch.string_value if is_text else patch.number_value
    return calls


def read_interactions(url, model, stream):
    client = google_client(url)
    result = client.interactions.create(model=model, input=QUESTION, tools=FLAT, stream=stream)
    if not stream:
        return [(step.name, step.arguments) for step in result.steps if step.type == "function_call"]
    calls = []
    for event in result:
        if event.event_type == "error":
            raise RuntimeError(event.error.message)
        if event.event_type == "step.start" and event.step.type == "function_call":
            calls.append([event.step.name, ""])
        elif event.event_type == "step.delta" and event.delta.type == "arguments_delta":
            calls[-1][1] += event.delta.arguments
    return parsed(calls)


def read_bedrock(url, model, stream):
    client = botocore.session.Session().create_client(
        "bedrock-runtime", "us-east-1", endpoint_url=url, aws_access_key_id="none", aws_secret_access_key="none"
    )
    request = {
        "modelId": model,
        "messages": [{"role": "user", "content": [{"text": QUESTION}]}],
        "toolConfig": {"tools": [{"toolSpec": {"name": WEATHER.name, "inputSchema": {"json": WEATHER.parameters}}}]},
    }
    if not stream:
        blocks = client.converse(**request)["output"]["message"]["content"]
        return [(block["toolUse"]["name"], block["toolUse"]["input"]) for block in blocks if "toolUse" in block]
    calls = []
    for event in client.converse_stream(**request)["stream"]:
        if "contentBlockStart" in event:
            calls.append([event["contentBlockStart"]["start"]["toolUse"]["name"], ""])
        elif fragment := event.get("contentBlockDelta", {}).get("delta", {}).get("toolUse"):
            calls[-1][1] += fragment["input"]
    return parsed(calls)


def read_ollama(url, model, stream):
    result = ollama.Client(host=url).chat(model=model, messages=MESSAGES, tools=NESTED, stream=stream)
    calls = [call for line in (result if stream else [result]) for call in line.message.tool_calls or ()]
    return [(call.function.name, call.function.arguments) for call in calls]


def read_cohere(url, model, stream):
    client = cohere.ClientV2(api_key="none", base_url=url)
    if not stream:
        calls = client.chat(model=model, messages=MESSAGES, tools=NESTED).message.tool_calls
        return parsed((call.function.name, call.function.arguments) for call in calls)
    calls = []
    for event in client.chat_stream(model=model, messages=MESSAGES, tools=NESTED):
        if event.type == "tool-call-start":
            calls.append([event.delta.message.tool_calls.function.name, ""])
        elif event.type == "tool-call-delta":
            calls[-1][1] += event.delta.message.tool_calls.function.arguments
        elif event.type == "message-end" and event.delta.error:
            raise RuntimeError(event.delta.error)
    return parsed(calls)


READERS = {
    "openai-chat": read_chat,
    "openai-responses": read_responses,
    "anthropic": read_anthropic,
    "gemini": read_gemini,
    "gemini-interactions": read_interactions,
    "bedrock-converse": read_bedrock,
    "ollama": read_ollama,
    "cohere": read_cohere,
}


@pytest.mark.parametrize("dialect", WITH_SDK)
@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("scenario", ["single-call", "parallel-calls", "text-then-call", "reasoning"])
def test_the_official_client_gets_the_same_calls_as_our_decoder(server, dialect, scenario, stream):
    url, served = server
    theirs = READERS[dialect](url, scenario, stream)
    assert theirs == calls_of(decode(served[-1].response.content, Target(dialect)))
    assert theirs[0][1]["city"] == "Paris"


@pytest.mark.parametrize("dialect", WITH_SDK)
@pytest.mark.parametrize(("model", "words"), [("error-mid-stream", "Simulated failure"), ("other", "are scenarios")])
def test_the_official_client_sees_the_error(server, dialect, model, words):
    with pytest.raises(Exception, match=words):
        READERS[dialect](server[0], model, True)


def test_the_official_clients_list_the_scenarios(server):
    url, google = server[0], google_client(server[0])
    names = [
        [model.id for model in openai.OpenAI(base_url=f"{url}/v1", api_key="none").models.list()],
        [model.id for model in anthropic.Anthropic(base_url=url, api_key="none").models.list()],
        [model.name.removeprefix("models/") for model in google.models.list()],
        [model.model for model in ollama.Client(host=url).list().models],
        [model.name for model in cohere.ClientV2(api_key="none", base_url=url).models.list(endpoint="chat").models],
    ]
    assert names == [list(SCENARIOS)] * 5
