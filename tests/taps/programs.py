"""Apps that know nothing of Toolwire: each makes a two-turn streamed tool loop with an SDK that only variables set up.

    python programs.py NAME[,NAME…] [MODEL[,MODEL…]] [QUESTION]

For each name and model it prints a line of JSON: `name`, `model`, and `calls` and `text`, or else `error`. An error is
swallowed, so the exit code is 0. The names that start with `node-` need Node.js and this project's node_modules.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

QUESTION = "What is the weather in Paris and Oslo?"
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
FUNCTION = {"name": "get_weather", "description": "Get the weather forecast for a city.", "parameters": SCHEMA}
NESTED = [{"type": "function", "function": FUNCTION}]


def get_weather(city: str) -> str:
    """Get the weather forecast for a city."""
    return f"{len(city) + 13} degrees in {city}"


def parsed(text):
    """Arguments that a fault has merged stay as text."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def result_of(arguments):
    return get_weather(arguments.get("city", "")) if isinstance(arguments, dict) else "The arguments are not JSON."


def openai_chat(model, question):
    import openai

    client, messages = openai.OpenAI(), [{"role": "user", "content": question}]

    def turn():
        text, calls = "", {}
        for chunk in client.chat.completions.create(model=model, messages=messages, tools=NESTED, stream=True):
            for choice in chunk.choices:
                text += choice.delta.content or ""
                # By index, as OpenAI's guide does it.
                for delta in choice.delta.tool_calls or ():
                    function = {"name": delta.function.name, "arguments": ""}
                    call = calls.setdefault(delta.index, {"id": delta.id, "type": "function", "function": function})
                    call["function"]["arguments"] += delta.function.arguments or ""
        return text, list(calls.values())

    text, calls = turn()
    messages.append({"role": "assistant", "content": text or None, "tool_calls": calls})
    made = [(call["function"]["name"], parsed(call["function"]["arguments"])) for call in calls]
    for call, (_, arguments) in zip(calls, made, strict=True):
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result_of(arguments)})
    return made, turn()[0]


def openai_responses(model, question):
    import openai

    client, items = openai.OpenAI(), [{"role": "user", "content": question}]

    def turn():
        tools = [{"type": "function", "strict": False, **FUNCTION}]
        *_, last = client.responses.create(model=model, input=items, tools=tools, stream=True)
        return last.response

    output = turn().output
    calls = [item for item in output if item.type == "function_call"]
    items += [item.model_dump(exclude_none=True) for item in output]
    for call in calls:
        items.append(
            {"type": "function_call_output", "call_id": call.call_id, "output": result_of(parsed(call.arguments))}
        )
    return [(call.name, parsed(call.arguments)) for call in calls], turn().output_text


def anthropic_messages(model, question):
    import anthropic

    client, messages = anthropic.Anthropic(), [{"role": "user", "content": question}]

    def turn():
        tools = [{"name": FUNCTION["name"], "description": FUNCTION["description"], "input_schema": SCHEMA}]
        with client.messages.stream(model=model, max_tokens=500, messages=messages, tools=tools) as stream:
            return stream.get_final_message().content

    content = turn()
    calls = [block for block in content if block.type == "tool_use"]
    results = [{"type": "tool_result", "tool_use_id": call.id, "content": result_of(call.input)} for call in calls]
    messages += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]
    return [(call.name, call.input) for call in calls], "".join(block.text for block in turn() if block.type == "text")


def google_genai(model, question):
    from google import genai

    client, contents = genai.Client(), [{"role": "user", "parts": [{"text": question}]}]

    def turn():
        config = {"tools": [{"function_declarations": [{"name": FUNCTION["name"], "parameters_json_schema": SCHEMA}]}]}
        chunks = client.models.generate_content_stream(model=model, contents=contents, config=config)
        return [part for chunk in chunks for part in chunk.parts or ()]

    parts = []
    for part in turn():
        if (call := part.function_call) and call.name:
            whole = {"id": call.id, "name": call.name, "args": call.args or {}}
            parts.append({"function_call": whole, "thought_signature": part.thought_signature})
        # Arguments may stream as patches, which the SDK leaves to the app to join.
        for patch in (call and call.partial_args) or ():
            key = patch.json_path.removeprefix("$.")
            whole["args"][key] = whole["args"].get(key, "") + patch.string_value
    calls = [part["function_call"] for part in parts]
    results = [
        {"id": call["id"], "name": call["name"], "response": {"output": result_of(call["args"])}} for call in calls
    ]
    contents.append({"role": "model", "parts": parts})
    contents.append({"role": "user", "parts": [{"function_response": result} for result in results]})
    return [(call["name"], call["args"]) for call in calls], "".join(part.text or "" for part in turn())


def bedrock(model, question):
    # Otherwise botocore looks for credentials at the cloud's metadata address.
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    import botocore.session

    client = botocore.session.Session().create_client("bedrock-runtime", "us-east-1")
    messages = [{"role": "user", "content": [{"text": question}]}]

    def turn():
        text, calls = "", []
        tools = {"tools": [{"toolSpec": {"name": FUNCTION["name"], "inputSchema": {"json": SCHEMA}}}]}
        for event in client.converse_stream(modelId=model, messages=messages, toolConfig=tools)["stream"]:
            delta = event.get("contentBlockDelta", {}).get("delta", {})
            text += delta.get("text", "")
            if "contentBlockStart" in event:
                calls.append(event["contentBlockStart"]["start"]["toolUse"] | {"input": ""})
            elif "toolUse" in delta:
                calls[-1]["input"] += delta["toolUse"]["input"]
        return text, [call | {"input": parsed(call["input"])} for call in calls]

    calls = turn()[1]
    results = [{"toolUseId": call["toolUseId"], "content": [{"text": result_of(call["input"])}]} for call in calls]
    messages.append({"role": "assistant", "content": [{"toolUse": call} for call in calls]})
    messages.append({"role": "user", "content": [{"toolResult": result} for result in results]})
    return [(call["name"], call["input"]) for call in calls], turn()[0]


def ollama_chat(model, question):
    import ollama

    messages = [{"role": "user", "content": question}]

    def turn():
        return [line.message for line in ollama.chat(model=model, messages=messages, tools=NESTED, stream=True)]

    calls = [call for message in turn() for call in message.tool_calls or ()]
    made = [(call.function.name, dict(call.function.arguments)) for call in calls]
    messages.append({"role": "assistant", "tool_calls": calls})
    messages += [{"role": "tool", "tool_name": name, "content": result_of(arguments)} for name, arguments in made]
    return made, "".join(message.content or "" for message in turn())


def cohere_chat(model, question):
    import cohere

    client, messages = cohere.ClientV2(), [{"role": "user", "content": question}]

    def turn():
        text, calls = "", []
        for event in client.chat_stream(model=model, messages=messages, tools=NESTED):
            if event.type == "content-delta":
                text += event.delta.message.content.text or ""
            elif event.type == "tool-call-start":
                call = event.delta.message.tool_calls
                calls.append(
                    {"id": call.id, "type": "function", "function": {"name": call.function.name, "arguments": ""}}
                )
            elif event.type == "tool-call-delta":
                calls[-1]["function"]["arguments"] += event.delta.message.tool_calls.function.arguments
        return text, calls

    calls = turn()[1]
    made = [(call["function"]["name"], parsed(call["function"]["arguments"])) for call in calls]
    messages.append({"role": "assistant", "tool_calls": calls})
    for call, (_, arguments) in zip(calls, made, strict=True):
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result_of(arguments)})
    return made, turn()[0]


def pydantic_agent(model, question):
    from pydantic_ai import Agent

    async def follow(context, events):
        """With a handler of events, the agent streams."""
        async for _ in events:
            pass

    run = Agent(f"openai-chat:{model}", tools=[get_weather]).run_sync(question, event_stream_handler=follow)
    parts = [part for message in run.all_messages() for part in message.parts if part.part_kind == "tool-call"]
    return [(part.tool_name, parsed(part.args_as_json_str())) for part in parts], run.output


NODE_PROGRAM = """
import { jsonSchema, stepCountIs, streamText, tool } from "ai";
const [provider, model, prompt, schema] = process.argv.slice(1);
const get_weather = tool({
  inputSchema: jsonSchema(JSON.parse(schema)),
  execute: async ({ city }) => `${city.length + 13} degrees in ${city}`,
});
const { [provider]: connect } = await import(`@ai-sdk/${provider}`);
const settings = { model: connect(model), prompt, maxOutputTokens: 500, stopWhen: stepCountIs(2), onError() {} };
const outcome = { calls: [], text: "" };
for await (const part of streamText({ ...settings, tools: { get_weather } }).fullStream) {
  if (part.type === "tool-call") outcome.calls.push([part.toolName, part.input]);
  if (part.type === "text-delta") outcome.text += part.text;
  if (part.type === "error") outcome.error = String(part.error.message ?? part.error);
}
console.log(JSON.stringify(outcome));
"""


def node_ai(provider):
    def program(model, question):
        command = ["node", "--input-type=module", "-e", NODE_PROGRAM, provider, model, question, json.dumps(SCHEMA)]
        printed = subprocess.run(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, check=True).stdout
        outcome = json.loads(printed.splitlines()[-1])
        if "error" in outcome:
            raise RuntimeError(outcome["error"])
        return outcome["calls"], outcome["text"]

    return program


# Each program, with the variables that give its base URL and its key.
PROGRAMS = {
    "openai-chat": (openai_chat, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "openai-responses": (openai_responses, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "anthropic": (anthropic_messages, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "google": (google_genai, "GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY"),
    # botocore refuses to send AWS_BEARER_TOKEN_BEDROCK without HTTPS.
    "bedrock": (bedrock, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ACCESS_KEY_ID"),
    "ollama": (ollama_chat, "OLLAMA_HOST", "OLLAMA_API_KEY"),
    "cohere": (cohere_chat, "CO_API_URL", "CO_API_KEY"),
    "pydantic-ai": (pydantic_agent, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "node-openai": (node_ai("openai"), "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "node-anthropic": (node_ai("anthropic"), "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
}
NODE_NAMES = [name for name in PROGRAMS if name.startswith("node-")]
PYTHON_NAMES = [name for name in PROGRAMS if name not in NODE_NAMES]


def main(names, models="parallel-calls", question=QUESTION):
    for name in names.split(","):
        program, variable, _ = PROGRAMS[name]
        if urlsplit(os.environ.get(variable, "")).hostname != "127.0.0.1":
            sys.exit(f"{variable} does not point at 127.0.0.1, and a test must never reach a provider.")
        for model in models.split(","):
            try:
                outcome = dict(zip(("calls", "text"), program(model, question), strict=True))
            except Exception as error:
                outcome = {"error": f"{type(error).__name__}: {error}"}
            print(json.dumps({"name": name, "model": model, **outcome}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
