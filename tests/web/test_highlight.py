import json
import re
from html import unescape

from playground.pages.support.filters import sentence
from playground.pages.support.highlight import highlight_text, highlight_value


def text_of(html):
    return unescape(re.sub(r"<[^>]+>", "", html))


def test_a_highlighted_value_copies_as_the_same_json():
    value = {"<b>": ["</pre>", 10**30, None, {}], "é": {"a": [True, -1.5e-9]}}
    assert text_of(highlight_value(value)) == json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def test_a_mark_covers_the_lines_of_its_value_only():
    html = highlight_value({"a/b": {"x": 1}, "c": 2}, {"/a~1b": "error"})
    assert ['data-mark="error"' in line for line in html.split("\n")[:-1]] == [False, True, True, True, False, False]


def test_a_sentence_sets_code_and_escapes_the_rest():
    assert sentence("`<a>` is <b> `") == "<code>&lt;a&gt;</code> is &lt;b&gt; `"


def test_controls_and_markup_in_raw_text_stay_visible():
    assert text_of(highlight_text('data: {"a": "<i>\0\r\n')) == 'data: {"a": "<i>␀␍\n'
