import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translators.leaks import LeakedCall, LeakedFragment, LeakScanner
from translators.leaks.families import CLOSERS, MARKUPS, OPENERS
from translators.tool import Tool

ADD = Tool(name="add", parameters={"type": "object", "properties": {"a": {"type": "integer"}, "s": {"type": "string"}}})
M3 = "]<]minimax[>["
INVOKE = '<invoke name="add"><parameter name="a">1</parameter></invoke>'
DSML = '<｜DSML｜invoke name="add"><｜DSML｜parameter name="a" string="false">1</｜DSML｜parameter></｜DSML｜invoke>'
ENVELOPE = '{"name":"add","arguments":{"a":1}}'
QWEN = "<function=add>\n<parameter=a>\n1\n</parameter>\n</function>"
KIMI = '<|tool_call_begin|>functions.add:0<|tool_call_argument_begin|>{"a":1}<|tool_call_end|>'


def in_namespace(prefix, markup):
    return re.sub("</?", lambda start: start[0] + prefix, markup)


# Each is a call to add(a=1).
EXAMPLES = [
    ("xAI", '<xai:function_call name="add"><xai:parameter name="a">1</xai:parameter></xai:function_call>'),
    ("xAI", '<xai:function_call name="add">\n<parameter name="a">1</parameter>\n</xai:function_call>'),
    ("Hermes", f"<tool_call>\n{ENVELOPE}\n</tool_call>"),
    ("Hermes", '<tool_call>{"function":{"name":"add","arguments":"{\\"a\\":1}"}}</tool_call>'),
    ("Qwen-Coder", f"<tool_call>\n{QWEN}\n</tool_call>"),
    ("Qwen-Coder", f"{QWEN}\n</tool_call>"),
    ("Qwen-Coder", "<tool_call><function=add><parameter=a>\n1\n</function></tool_call>"),
    ("Seed-OSS", f"<seed:tool_call>{QWEN}</seed:tool_call>"),
    ("GLM", "<tool_call>add\n<arg_key>a</arg_key>\n<arg_value>1</arg_value>\n</tool_call>"),
    ("GLM", '<tool_call>add\n{"a":1}</tool_call>'),
    ("Mistral", f"[TOOL_CALLS][{ENVELOPE}]"),
    ("Mistral", '[TOOL_CALLS]add[ARGS]{"a":1}'),
    ("Mistral", '[TOOL_CALLS]add[CALL_ID]a1b2c3d4e[ARGS]{"a":1}'),
    ("Llama", '<|python_tag|>{"name":"add","parameters":{"a":1}}<|eom_id|>'),
    ("Llama", '{"name":"add","parameters":{"a":1}}'),
    ("Llama", '[{"type": "function", "name": "add", "parameters": {"a": 1}}]'),
    ("Llama", '<function=add>{"a":1}</function>'),
    ("Llama", "[add(a=1)]"),
    ("Llama", "<|python_start|>[add(a=1)]<|python_end|>"),
    (
        "DeepSeek",
        '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>add\n```json\n{"a":1}\n```'
        "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    ),
    (
        "DeepSeek",
        '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>add<｜tool▁sep｜>{"a":1}<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
    ),
    ("DeepSeek DSML", f"<｜DSML｜tool_calls>{DSML}</｜DSML｜tool_calls>"),
    ("DeepSeek DSML", f"<｜DSML｜function_calls>\n{DSML}\n</｜DSML｜function_calls>"),
    ("DeepSeek DSML", f"<｜DSML｜calls>{DSML}</｜DSML｜calls>".replace("DSML｜", "DSML｜ ")),
    ("Kimi", f"<|tool_calls_section_begin|>{KIMI}<|tool_calls_section_end|>"),
    (
        "Kimi",
        '<|open|>tools<|sep|><|open|>call tool="add" index="1"<|sep|><|open|>argument key="a" type="number"<|sep|>1'
        "<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>",
    ),
    ("Harmony", '<|start|>assistant<|channel|>commentary to=functions.add <|constrain|>json<|message|>{"a":1}<|call|>'),
    ("Harmony", '<|start|>assistant to=functions.add<|channel|>commentary json<|message|>{"a":1}<|call|>'),
    ("Harmony", '<|channel|>commentary to=functions.add<|message|>{"a":1}'),
    ("invoke", f"<function_calls>\n{INVOKE}\n</function_calls>"),
    ("MiniMax", f"<minimax:tool_call>{INVOKE}</minimax:tool_call>"),
    ("MiniMax", '<tool_call><invoke name="add"><a>1</a></invoke></tool_call>'.replace("<", M3 + "<")),
    (
        "Muse",
        '<atem:function_calls><atem:invoke name="add"><atem:parameter name="a">1</atem:parameter></atem:invoke>'
        "</atem:function_calls>",
    ),
    ("Gemma", "<|tool_call>call:add{a:1}<tool_call|>"),
    ("Gemma", "<|tool_call>call:add(a: 1)<tool_call|>"),
    ("Gemma", "<|tool_call>call:add(a=1)<turn|>"),
    ("Gemma", "<|tool_call>:add{a:1}<tool_call|><|tool_response>"),
    ("Gemma", "<|tool_call>google:mcp:add {a:1}<tool_call|>"),
    ("Gemma", "<call>add{a:1}</call>"),
    ("Gemma", "<tool_call>call:add{a:1}</tool_call>"),
    ("Gemma", "call:add{a:1}"),
    ("Gemma", "call:add(a: 1)"),
    ("Gemma", 'call:mcp:add{"a": 1}'),
    ("Gemma", "_call:add{a:1}<tool_call|>"),
    *(("Gemini", f"{lead}default_api:add{{a:1}}") for lead in ("", "call:", "startcall:", "declaration:")),
    *(("Gemini", f"<call:default_api:add{{a:1}}{end}") for end in ("/>", " />", ">", "?>", "></call:default_api:add>")),
    ("Gemini", '<call:default_api:add xmlns:default_api="default_api" a="1" />'),
    ("Gemini", "<call:add a=1/>"),
    ("Gemini", "<ctrl42>call:add{a:1}<ctrl43>"),
    ("Gemini", "<ctrl42>call\nprint(default_api.add(a=1))"),
    ("Gemini", "default_api.add(a=1)"),
    ("Gemini", "print(default_api.add(\n    a = 1,\n))"),
    ("Gemini", "tool_code\nprint(default_api.add(a=1))"),
    ("Gemini", "tool_code print(add(a=1))"),
    ("Gemini", "<tool_code>\nprint(default_api.add(a=1))\n</tool_code>"),
    ("Gemini", "<tool_code>add(a=1)</tool_code>"),
    *(
        ("Harmony", f'{role}{channel} to=functions.add json{{"a":1}}')
        for role in ("", "assistant", "assistant ", "assistant\n")
        for channel in ("commentary", "analysis")
    ),
    *(
        ("Harmony", f'{header}{{"a":1}}')
        for header in (
            "assistant to=functions.add commentary json\n",
            "assistant to=functions.addcommentary json",
            "to=functions.addcommentaryjson",
            "to=add code",
            "to=functions.add  ადგილი 天气_json\n",
            "commentary to=functions.add <|constrain|>json<|message|>",
            "<|channel|>commentary to=functions.addjson<|message|>",
        )
    ),
    ("Harmony", 'to=multi_tool_use.parallel {"tool_uses":[{"recipient_name":"functions.add","parameters":{"a":1}}]}'),
    ("FunctionGemma", "<start_function_call>call:add{a:1}<end_function_call>"),
    ("Cohere", '<|START_ACTION|>[{"tool_call_id":"0","tool_name":"add","parameters":{"a":1}}]<|END_ACTION|>'),
    ("LFM2", "<|tool_call_start|>[add(a=1)]<|tool_call_end|>"),
    ("OLMo", "<function_calls>add(a=1)</function_calls>"),
    ("Phi", f"functools[{ENVELOPE}]"),
    ("LM Studio", f"[TOOL_REQUEST]{ENVELOPE}[END_TOOL_REQUEST]"),
    ("xAI", '<xai:function_call name="add"><parameter name="a">1</parameter></xai:function_call">'),
    ("xAI", '<function_call name="add"><argument name="a">1</argument></function_call>'),
    ("Hermes", '<tool_call name="add">{"a":1}</tool_call>'),
    ("Hermes", '<tool_call><name>add</name>\n<arguments>{"a":1}</arguments></tool_call>'),
    ("Hermes", "<tool_call>add(a=1)</tool_call>"),
    *(("Hermes", f"<{tag}>\n{ENVELOPE}\n</{tag}>") for tag in ("tool_calls", "function_call", "tool_use", "tools")),
    ("Llama", '{"arguments":{"a":1},"name":"add"}'),
    ("Llama", "<|python_tag|>add.call(a=1)<|eom_id|>"),
    ("LongCat", f"<longcat_tool_call>{ENVELOPE}</longcat_tool_call>"),
    ("Nemotron", f"<TOOLCALL>[{ENVELOPE}]</TOOLCALL>"),
    ("Granite", f"<|tool_call|>[{ENVELOPE}]"),
    ("InternLM", f"<|action_start|><|plugin|>{ENVELOPE}<|action_end|>"),
    ("Solar", '<|tool_call:begin|>x1<|tool_call:name|>add<|tool_call:args|>{"a":1}<|tool_call:end|>'),
    (
        "Step",
        f"<｜tool_calls_begin｜><｜tool_call_begin｜>function<｜tool_sep｜>{in_namespace('steptml:', INVOKE)}"
        "<｜tool_call_end｜><｜tool_calls_end｜>",
    ),
    ("invoke", in_namespace("antml:", f"<function_calls>{INVOKE}</function_calls>")),
    *(
        ("DeepSeek DSML", in_namespace(prefix, f"<{tag}>{INVOKE}</{tag}>"))
        for prefix in ("｜DSML｜", "｜DSML｜ ", "｜｜DSML｜｜", "|DSML|")
        for tag in ("tool_calls", "function_calls", "calls")
    ),
]


def scan_pieces(pieces, tool=ADD):
    scanner = LeakScanner({tool.name: tool} if tool else {})
    items = [item for piece in pieces for item in scanner.feed(piece)] + scanner.flush()
    text = "".join(item for item in items if isinstance(item, str))
    calls = [(item.family, item.name, item.arguments_text) for item in items if isinstance(item, LeakedCall)]
    return text, calls, [item.problem for item in items if isinstance(item, LeakedFragment)]


def scan(text, tool=ADD):
    """Scan whole and a character at a time, which must agree."""
    whole = scan_pieces([text], tool)
    assert scan_pieces(text, tool) == whole
    return whole[0], [(family, name, json.loads(arguments)) for family, name, arguments in whole[1]], whole[2]


def test_every_row_of_the_table_has_an_example():
    assert [row.opener for row in MARKUPS if not any(row.opener in markup for _, markup in EXAMPLES)] == []


@pytest.mark.parametrize(("family", "markup"), EXAMPLES)
def test_call_is_recovered_and_the_text_around_it_kept(family, markup):
    call = (family, "add", {"a": 1})
    before = "\n" if markup.startswith(("{", "[{", "[add")) else "Before.\n"
    assert scan(f"{before}{markup}\nAfter.") == (f"{before}\nAfter.", [call], [])
    text, calls, problems = scan(f"{markup}\n{markup}")
    assert (text.strip(), calls, problems) == ("", [call, call], [])


@pytest.mark.parametrize(("family", "markup"), EXAMPLES)
def test_draft_between_thinking_tags_stays_text(family, markup):
    thought = f"<think>Perhaps ` {markup}</think>\n"
    assert scan(thought + markup) == (thought, [(family, "add", {"a": 1})], [])


@pytest.mark.parametrize("markup", [markup for _, markup in EXAMPLES])
def test_markup_in_code_stays_text(markup):
    for text in (f"So:\n````xml\n{markup}\n````\n", f"~~~\n{markup}\n~~~", f"Write ``{markup.splitlines()[0]}`` there"):
        assert scan(text) == (text, [], [])


@pytest.mark.parametrize("markup", [markup for _, markup in EXAMPLES])
def test_markup_cut_anywhere_gives_the_right_call_or_keeps_its_text(markup):
    for end in range(len(markup)):
        text, calls, _ = scan_pieces([markup[:end]])
        assert [json.loads(call[2]) for call in calls] == [{"a": 1}] if calls else text == markup[:end]


@pytest.mark.parametrize(
    "markup",
    [
        f"<function_calls>\n{INVOKE}\n{INVOKE}\n</function_calls>",
        f"<|tool_calls_section_begin|>{KIMI}\n{KIMI}<|tool_calls_section_end|>",
        f"<tool_call>{QWEN}{QWEN}</tool_call>",
        f"<tool_call>{ENVELOPE}<tool_call>{ENVELOPE}",
        f"<|python_tag|>{ENVELOPE}; {ENVELOPE}",
        "<function_calls>add(a=1)\nadd(a=1)</function_calls>",
        "[add(a=1), add(a=1)]",
        f"<tool_calls>{ENVELOPE}\n{ENVELOPE}</tool_calls>",
    ],
)
def test_parallel_calls(markup):
    text, calls, problems = scan(markup)
    assert (text, [call[1:] for call in calls], problems) == ("", [("add", {"a": 1})] * 2, [])


@pytest.mark.parametrize(
    "before", ["```\ncode\n```\n", "`x` and ", "A stray ` here\n", "```x``` ", "~5 km ", "```md\n```py\n```\n"]
)
def test_call_after_code_is_recovered(before):
    assert scan(f"{before}<tool_call>{ENVELOPE}</tool_call>") == (before, [("Hermes", "add", {"a": 1})], [])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("<xai:function_call>", "a tag names no tool"),
        ('<xai:function_call name="add">', "`</xai:function_call>` is missing"),
        ('<xai:function_call name="add"><xai:parameter name="a">1', "the text ends before"),
        ("Done.</tool_call>", "no opening tag"),
        ("add<arg_key>a</arg_key><arg_value>1</arg_value><arg_key>s</arg_key>", "no opening tag"),
        ("1</xai:parameter>", "no opening tag"),
        ("<invoke name", "names no tool"),
        ("The <tool_call> tag opens a call.", "`</tool_call>` is missing"),
        ('<tool_call>{"name":"add","arguments":{"a":1,}}</tool_call>', "does not parse at line 1, column 3"),
        ('<tool_call>{"name":"add","arguments":{"a":1}</tool_call>', "its JSON is not closed"),
        ('<tool_call>{"arguments":{}}</tool_call>', "names no tool"),
        ('<tool_call>{"name":"add","a":1}</tool_call>', "no `arguments` field"),
        ("<tool_call>" + "[" * 5000 + "]" * 5000, "nests too deep"),
        ("<|tool_calls_section_begin|> hello", "no call follows"),
        ("[TOOL_REQUEST] hello", "no call follows"),
        ("<|tool_call_start|>[add(a=__import__('os'))]", "not a literal"),
        ("<|tool_call_start|>[add(1)]", "has no name"),
        ("<|tool_call_start|>[add(s='\\u12')]", "broken escape"),
        ("<|tool_call_start|>[add(a=" + "[" * 99, "nest more than"),
        ('<invoke name="add"><a b>', "not a parameter"),
    ],
    ids=lambda value: value[:30],
)
def test_markup_without_a_call_is_kept_and_named_once(text, problem):
    kept, calls, problems = scan(text)
    assert (kept, calls, len(problems)) == (text, [], 1)
    assert problem in problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "a < b, <b>bold</b>, [1], functools[0], <tool_calling>",
        "[link](https://example.com)\n[other(a=1)]\n[add] it",
        '{"name": "Ada", "parameters": {}}',
        '{"name": "add", "description": "Adds", "parameters": {}}',
        '{"name": "add"}',
        "Call [add(a=1)] to add.",
        f"The call would be:\n\n{ENVELOPE}",
        "<|channel|>final<|message|>Hello",
        "Write <invoke method> here.",
        "<tools><hammer/></tools>",
        '<tools>{"name": "add", "description": "Adds", "parameters": {}}</tools>',
        '{"arguments": {"for": 1}, "name": "Ada"}',
        f"> ~~~\n> <tool_call>{ENVELOPE}</tool_call>\n> ~~~",
        f"1. ~~~xml\n   <tool_call>{ENVELOPE}</tool_call>\n   ~~~",
    ],
)
def test_look_alikes_are_plain_text(text):
    assert scan(text) == (text, [], [])


@pytest.mark.parametrize(
    "markup",
    [
        '<invoke name="add"/>',
        '<xai:function_call name="add" />',
        "<|tool_call_begin|>functions.add:0<|tool_call_argument_begin|><|tool_call_end|>",
    ],
)
def test_call_with_no_arguments(markup):
    text, calls, problems = scan(markup)
    assert (text, [call[1:] for call in calls], problems) == ("", [("add", {})], [])


def test_untagged_forms_need_declared_tools():
    assert scan("[add(a=1)]", None) == ("[add(a=1)]", [], [])


def test_only_what_could_start_a_marker_is_held():
    scanner = LeakScanner({})
    assert scanner.feed("one <xai:fun") == ["one "]
    assert scanner.feed("ny `") == ["<xai:funny `"]


def test_call_comes_out_before_the_text_ends():
    [call] = LeakScanner({}).feed(f"<tool_call>{ENVELOPE}</tool_call>", 7)
    assert (call.name, call.frame) == ("add", 7)


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ('<tool_call>{"name":"add","arguments":{"s":"</tool_call> \\" ` }"}}</tool_call>', '</tool_call> " ` }'),
        ("<function=add><parameter=s>\n  if a < b:\n\n</parameter></function>", "  if a < b:\n"),
        ("<function=add>\r\n<parameter=s>\r\na\r\nb\r\n</parameter>\r\n</function>", "a\r\nb"),
        ('<invoke name="add"><parameter name="s"/></invoke>', ""),
        ('<invoke name="add"><parameter name="s"> 007 </parameter></invoke>', " 007 "),
        ('<｜DSML｜invoke name="add"><｜DSML｜parameter name="s" string="true">1</｜DSML｜parameter>', "1"),
        ('<|tool_call>call:add{s:<|"|>a, b: }<|"|>}<tool_call|>', "a, b: }"),
        ("[add(s='it\\'s\\n\\u00e9\\d')]", "it's\né\\d"),
        ('[add(s="""a "b" c""")]', 'a "b" c'),
        ("[add(s={'k': [1, -2.5, (True, None)], 'e': ''},)]", {"k": [1, -2.5, [True, None]], "e": ""}),
    ],
)
def test_values_keep_every_character(markup, value):
    assert scan(markup)[1][0][2] == {"s": value}


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        ({"type": "string"}, "7", "7"),
        ({"type": "integer"}, " 7 ", 7),
        ({"type": "integer"}, "seven", "seven"),
        ({"type": "integer"}, "true", "true"),
        ({"type": "number"}, "NaN", "NaN"),
        ({"type": "boolean"}, "True", True),
        ({"type": ["string", "null"]}, "null", None),
        ({"type": ["string", "null"]}, "none", "none"),
        ({"type": ["string", "null"]}, "7", "7"),
        ({"anyOf": [{"$ref": "#/$defs/count"}, {"$ref": "#/missing"}]}, "7", 7),
        ({"$ref": "#/properties/v"}, "7", 7),
        ({"enum": ["1", 2]}, "1", "1"),
        ({"enum": ["1", 2]}, "2", 2),
        ({"type": "array"}, '["a"]', ["a"]),
        ({"type": "array"}, "<i>1", "<i>1"),
        ({"type": "array", "items": {"type": "integer"}}, "<item>1</item><item>2</item>", [1, 2]),
        ({"type": "object", "additionalProperties": {"type": "boolean"}}, "<k>true</k>", {"k": True}),
        (None, "7", "7"),
    ],
)
def test_tag_values_take_their_type_from_the_schema(schema, text, value):
    tool = Tool(name="t", parameters={"properties": {"v": schema}, "$defs": {"count": {"type": "integer"}}})
    [(_, _, arguments)] = scan(f'<invoke name="t"><parameter name="v">{text}</parameter></invoke>', tool)[1]
    assert json.dumps(arguments) == json.dumps({"v": value})


TOKENS = [*OPENERS, *CLOSERS, *(markup for _, markup in EXAMPLES), *'`~\n <>[]{}"\\;(', "```", "add", ENVELOPE]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=8).map("".join))
def test_any_split_gives_the_same_result_and_no_text_is_lost(text):
    whole = scan_pieces([text])
    assert scan_pieces(text) == whole
    assert whole[1] or whole[0] == text
