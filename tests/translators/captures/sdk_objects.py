"""What each official SDK returns or raises when the simulator answers it, and the ways in which people print that."""

import io
import pprint

import anthropic
import botocore.session
import cohere
import ollama
import openai
from rich.console import Console

from tests.simulator.exchanges import QUESTION, WEATHER
from tests.simulator.test_official_clients import FLAT, MESSAGES, NESTED, google_client


def ask_chat(url, **request):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)
    return client.chat.completions.create(messages=MESSAGES, tools=NESTED, **request)


def ask_responses(url, **request):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)
    return client.responses.create(input=QUESTION, tools=FLAT, **request)


def ask_anthropic(url, **request):
    tools = [{"name": WEATHER.name, "input_schema": WEATHER.parameters}]
    client = anthropic.Anthropic(base_url=url, api_key="none", max_retries=0)
    return client.messages.create(max_tokens=500, messages=MESSAGES, tools=tools, **request)


def ask_gemini(url, model, stream):
    client = google_client(url)
    tools = [{"function_declarations": [{"name": WEATHER.name, "parameters_json_schema": WEATHER.parameters}]}]
    request = {"model": model, "contents": QUESTION, "config": {"tools": tools}}
    return (
        list(client.models.generate_content_stream(**request)) if stream else client.models.generate_content(**request)
    )


def ask_interactions(url, model, stream):
    client = google_client(url)
    result = client.interactions.create(input=QUESTION, tools=FLAT, model=model, stream=stream)
    return list(result) if stream else result


def ask_bedrock(url, model, stream):
    client = botocore.session.Session().create_client(
        "bedrock-runtime", "us-east-1", endpoint_url=url, aws_access_key_id="none", aws_secret_access_key="none"
    )
    request = {
        "modelId": model,
        "messages": [{"role": "user", "content": [{"text": QUESTION}]}],
        "toolConfig": {"tools": [{"toolSpec": {"name": WEATHER.name, "inputSchema": {"json": WEATHER.parameters}}}]},
    }
    return client.converse_stream(**request)["stream"] if stream else client.converse(**request)


def ask_ollama(url, **request):
    return ollama.Client(host=url).chat(messages=MESSAGES, tools=NESTED, **request)


def ask_cohere(url, model, stream):
    client = cohere.ClientV2(api_key="none", base_url=url)
    return (client.chat_stream if stream else client.chat)(model=model, messages=MESSAGES, tools=NESTED)


ASKERS = {
    "openai-chat": ask_chat,
    "openai-responses": ask_responses,
    "anthropic": ask_anthropic,
    "gemini": ask_gemini,
    "gemini-interactions": ask_interactions,
    "bedrock-converse": ask_bedrock,
    "ollama": ask_ollama,
    "cohere": ask_cohere,
}


def objects_of(dialect, url, model, stream):
    result = ASKERS[dialect](url, model=model, stream=stream)
    return list(result) if stream else [result]


def with_rich(value):
    console = Console(file=io.StringIO(), width=200)
    console.print(value)
    return console.file.getvalue()


def dumped(value):
    return value if isinstance(value, dict) else value.model_dump()


def each(show):
    return lambda objects: "\n".join(map(show, objects))


PRINTERS = {
    "repr": each(repr),
    "print": each(str),
    "pprint": each(pprint.pformat),
    "rich": each(with_rich),
    "list": repr,
    "model_dump": each(lambda value: repr(dumped(value))),
    "pprint of model_dump": each(lambda value: pprint.pformat(dumped(value), width=60)),
    "labelled": each(lambda value: f"Got: {value}"),
    "logging": each(lambda value: f"2026-10-02 08:00:01,120 - app.llm[41] - INFO - response={value!r}"),
}
