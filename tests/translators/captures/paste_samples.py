"""One request, one call and one error, each in the forms in which people paste them. All are synthetic."""

# A pasted line is as long as it is.
# ruff: noqa: E501

import json
from pprint import pformat

KEY = "k9Qz7Lm2Xw4Rt8Vb3Np6"
SCHEMA = {
    "type": "object",
    "properties": {"kiln": {"type": "string"}, "hours": {"type": "integer"}},
    "required": ["kiln"],
}
FUNCTION = {"name": "book_kiln", "description": "Book a potter's kiln.", "parameters": SCHEMA}
TOOLS = [{"type": "function", "function": FUNCTION}]
MESSAGES = [{"role": "user", "content": "It's for the café."}]
REQUEST = {"model": "gpt-4.1", "messages": MESSAGES, "tools": TOOLS}
BODY = json.dumps(REQUEST)
URL = "https://api.openai.com/v1/chat/completions"
ARGUMENTS = {"kiln": "north", "hours": 6}
CALL = {"id": "call_1", "type": "function", "function": {"name": "book_kiln", "arguments": json.dumps(ARGUMENTS)}}
MESSAGE = {"role": "assistant", "content": None, "tool_calls": [CALL]}
CHOICE = {"index": 0, "message": MESSAGE, "finish_reason": "tool_calls"}
REPLY = {"id": "c1", "object": "chat.completion", "choices": [CHOICE]}


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "c1", "object": "chat.completion.chunk", "choices": [choice]}


CHUNKS = [
    chunk({"tool_calls": [{"index": 0, "id": "call_1", "function": {"name": "book_kiln", "arguments": '{"kiln": '}}]}),
    chunk({"tool_calls": [{"index": 0, "function": {"arguments": '"north", "hours": 6}'}}]}),
    chunk({}, "tool_calls"),
]
STREAM = "".join(f"data: {json.dumps(each)}\n\n" for each in CHUNKS) + "data: [DONE]\n\n"


def lines(prefix, text):
    return "".join(f"{prefix.format(number + 8)}{line}\n" for number, line in enumerate(text.splitlines()))


def each_chunk(show):
    return "".join(f"{show(each)}\n" for each in CHUNKS)


def in_backticks(text):
    return text.replace('"', '`"')


OTEL_CALL = {"type": "tool_call", "id": "call_1", "name": "book_kiln", "arguments": ARGUMENTS}
OTEL_INPUT = [{"role": "user", "parts": [{"type": "text", "content": MESSAGES[0]["content"]}]}]
OTEL_OUTPUT = [{"role": "assistant", "parts": [OTEL_CALL], "finish_reason": "tool_call"}]
SPAN = {
    "gen_ai.request.model": "gpt-4.1",
    "gen_ai.input.messages": json.dumps(OTEL_INPUT),
    "gen_ai.output.messages": json.dumps(OTEL_OUTPUT),
    "gen_ai.tool.definitions": json.dumps([{"type": "function", **FUNCTION}]),
}
OLD_SPAN = {
    "gen_ai.request.model": "gpt-4.1",
    "gen_ai.prompt.0.role": "user",
    "gen_ai.prompt.0.content": MESSAGES[0]["content"],
    "llm.request.functions.0.name": "book_kiln",
    "llm.request.functions.0.description": FUNCTION["description"],
    "llm.request.functions.0.parameters": json.dumps(SCHEMA),
    "gen_ai.completion.0.finish_reason": "tool_calls",
    "gen_ai.completion.0.tool_calls.0.id": "call_1",
    "gen_ai.completion.0.tool_calls.0.name": "book_kiln",
    "gen_ai.completion.0.tool_calls.0.arguments": json.dumps(ARGUMENTS),
}
OTLP = {"spans": [{"attributes": [{"key": name, "value": {"stringValue": value}} for name, value in SPAN.items()]}]}
LANGCHAIN_CALL = {"name": "book_kiln", "args": ARGUMENTS, "id": "call_1", "type": "tool_call"}
PRINTED_CALL = f"ChatCompletionMessageToolCall(id='call_1', function=Function(arguments='{json.dumps(ARGUMENTS)}', name='book_kiln'), type='function')"

# Each holds the one call.
REPLIES = {
    "python logging": each_chunk(lambda each: f"2026-10-02 08:00:01,120 - app - DEBUG - chunk {each}"),
    "bracketed log": each_chunk(lambda each: f"[2026-10-02 08:00:01][DEBUG] [worker-1] {json.dumps(each)}"),
    "events in a log": lines("08:00:{} DEBUG it's in: ", STREAM),
    "events under a sentence": f"Here's what I get:\n\n{STREAM}",
    "events above a prompt": f"{STREAM}me@laptop:~$ ",
    "events among log lines": STREAM.replace("\n\n", "\n08:00:01 INFO flushed\n"),
    "events as dicts": each_chunk(lambda each: f"data: {each}\n"),
    "indented events": each_chunk(lambda each: f"event: chunk\ndata: {json.dumps(each, indent=2)}"),
    "double-spaced events": each_chunk(lambda each: f"data: {json.dumps(each, indent=2)}").replace("\n", "\n\n"),
    "events above a question": f"{STREAM}Any idea?",
    "json above a remark": f"{json.dumps(REPLY)}\nDone in 2s",
    "a message in a wrapper": json.dumps({"type": "assistant", "message": MESSAGE}),
    "powershell and its output": f"irm {URL} -Body '{json.dumps({'model': 'm', 'messages': []})}'\n{json.dumps(REPLY)}",
    "devtools' event table": each_chunk(lambda each: f"message\t{json.dumps(each)}\t08:00:01.120"),
    "iter_lines": "\n".join(repr(line.encode()) for line in STREAM.splitlines()),
    "iter_bytes": "\n".join(repr(STREAM[at : at + 70].encode()) for at in range(0, len(STREAM), 70)),
    "docker compose": lines("app-1  | ", "Reply: " + json.dumps(REPLY, indent=2)),
    "kubernetes": lines("2026-10-02T08:00:{}.5Z stdout F ", json.dumps(REPLY, indent=4)),
    "pprint behind a prefix": lines("app-1  | ", pformat(REPLY)),
    "docker's own file": "".join(
        json.dumps({"log": f"{line}\n", "stream": "stdout"}, separators=(",", ":")) + "\n"
        for line in json.dumps(REPLY, indent=1).splitlines()
    ),
    "json log, escaped": each_chunk(lambda each: json.dumps({"level": "info", "message": f"got {json.dumps(each)}"})),
    "json log, nested": json.dumps({"level": 30, "event_type": "llm", "response": REPLY}),
    "json log, a whole stream": json.dumps({"ts": 1, "body": STREAM}),
    "json log, no level": json.dumps({"timestamp": "08:00", "message": f"Reply: {json.dumps(REPLY)}"}),
    "logfmt": f'time=2026-10-02T08:00:01Z level=DEBUG msg="reply in" body={json.dumps(json.dumps(REPLY))} ms=4',
    "quotes that escape nothing": f'INFO reply="{json.dumps(REPLY)}"',
    "colours": f"\x1b[32m08:00:01 DEBUG\x1b[0m \x1b[92m{REPLY}\x1b[0m",
    "a quoted string": json.dumps(json.dumps(REPLY)),
    "a trailing comma": json.dumps(REPLY)[:-1] + ",}",
    "ruby": json.dumps(REPLY).replace('": ', '" => ').replace('\\" => ', '\\": ').replace("null", "nil"),
    "the old python sdk": f"<OpenAIObject chat.completion id=c1 at 0x7f> JSON: {json.dumps(REPLY, indent=2)}",
    "at a python prompt": f">>> print(client.chat.completions.create(**request))\n{REPLY}\n>>> ",
    "in a fence under prose": f"It fails.\n```\n{REPLY}\n```\nAny idea?",
    "camel case": repr(REPLY).replace("tool_calls':", "toolCalls':").replace("finish_reason", "finishReason"),
    "one choice": f"Choice(finish_reason='tool_calls', index=0, message=Message(role='assistant', tool_calls=[{PRINTED_CALL}]))",
    "one choice as json": json.dumps(CHOICE),
    "one message": f"ChatCompletionMessage(content=None, role='assistant', tool_calls=[{PRINTED_CALL}])",
    "one message as json": json.dumps(MESSAGE),
    "the calls": f"[{PRINTED_CALL}]",
    "a reply and its calls": f"{REPLY}\n[{PRINTED_CALL}]",
    "deltas": each_chunk(
        lambda each: f"ChoiceDelta(content=None, tool_calls={each['choices'][0]['delta'].get('tool_calls')})"
    ),
    "content blocks": f"[TextBlock(text='', type='text'), ToolUseBlock(id='t', input={ARGUMENTS}, name='book_kiln', type='tool_use')]",
    "output items": f"[ResponseFunctionToolCall(arguments='{json.dumps(ARGUMENTS)}', call_id='c', name='book_kiln', type='function_call')]",
    "a part": f"Part(function_call=FunctionCall(args={ARGUMENTS}, name='book_kiln'), thought_signature=b'\\n\\x85...')",
    "langchain": f"AIMessage(content='', additional_kwargs={{}}, tool_calls=[{LANGCHAIN_CALL}])",
    "langchain, print": f"content='' additional_kwargs={{}} response_metadata={{'finish_reason': 'STOP'}} tool_calls=[{LANGCHAIN_CALL}]",
    "langchain's calls": repr([LANGCHAIN_CALL]),
    "langchain.js": f'AIMessage {{\n  "content": "",\n  "additional_kwargs": {{ "tool_calls": [ [Object] ] }},\n  "tool_calls": [{json.dumps(LANGCHAIN_CALL)}]\n}}',
    "langchain's dumps": json.dumps(
        {"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": {"content": "", "tool_calls": [LANGCHAIN_CALL]}}
    ),
    "langgraph": f"{{'messages': [HumanMessage(content='Go', additional_kwargs={{}}), AIMessage(content='', additional_kwargs={{}}, tool_calls=[{LANGCHAIN_CALL}])]}}",
    "langgraph's chunks": "".join(
        f"(AIMessageChunk(content='', tool_calls=[], tool_call_chunks=[{piece | {'index': 1}}]), {{'langgraph_step': 1}})\n"
        for piece in ({"name": "book_kiln", "id": "c", "args": '{"kiln": "no'}, {"args": 'rth", "hours": 6}'})
    ),
    "pretty_print": "======= Human Message =======\n\nGo\n======= Ai Message =======\nTool Calls:\n"
    "  book_kiln (call_1)\n Call ID: call_1\n  Args:\n    kiln: north\n    hours: 6\n",
    "pydantic ai": f"ModelResponse(parts=[ToolCallPart(tool_name='book_kiln', args={ARGUMENTS}, tool_call_id='c')], timestamp=datetime.datetime(2026, 1, 1, tzinfo=datetime.timezone.utc))",
    "otel messages": json.dumps(OTEL_OUTPUT, indent=2),
    "otel attribute": f"     -> gen_ai.output.messages: Str({json.dumps(OTEL_OUTPUT)})",
    "otel span": json.dumps({"name": "chat", "attributes": SPAN}, indent=4),
    "otel span, older": json.dumps(OLD_SPAN),
    "otlp": json.dumps(OTLP),
}

JAVASCRIPT_TOOLS = """[
  // { type: 'function', function: { name: 'old', description: 'Gone.', parameters: {} } },
  {
    type: 'function' as const,
    function: {
      name: `book_kiln`,
      description: 'Book a potter\\'s ' +
        "kiln.",
      parameters: { type: 'object', properties: { kiln, hours: { type: 'integer' } }, required: ['kiln'], },
    },
  },
]"""
POWERSHELL_TABLE = """[ordered]@{
    model = "gpt-4.1"
    messages = @( @{ role = 'user'; content = 'It''s for the café.' } )
    tools = @(
        @{ type = "function"; function = @{
            name = "book_kiln"; description = "Book a potter's kiln." # why not
            parameters = @{
                type = "object"
                properties = @{ kiln = @{ type = "string" }; hours = @{ type = "integer" } }
                required = @("kiln")
            }
        } }
    )
}"""
HEADERS = {"authorization": f"Bearer {KEY}", "cookie": f"session={KEY}x", "content-type": "application/json"}

# Each holds the whole request.
REQUESTS = {
    "copy as fetch": f"fetch({json.dumps(URL)}, {json.dumps({'headers': HEADERS, 'body': BODY, 'method': 'POST'}, indent=2)});",
    "firefox's fetch": f"await fetch({json.dumps(URL)}, {json.dumps({'credentials': 'omit', 'headers': HEADERS, 'body': BODY})});",
    "fetch by hand": f"const r = await fetch('{URL}', {{ method: 'POST', headers: {{ Authorization: `Bearer ${{key}}` }},\n  body: JSON.stringify({BODY}) }}).then((r) => r.json());",
    "axios": f"import axios from 'axios';\nconst data = {BODY};\naxios.post('{URL}', data, {{ headers: {json.dumps(HEADERS)} }});",
    "copy as powershell": "$session = New-Object Microsoft.PowerShell.Commands.WebRequestSession\n"
    f'$session.Cookies.Add((New-Object System.Net.Cookie("session", "{KEY}x", "/", "example.com")))\n'
    f'Invoke-WebRequest -UseBasicParsing -Uri "{URL}" `\n-Method "POST" `\n-WebSession $session `\n'
    f'-Headers @{{\n"authorization"="Bearer {KEY}"\n  "accept"="*/*"\n}} `\n-ContentType "application/json" `\n'
    f'-Body ([System.Text.Encoding]::UTF8.GetBytes("{in_backticks(BODY).replace(chr(92) + "u00e9", "$([char]233)")}"))',
    "a here-string": f"$body = @'\n{json.dumps(REQUEST, indent=2)}\n'@\n$r = Invoke-RestMethod {URL} -Method Post -Body $body",
    "postman's powershell": '$headers = New-Object "System.Collections.Generic.Dictionary[[String],[String]]"\n'
    f'$headers.Add("Authorization", "Bearer {KEY}")\n$body = @"\n{in_backticks(BODY)}\n"@\n'
    f"$response = Invoke-RestMethod '{URL}' -Method 'POST' -Headers $headers -Body $body\n$response | ConvertTo-Json",
    "a hashtable": f"$key = '{KEY}'\n$body = {POWERSHELL_TABLE} | ConvertTo-Json -Depth 10\n"
    f'irm -Uri {URL} -Headers @{{ Authorization = "Bearer $key" }} -Body $body',
    "splatting": f"$b = {POWERSHELL_TABLE}\n$p = @{{ Uri = '{URL}'; Body = ($b | ConvertTo-Json -Depth 9) }}\n"
    "Invoke-RestMethod @p",
    "at a powershell prompt": f"PS C:\\> (Invoke-WebRequest -method POST -Body '{BODY.replace(chr(39), chr(39) * 2)}' -uri {URL} ).Content",
    "python requests": f"import requests\nurl = '{URL}'\npayload = json.dumps({pformat(REQUEST)})\n"
    f"print(requests.post(url, headers={HEADERS}, data=payload, timeout=5).json())",
    "python sdk": f"import os\nfrom openai import OpenAI\n\nMODEL: str = 'gpt-4.1'\nschema = {SCHEMA}\n"
    "book = dict(type='function', function={'name': 'book_kiln', 'description': ('Book a '\n \"potter's kiln.\"),"
    " 'parameters': schema})\nshared = [book]\n\n"
    f"def main():\n    '''Don't run [{{'name': this}}].'''\n    client = OpenAI(api_key='{KEY}')\n"
    f"    return client.chat.completions.create(model=MODEL, messages={MESSAGES}, tools=[*shared], timeout=3)\n",
    "litellm": f"litellm.completion(model='gpt-4.1', api_key='{KEY}', messages={MESSAGES}, tools={TOOLS})",
    "typescript sdk": "import OpenAI from 'openai';\nconst kiln = { type: 'string' };\n"
    f"const tools: OpenAI.ChatCompletionTool[] = {JAVASCRIPT_TOOLS} satisfies Tool[];\n"
    "app.post('/ask', async (req: Request, res: Response) => {\n"
    f"  const r = await openai.chat.completions.create({{ model: 'gpt-4.1', messages: {json.dumps(MESSAGES)}, tools }});\n"
    "});",
    "request options": f"DEBUG:openai._base_client:Request options: {{'method': 'post', 'url': '/chat/completions', 'headers': {HEADERS}, "
    f"'timeout': Timeout(connect=5.0), 'post_parser': <function parse.<locals>.parser at 0x7f>, 'json_data': {REQUEST}}}\n"
    "DEBUG:httpcore.http11:send_request_body.started request=<Request [b'POST']>\n",
    "litellm's log": "11:02:07 - LiteLLM:DEBUG: x.py:9 - \n\nPOST Request Sent from LiteLLM:\ncurl -X POST \\\n"
    f"{URL} \\\n-H 'Authorization: Bearer {KEY}' \\\n-d '{REQUEST}'\n",
    "litellm's command": f"curl -X POST \\\n{URL} \\\n-d '{REQUEST}'\n",
    "a server's log": f"[2026-10-02 08:00:01][DEBUG] Received request: POST to /v1/chat/completions with body {json.dumps(REQUEST, indent=2)}\n[2026-10-02 08:00:01][INFO] Working.",
    "a json log": json.dumps({"level": "debug", "message": "sending", "url": URL, "headers": HEADERS, "body": BODY}),
    "bytes in a log": f"send: {BODY.encode()!r}",
    "otel span": REPLIES["otel span"],
    "otel span, older": REPLIES["otel span, older"],
}

# Each holds the one tool, and no request that can be read.
TOOLS_ONLY = {
    "assigned": f"import openai\n\ntools = {pformat(TOOLS)}\n\nr = client.chat.completions.create(model='m', messages=history, tools=tools)",
    "returned": f"class Agent:\n    def tools(self):\n        return {TOOLS}\n",
    "appended": f"tools = []\ntools.append({TOOLS[0]})\nprint(len(tools))",
    "from a string": f"import json\nTOOLS = json.loads('''{json.dumps(TOOLS)}''')",
    "google's types": "from google.genai import types\n\nbook = types.FunctionDeclaration(name='book_kiln', "
    "description=\"Book a potter's kiln.\", parameters=types.Schema(type=types.Type.OBJECT, required=['kiln'], "
    "properties={'kiln': types.Schema(type='STRING'), 'hours': types.Schema(type=types.Type.INTEGER)}))\n"
    "config = types.GenerateContentConfig(tools=[types.Tool(function_declarations=[book])])",
    "an mcp server": "import { Server } from '@modelcontextprotocol/sdk';\n"
    "server.setRequestHandler(ListToolsRequestSchema, async () => ({\n"
    f"  tools: [{{ name: 'book_kiln', description: \"Book a potter's kiln.\", inputSchema: {json.dumps(SCHEMA)} }}],\n"
    "}));",
    "vercel": "const r = await generateText({ model: openai('m'), prompt, tools: { book_kiln: tool({\n"
    f'  description: "Book a potter\'s kiln.", inputSchema: jsonSchema({json.dumps(SCHEMA)}),\n'
    "  execute: async ({ kiln }) => ({ ok: kiln > 1 }) }) } });",
    "mcp, printed": f"meta=None nextCursor=None tools=[Tool(name='book_kiln', title=None, description=\"Book a potter's kiln.\", inputSchema={SCHEMA})]",
    "mcp, in a log": f"2026-10-02T08:00:01Z [info] Message from server: {json.dumps({'jsonrpc': '2.0', 'result': {'tools': [FUNCTION]}})} {{ metadata: undefined }}",
    "langchain": f"[StructuredTool(name='book_kiln', description=\"Book a potter's kiln.\", args_schema={SCHEMA}, coroutine=<function call at 0x7f>)]",
    "otel": json.dumps({"gen_ai.tool.definitions": SPAN["gen_ai.tool.definitions"]}),
    "given to a framework": f"agent = create_agent('m', tools={TOOLS})\nagent.invoke({{'messages': {MESSAGES}}})",
    "labelled": f"Available tools: {TOOLS}",
}

WORDS = "tools[0]: it's not allowed."
ERROR = {"error": {"message": WORDS, "type": "invalid_request_error"}}
TRACEBACK = (
    'Traceback (most recent call last):\n  File "a.py", line 4, in <module>\n    r = create(model="m", messages=m)\n'
)

# Each is a 400 with the same words.
ERRORS = {
    "python": f"{TRACEBACK}openai.BadRequestError: Error code: 400 - {ERROR}",
    "str": f"Error code: 400 - {ERROR}",
    "repr": f"BadRequestError({f'Error code: 400 - {ERROR}'!r})",
    "repr, words only": f"BadRequestError({f'Error code: 400 - {WORDS}'!r})",
    "a label": f"API Error: 400 {json.dumps(ERROR)}",
    "a status alone": f"400 {json.dumps(ERROR)}",
    "google": f"google.genai.errors.ClientError: 400 INVALID_ARGUMENT. {ERROR}",
    "google, a list": f"Error code: 400 - {[ERROR]}",
    "google's old sdk": f"google.api_core.exceptions.InvalidArgument: 400 {WORDS}",
    "litellm": f"litellm.BadRequestError: AnthropicException - {json.dumps(ERROR).encode()!r}",
    "litellm, words only": f"litellm.exceptions.BadRequestError: litellm.BadRequestError: OpenAIException - {WORDS}",
    "botocore": f"botocore.errorfactory.ValidationException: An error occurred (ValidationException) when calling the Converse operation: {WORDS}",
    "ollama": f"ollama._types.ResponseError: {WORDS} (status code: 400)",
    "mistral": f"SDKError: API error occurred: Status 400\n{json.dumps({'object': 'error', 'message': WORDS})}",
    "pydantic ai": f"ModelHTTPError: status_code: 400, model_name: m, body: {ERROR['error']}",
    "node": f"BadRequestError: 400 {WORDS}\n    at APIError.generate (file:///a/error.mjs:41:20)",
    "node, with fields": f"BadRequestError: 400 x\n    at f (a.js:1:2) {{\n  status: 400,\n  headers: Headers {{}},\n  error: {ERROR['error']}\n}}",
    "vercel": f"APICallError [AI_APICallError]: x\n    at f (a.js:1:2) {{\n  cause: undefined,\n  statusCode: 400,\n  responseBody: {json.dumps(ERROR)!r},\n  [Symbol(vercel.ai.error)]: true\n}}",
    "google's old node sdk": f"[GoogleGenerativeAI Error]: Error fetching from {URL}: [400 Bad Request] {WORDS}",
    "go": f'POST "{URL}": 400 Bad Request {json.dumps(ERROR["error"], indent=4)}',
    "a json log": json.dumps({"level": "error", "message": f"Error code: 400 - {ERROR}"}),
}

EVERY_SAMPLE = [text for forms in (REPLIES, REQUESTS, TOOLS_ONLY, ERRORS) for text in forms.values()]
