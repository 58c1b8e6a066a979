import json

import pytest

from translators.decoding.partial_json import parse_prefix
from translators.json_text import nests_deeper


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("", None),
        ("nonsense", None),
        ('{"city":"Par', {"city": "Par"}),
        ('{"a":[1,{"b"', {"a": [1, {}]}),
        ('{"a":1e999,', {"a": None}),
        ('{"a":"\ud83d', {"a": "\ufffd"}),
        ("[" * 5000, None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_value_so_far(text, value):
    assert parse_prefix(text) == value


def test_preview_never_vanishes_inside_an_escape():
    text = json.dumps({"a": "x😀\n\\é", "b": [-1.5e3, True, None]})
    assert all(isinstance(parse_prefix(text[:end]), dict) for end in range(1, len(text) + 1))


def test_preview_stops_at_the_nesting_limit():
    assert json.dumps(parse_prefix("[" * 100)) == "[" * 64 + "null" + "]" * 64


def test_brackets_in_strings_are_not_nesting():
    text = json.dumps([{'"]]': ["\\", "[" * 99, "", {}]}])
    assert (nests_deeper(text, 3), nests_deeper(text, 4)) == (True, False)
