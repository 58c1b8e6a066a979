"""Small raw requests in each dialect, written from the vendors' documents."""

from translators.target import Target

SCHEMA = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
CLOSED = SCHEMA | {"additionalProperties": False}
HI = {"role": "user", "content": "Hi."}
MARK = {"cache_control": {"type": "ephemeral"}}
BUDGET = {"type": "enabled", "budget_tokens": 2000}

OPENAI = Target("openai-chat", model="gpt-4.1")
MISTRAL = Target("openai-chat", "mistral", "mistral-small-latest")
DEEPSEEK = Target("openai-chat", "deepseek", "deepseek-chat")
GROQ = Target("openai-chat", "groq", "openai/gpt-oss-120b")
RESPONSES = Target("openai-responses", model="gpt-5")
CLAUDE = Target("anthropic", model="claude-sonnet-4-6")
OLD_CLAUDE = Target("anthropic", model="claude-haiku-4-5")
GEMINI = Target("gemini", model="gemini-2.5-flash")
BEDROCK = Target("bedrock-converse", model="us.anthropic.claude-sonnet-4-6")
NOVA = Target("bedrock-converse", model="us.amazon.nova-2-lite-v1:0")


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def function(name="tide", **fields):
    return {"type": "function", "function": {"name": name, "parameters": SCHEMA, **fields}}


def chat(*turns, **fields):
    return {"messages": [HI, *turns], "tools": [function()], **fields}


def calling(name="tide", **fields):
    entry = {"id": "abcdefghi", "type": "function", "function": {"name": name, "arguments": "{}"}}
    return {"role": "assistant", "content": None, "tool_calls": [entry], **fields}


def answering(content="Noon.", **fields):
    return {"role": "tool", "tool_call_id": "abcdefghi", "content": content, **fields}


def flat(name="tide", **fields):
    return {"type": "function", "name": name, "parameters": CLOSED, "strict": False, **fields}


def responses(*items, **fields):
    return {"input": [HI, *items], "tools": [flat()], **fields}


def item(call_id="call_1", **fields):
    return {"type": "function_call", "call_id": call_id, "name": "tide", "arguments": "{}", **fields}


def output(call_id="call_1", **fields):
    return {"type": "function_call_output", "call_id": call_id, "output": "Noon.", **fields}


def reasoning(**fields):
    return {"type": "reasoning", "id": "rs_1", "summary": [], **fields}


def tool(name="tide", **fields):
    return {"name": name, "input_schema": SCHEMA, **fields}


def messages(*turns, **fields):
    return {"max_tokens": 4000, "messages": [HI, *turns], "tools": [tool()], **fields}


def use(call_id="u1", **fields):
    return {"type": "tool_use", "id": call_id, "name": "tide", "input": {}, **fields}


def used(call_id="u1", **fields):
    return {"type": "tool_result", "tool_use_id": call_id, "content": "Noon.", **fields}


ASKING = {"role": "user", "parts": [{"text": "Hi."}]}
DECLARED = {"functionDeclarations": [{"name": "tide", "parametersJsonSchema": SCHEMA}]}


def contents(*turns, **fields):
    return {"contents": [ASKING, *turns], "tools": [DECLARED], **fields}


def model_calls(*ids):
    return {"role": "model", "parts": [{"functionCall": {"id": each, "name": "tide", "args": {}}} for each in ids]}


def responding(*ids):
    parts = [{"functionResponse": {"id": each, "name": "tide", "response": {"hour": 12}}} for each in ids]
    return {"role": "user", "parts": parts}


def spec(**fields):
    return {"toolSpec": {"name": "tide", "inputSchema": {"json": SCHEMA}, **fields}}


def converse(*turns, **fields):
    return {"messages": [user({"text": "Hi."}), *turns], "toolConfig": {"tools": [spec()]}, **fields}


def tool_use(call_id="u1", name="tide"):
    return {"toolUse": {"toolUseId": call_id, "name": name, "input": {}}}


def tool_result(*content, call_id="u1", **fields):
    return {"toolResult": {"toolUseId": call_id, "content": list(content), **fields}}
