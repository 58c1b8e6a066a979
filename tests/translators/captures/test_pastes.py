"""Requests, replies, errors and tools, in the forms in which programs print, log and spell them."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.simulator.exchanges import calls_of, decode
from tests.translators.captures import paste_samples as samples
from tests.translators.captures.paste_samples import ARGUMENTS, BODY, CHUNKS, KEY, REPLY, REQUEST, TOOLS, URL
from translators import Target, read_tools
from translators.captures import read_capture
from translators.errors import InputError


def only(text):
    (capture,) = read_capture(text.encode())
    return capture


def reply_of(capture):
    return decode(capture.response_body, Target(capture.dialect or "openai-chat"), status=capture.status or 200)


def refusal(read, text):
    with pytest.raises(InputError) as caught:
        read(text.encode())
    return str(caught.value)


@pytest.mark.parametrize("form", samples.REPLIES)
def test_a_reply_gives_its_call_with_a_note_and_no_finding(form):
    capture = only(samples.REPLIES[form])
    reply = reply_of(capture)
    assert (calls_of(reply), reply.text, reply.findings) == ([("book_kiln", ARGUMENTS)], "", ())
    assert capture.notes


@pytest.mark.parametrize("form", samples.REQUESTS)
def test_a_request_gives_its_body_and_no_credential(form):
    text = samples.REQUESTS[form]
    capture = only(text)
    assert (json.loads(capture.request_body), capture.dialect) == (REQUEST, "openai-chat")
    assert (capture.provider == "openai") == (URL in text)
    assert capture.notes
    assert KEY not in repr(capture)


@pytest.mark.parametrize("form", [*samples.REQUESTS, *samples.TOOLS_ONLY])
def test_the_tools_are_found(form):
    tools = read_tools((samples.REQUESTS | samples.TOOLS_ONLY)[form])
    assert [tool.model_dump(include=set(samples.FUNCTION)) for tool in tools] == [samples.FUNCTION]
    assert [finding for finding in tools.findings if finding.severity != "info"] == []
    assert KEY not in repr(tools)


@pytest.mark.parametrize("form", samples.TOOLS_ONLY)
def test_tools_alone_are_no_capture(form):
    assert any(words in refusal(read_capture, samples.TOOLS_ONLY[form]) for words in ("Import", "never run"))


@pytest.mark.parametrize("form", samples.ERRORS)
def test_an_exception_gives_the_providers_words_and_status(form):
    capture = only(samples.ERRORS[form])
    reply = reply_of(capture)
    assert (reply.error.message, capture.status) == (samples.WORDS, 400)
    assert [finding.blame for finding in reply.findings] == ["request"]


@pytest.mark.parametrize(
    "save", [lambda text: text.replace("\n", "\r\n").encode("utf-16"), lambda text: f"\ufeff\n\n{text}\n\n".encode()]
)
def test_how_a_paste_was_saved_changes_nothing(save):
    for text in samples.REQUESTS.values():
        assert json.loads(read_capture(save(text))[0].request_body) == REQUEST, text
    for text in samples.REPLIES.values():
        assert calls_of(reply_of(read_capture(save(text))[0])) == [("book_kiln", ARGUMENTS)], text


@pytest.mark.parametrize("form", ["copy as fetch", "copy as powershell", "a hashtable", "litellm", "litellm's log"])
def test_a_credential_also_goes_from_where_it_is_repeated(form):
    text = samples.REQUESTS[form].replace("Book a", f"Book {KEY} a")
    assert "Book REMOVED a" in only(text).request_body.decode()
    assert read_tools(text)[0].description.startswith("Book REMOVED a")


@pytest.mark.parametrize("form", ["copy as fetch", "copy as powershell"])
def test_removed_headers_are_listed_and_the_others_kept(form):
    capture = only(samples.REQUESTS[form])
    assert all(f"the header `{name}`" in capture.notes[-1] for name in ("authorization", "cookie"))
    assert list(capture.request_headers) in (["content-type"], ["accept"])


def test_json_below_a_curl_command_is_its_response():
    capture = only(f"curl {URL} -d {json.dumps(BODY)}\n{json.dumps(REPLY, indent=2)}")
    assert (json.loads(capture.request_body), json.loads(capture.response_body)) == (REQUEST, REPLY)


def test_a_body_in_a_string_keeps_its_bytes():
    assert only(samples.REQUESTS["copy as fetch"]).request_body == BODY.encode()


def test_a_log_of_several_calls_pairs_each_request_with_its_answer():
    later = REQUEST | {"messages": [*REQUEST["messages"], samples.MESSAGE]}
    stream = samples.each_chunk(lambda each: f"INFO got {each}")
    log = f"INFO send {REQUEST}\nINFO send {REQUEST}\n{stream}INFO whole {REPLY}\nINFO send {later}\n"
    first, second = read_capture(f"{log}ERROR Error code: 429 - {samples.ERROR}".encode())
    assert (json.loads(first.request_body), calls_of(reply_of(first))) == (REQUEST, [("book_kiln", ARGUMENTS)])
    assert (json.loads(second.request_body), second.status) == (later, 429)
    assert [tool.name for tool in read_tools(log)] == ["book_kiln"]


def test_two_streams_in_a_row_are_two_replies():
    stream = samples.REPLIES["python logging"]
    replies = map(reply_of, read_capture((stream + stream.replace("'c1'", "'c2'")).encode()))
    assert list(map(calls_of, replies)) == [[("book_kiln", ARGUMENTS)]] * 2


def test_an_exception_after_chunks_ends_that_reply():
    reply = reply_of(only(f"{CHUNKS[0]}\n{samples.TRACEBACK}openai.APIError: The server had an error."))
    assert (reply.tool_calls[0].name, reply.error.message) == ("book_kiln", "The server had an error.")


def test_an_exception_that_a_prompt_quotes_is_no_failure():
    request = REQUEST | {"messages": [{"role": "user", "content": samples.ERRORS["node"]}]}
    assert only(f"INFO send {request}").response_body is None


@pytest.mark.parametrize("write", [json.dumps, repr, yaml.safe_dump])
def test_a_tool_that_looks_like_traffic_is_no_capture(write):
    schema = {"type": "object", "properties": {"choices": {}, "model": {}, "input": {}}}
    tools = {"tools": [{"name": "f", "description": f"Gives {json.dumps(REPLY)}", "parameters": schema}]}
    assert "This holds tools" in refusal(read_capture, write(tools))


def test_a_request_in_yaml_is_read():
    assert json.loads(only(yaml.safe_dump(REQUEST)).request_body) == REQUEST


def test_a_paste_that_stops_early_says_that_it_may_be_the_paste():
    assert "reply itself may have been complete" in only(f"INFO {CHUNKS[0]}").notes[-1]


def test_googles_arguments_become_its_body():
    capture = only(
        "reply = client.models.generate_content(model='gemini-3-pro', contents=question,\n"
        "    config=types.GenerateContentConfig(system_instruction='Be brief.', max_output_tokens=9,\n"
        "        tools=[types.Tool(function_declarations=[{'name': 'f', 'parameters': {'properties': {'a_b': {}}}}])]))"
    )
    assert (capture.dialect, capture.model) == ("gemini", "gemini-3-pro")
    assert json.loads(capture.request_body) == {
        "contents": [{"role": "user", "parts": [{"text": "…"}]}],
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "generationConfig": {"maxOutputTokens": 9},
        "tools": [{"functionDeclarations": [{"name": "f", "parameters": {"properties": {"a_b": {}}}}]}],
    }
    assert "placeholder: line 1, column 71" in capture.notes[-1]


def test_the_sdks_method_tells_the_dialect():
    assert only(f"client.messages.create(model='m', max_tokens=9, messages={samples.MESSAGES})").dialect == "anthropic"


def test_a_traces_history_keeps_calls_and_results():
    result = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "call_1", "response": {"ok": True}}]}
    history = json.loads(only(json.dumps([*samples.OTEL_INPUT, *samples.OTEL_OUTPUT, result])).request_body)["messages"]
    assert [turn["role"] for turn in history] == ["user", "assistant", "tool"]
    assert (history[1]["tool_calls"][0]["id"], history[2]["tool_call_id"]) == ("call_1", "call_1")
    assert history[2]["content"] == '{"ok":true}'


def test_powershells_default_depth_is_pointed_out():
    text = samples.REQUESTS["a hashtable"]
    assert [any("-Depth" in note for note in only(each).notes) for each in (text, text.replace("-Depth 10", ""))] == [
        False,
        True,
    ]


BROKEN_REPLY = json.dumps(REPLY, indent=1).replace('"index": 0,', '"index": 0')


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{\n  id: 'c',\n  choices: [ { message: [Object] } ]\n}", "line 3, column 25: The program that printed this"),
        ("{ choices: [ { message: { content: 'ab'... 9 more characters } } ] }", "column 36: The program that printed"),
        ("R(candidates=[C(content=<... Max depth ...>)])", "column 25: The program that printed"),
        (BROKEN_REPLY, "line 7, column 4: Expected ',' or '}'"),
        (f"INFO got {BROKEN_REPLY}", "line 7, column 4: Expected ',' or '}'"),
        (f"HTTP/1.1 200 OK\n\n{BROKEN_REPLY}", "line 9, column 4: This is not valid JSON"),
        ('data: {"choices" []}\n\n', "line 1, column 18: This is not valid JSON"),
        ("INFO the tool said {'error': 'No such kiln.'}", "none was found inside it"),
        (json.dumps(REPLY).replace("null", "nul"), "bare word"),
        ('{"id": "c", "usage": {"total', "line 1, column 23"),
        (f"INFO {CHUNKS[0]}\nINFO {str(CHUNKS[1])[:90]}\nINFO {CHUNKS[2]}", "line 2, column"),
        (f"INFO {str(CHUNKS[0])[:90]}\nINFO {CHUNKS[1]}\nINFO {CHUNKS[2]}", "line 1, column"),
        (f"{samples.TRACEBACK}KeyError: 'tool_calls'", "line 4, column 1: This exception holds no answer"),
        ("openai.APIConnectionError: Connection error.", "holds no answer"),
        (json.dumps(samples.SPAN | {"gen_ai.output.messages": '[{"role": "assi'}), "Exporters cut long attributes"),
        (f"m = {samples.MESSAGES}\nm.append(x)\nc.create(model='m', messages=m)", "line 3, column 30: This is a name"),
        (f"irm {URL} -Body '{BODY[:20]}", "never closed"),
    ],
    ids=range(17),
)
def test_what_cannot_be_read_is_refused_at_its_place_and_never_decoded(text, complaint):
    assert complaint in refusal(read_capture, text)


def test_a_reply_that_is_cut_off_still_shows_its_dialect():
    capture = only(json.dumps(REPLY)[:-30])
    assert capture.dialect == "openai-chat"
    assert "only part of it was pasted: line 1" in capture.notes[0]


def test_an_incidental_elision_is_only_noted():
    capture = only(repr(REPLY)[:-1] + ", usage: { details: [Object] } }")
    assert calls_of(reply_of(capture)) == [("book_kiln", ARGUMENTS)]
    assert "left parts out" in capture.notes[-1]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            "import x\ntools = [{'name': 'f', 'description': 'F.', 'parameters': M.schema()}]",
            "line 2, column 59: This is a",
        ),
        ("const t = [{ name: 'f', description: 'F.', parameters: z.object({ type: z.string() }) }];", "never run"),
        ("[ { type: 'function', function: { name: 'f', description: 'F.', parameters: [Object] } } ]", "shortened"),
        (f"import x\ntools = [{TOOLS[0]}\n{TOOLS[0]}]", "line 3, column 1: Expected ',' or ']'"),
        ("import x\n@tool\ndef f(a: int):\n    return g(a)", "decorator"),
    ],
    ids=range(5),
)
def test_tools_that_cannot_be_read_are_refused(text, complaint):
    assert complaint in refusal(read_tools, text)


def test_code_inside_a_schema_is_left_out_with_a_warning():
    tools = read_tools("import x\nt = [{'name': 'f', 'parameters': {'properties': {'a': {'enum': list(Colour)}}}}]")
    assert tools[0].parameters == {"properties": {"a": {}}}
    assert [(each.code, each.severity) for each in tools.findings] == [
        ("paste-converted", "info"),
        ("tool-unreadable", "warning"),
    ]
    assert "line 2, column 64" in tools.findings[1].message


def test_nothing_is_run(tmp_path):
    script = f"import pathlib\npathlib.Path({str(tmp_path / 'ran')!r}).touch()\ntools = {TOOLS}"
    assert (len(read_tools(script)), list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize("step", ["a = [a, a]", "a = a + a"])
@pytest.mark.parametrize("read", [read_capture, read_tools])
def test_variables_cannot_multiply_past_the_limit(read, step):
    assert "limit of 2,000,000 values" in refusal(read, "import x\na = 'text'\n" + f"{step}\n" * 80)


FILLERS = st.sampled_from(
    ["", "[", "{", "(", ")", "}", "'", '"', "`", "\\", "\n", "=", ",", "None", "[Object]", "$", "@"]
)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.sampled_from(samples.EVERY_SAMPLE), st.floats(0, 1), st.integers(0, 30), FILLERS)
def test_damage_gives_json_or_an_input_error(text, where, length, filler):
    start = int(where * len(text))
    data = (text[:start] + filler + text[start + length :]).encode()
    for read in (read_capture, read_tools):
        try:
            outcome = read(data)
        except InputError as error:
            outcome = error.reason
        assert outcome
        assert "Gap(" not in repr(outcome)
