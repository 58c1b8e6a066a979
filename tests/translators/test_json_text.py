import json
import math
import random

import pytest

from translators import json_text
from translators.json_text import JsonError, load_json, load_json_at, reload_json


@pytest.mark.parametrize(
    ("data", "options", "fault", "place"),
    [
        ('{"a":\n 1,}', {}, "syntax", "line 2, column 4"),
        ('["a\tb"]', {}, "syntax", "line 1, column 4"),
        (b'["\xe9"]', {}, "syntax", "line 1, column 3"),
        ('["NaN", NaN]', {}, "number", "line 1, column 9"),
        ("[1,\n-1e999]", {}, "number", "line 2, column 1"),
        (f"[0, {'9' * 4301}]", {"lenient": True}, "number", "line 1, column 5"),
        ("[" * 100_000, {"lenient": True}, "nesting", "line 1, column 201"),
        ("[" * 201 + "0" + "]" * 201, {}, "nesting", "line 1, column 201"),
        ('["[[", [], [[]]]', {"max_nesting": 2}, "nesting", "line 1, column 13"),
        (r'["\ud83d\ude00", "\ud83d"]', {"surrogates": "refuse"}, "surrogate", "line 1, column 18"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_kind_and_place(data, options, fault, place):
    with pytest.raises(JsonError) as caught:
        load_json(data, **options)
    assert (caught.value.fault, caught.value.place) == (fault, place)


@pytest.mark.parametrize(
    ("data", "options", "value"),
    [
        (b'\xef\xbb\xbf{"a": "Infinity"}', {}, {"a": "Infinity"}),
        ("9" * 4300, {}, 10**4300 - 1),
        (r'"\ud83d"', {}, "\ud83d"),
        (r'{"\ud83d": "\\ud83d"}', {"surrogates": "replace"}, {"\ufffd": r"\ud83d"}),
        ("[Infinity, 1e999]", {"non_finite": float}, [math.inf, math.inf]),
        ("[NaN, 1e999]", {"non_finite": str}, ["NaN", "1e999"]),
        (b'["a\t\xff", -Infinity]', {"lenient": True}, ["a\t\ufffd", -math.inf]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_read(data, options, value):
    assert load_json(data, **options) == value


@pytest.mark.parametrize("text", ['{"a": 1, "a": ":"}', r'{"a": 1, "a": "\u003a"}'])
def test_repeated_keys_are_seen(text):
    seen = []
    assert load_json(text, on_repeats=seen.append) == {"a": ":"}
    assert seen == [[("a", 1), ("a", ":")]]


def test_a_value_is_read_from_the_middle_of_text():
    assert load_json_at('enum: ["a"], more', 6) == (["a"], 11)


def test_our_own_json_may_nest_past_the_limit():
    assert str(reload_json("[" * 300 + "]" * 300)) == "[" * 300 + "]" * 300


def outcome(text, **options):
    try:
        return load_json(text, **options)
    except JsonError as error:
        return error.fault, error.offset


@pytest.mark.parametrize("stretch", [1, 2, 3, 7])
def test_a_long_text_reads_like_a_short_one_wherever_its_stretches_end(monkeypatch, stretch):
    choose = random.Random(stretch)

    def value(depth):
        text = "".join(choose.choices(['"', "\\", "\\", "[", "}", "é", "n", "\ud800"], k=choose.randrange(6)))
        items = [value(depth - 1) for _ in range(choose.randrange(3) if depth else 0)]
        return choose.choice([text, [*items, text], {text: items}])

    texts = [json.dumps(value(5)) for _ in range(300)]
    cases = [(text, how) for text in texts for how in ("keep", "replace", "refuse")]
    short = [outcome(text, max_nesting=3, surrogates=how) for text, how in cases]
    assert {"nesting", "surrogate"} <= {each[0] for each in short if isinstance(each, tuple)}
    monkeypatch.setattr(json_text, "STRETCH", stretch)
    assert [outcome(text, max_nesting=3, surrogates=how) for text, how in cases] == short


@pytest.mark.parametrize("value", [{}, [], "é\n", {'a"': [1.5, {"b": [None]}], "c": [], "d": {"e": True}}, [[1], {}]])
def test_dumping_in_parts_gives_the_usual_compact_json(value):
    assert json_text.dump_json(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def test_the_limit_of_nesting_is_exact():
    limit = json_text.MAX_JSON_NESTING
    assert isinstance(outcome("[" * limit + "]" * limit), list)
    assert outcome("[" * (limit + 1) + "]" * (limit + 1)) == ("nesting", limit)
