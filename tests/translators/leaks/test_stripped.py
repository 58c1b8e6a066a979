"""Calls that have lost their tokens, and the prose that looks like them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.translators.leaks.test_scanner import scan, scan_pieces
from translators.leaks import LeakedFragment, LeakScanner
from translators.tool import Tool

STRING, INTEGER = {"type": "string"}, {"type": "integer"}
ROW = {"type": "object", "properties": {"id": STRING, "count": INTEGER}}
PROPERTIES = {"a": INTEGER, "s": STRING, "tags": {"type": "array", "items": STRING}, "rows": {"items": ROW}}
ADD = Tool(name="add", parameters={"type": "object", "properties": PROPERTIES})
FORMS = [
    "call:add{a:1}",
    "call:default_api:add{a:1}",
    "print(default_api.add(a=1))",
    'assistantcommentary to=functions.add json{"a":1}',
    'to=functions.add {"a":1}',
]


def arguments_of(calls):
    return [arguments for _, _, arguments in calls]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "before", ["I will add.", "I will add. ", "Adding:", "Adding:\n\n", "thought\n", "我来计算", "<channel|>", " "]
)
def test_call_after_a_break_is_recovered(before, form):
    text, calls, problems = scan(before + form)
    assert (text, arguments_of(calls), problems) == (before, [{"a": 1}], [])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("between", ["", " ", "\r\n"])
def test_calls_in_a_row(form, between):
    text, calls, problems = scan(between.join([form] * 3))
    assert (text, arguments_of(calls), problems) == (between * 2, [{"a": 1}] * 3, [])


def test_harmony_messages_run_into_each_other():
    text, calls, _ = scan('analysisUse addassistantcommentary to=functions.add json{"a":1}assistantfinalDone')
    assert (text, arguments_of(calls)) == ("analysisUse addassistantfinalDone", [{"a": 1}])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "prose",
    [
        "The model writes %s",
        "The model writes %s and stops.",
        "%s is what the model writes.",
        "%s, for example.",
        "For example: %s",
        "Write it out, e.g. %s",
        'It said "%s".',
        "It looks like this:\n\n%s\n\nThe host should parse that.",
        "Code\n\n    %s\n",
        "> %s",
        "- %s",
        "1. %s",
        "**%s**",
        "`%s`",
        "```tool_code\n%s\n```",
    ],
)
def test_quotation_stays_text(prose, form):
    assert scan(prose % form) == (prose % form, [], [])


@pytest.mark.parametrize(
    "text",
    [
        "call: 555 0100",
        "call:other{a:1}",
        "call:add",
        "recall:add{a:1}",
        "to=ada@example.com {1}",
        'to=functions.add takes {"a":1}',
        "default_api.add(...) adds.",
        "default_api.add",
        "tool_code is a label.",
        "declaration: none",
        "<call:stack depth=1/> <call>Ada</call>",
        "<tool_code>import os</tool_code>",
    ],
)
def test_look_alike_stays_text(text):
    assert scan(text) == (text, [], [])


@pytest.mark.parametrize(
    ("written", "arguments"),
    [
        ("{s:007,a:7}", {"s": "007", "a": 7}),
        ("{s:true}", {"s": "true"}),
        ("{a:seven}", {"a": "seven"}),
        ("{s:,a:1,}", {"s": "", "a": 1}),
        ("{s:Oslo, Norway, note: cold,a:1}", {"s": "Oslo, Norway, note: cold", "a": 1}),
        ("{s: Oslo, a: 1}", {"s": "Oslo", "a": 1}),
        ("{s:x,s:y}", {"s": "x,s:y"}),
        ("{s:10:30,11:45,https://a.example/?b=1,c=2}", {"s": "10:30,11:45,https://a.example/?b=1,c=2"}),
        ("{s:{x:1,a:2} :)\nit's [ok,a:3}", {"s": "{x:1,a:2} :)\nit's [ok", "a": 3}),
        ("{s:x,other:2}", {"s": "x", "other": 2}),
        ("{tags:[1,two words],rows:[{id:4,count:5}]}", {"tags": ["1", "two words"], "rows": [{"id": "4", "count": 5}]}),
        ("{s:<ctrl46>a,a:}<ctrl46>}", {"s": "a,a:}"}),
        ("(s=f(x), a=1)", {"s": "f(x)", "a": 1}),
        ("{}", {}),
    ],
)
def test_schema_reads_values_that_lost_their_quotes(written, arguments):
    assert scan(f"call:add{written}", ADD) == ("", [("Gemma", "add", arguments)], [])


def test_number_between_tokens_stays_a_number():
    assert arguments_of(scan("<|tool_call>call:add{s:7,tags:[north]}<tool_call|>", ADD)[1]) == [
        {"s": 7, "tags": ["north"]}
    ]


def test_nested_objects_in_python():
    text = "print(default_api.add(rows=[default_api.AddRows(id='x', count=2), dict(id='y')]))"
    assert arguments_of(scan(text, ADD)[1]) == [{"rows": [{"id": "x", "count": 2}, {"id": "y"}]}]


@pytest.mark.parametrize("form", FORMS)
def test_without_tools_only_a_namespace_marks_a_call(form):
    assert arguments_of(scan(form, None)[1]) == ([] if form.startswith("call:add") else [{"a": 1}])


@pytest.mark.parametrize("name", ["to_json", "geojson", "barcode"])
def test_declared_name_keeps_an_ending_that_looks_glued(name):
    for ending in (" json", "json"):
        assert scan(f"to=functions.{name}{ending}{{}}", Tool(name=name))[1] == [("Harmony", name, {})]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("call:add{s:Osl", "the text ends before `}`"),
        ("<|tool_call>call:add{s:Oslo<tool_call|> Done}", "`}` is missing"),
        ("print(default_api.other(a=1))", "no declared tool"),
        ('assistant to=functions.add json\n{"a":1,}', "does not parse"),
        ("assistant to=functions.add", "`{` is missing"),
        ('to=multi_tool_use.parallel {"tool_uses":[]}', "names no tool"),
        ("<call:default_api:add>1", "has a body"),
    ],
)
def test_broken_call_is_kept_and_named(text, problem):
    kept, calls, [found] = scan(text)
    assert (kept, calls) == (text, [])
    assert problem in found


def test_markup_that_a_limit_cut_is_not_called_malformed():
    scanner = LeakScanner({})
    items = scanner.feed('<invoke name="add"><parameter name="a') + scanner.flush(is_cut=True)
    assert [item.problem for item in items if isinstance(item, LeakedFragment)] == ["the reply was cut off inside it"]


def test_words_inside_a_sentence_are_not_held_back():
    scanner, words = LeakScanner({"add": ADD}), ["I", " want", " to", " ", "call", " a", " tool", ", ", "print"]
    assert ["".join(scanner.feed(word)) for word in words] == words


PIECES = [
    *FORMS,
    "call:add{s:",
    "to=add",
    "assistant",
    "analysis to=",
    "a",
    "a:",
    "x",
    "1",
    *" \n.,:{}()`>",
    "</think>",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.integers(1, 9))
def test_any_split_gives_the_same_result(text, size):
    whole = scan_pieces([text], ADD)
    assert scan_pieces([text[at : at + size] for at in range(0, len(text), size)], ADD) == whole
    assert whole[1] or whole[0] == text
