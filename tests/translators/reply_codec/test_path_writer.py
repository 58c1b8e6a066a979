import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from translators.reply_codec.path_writer import PathWriter, parse_path

KEYS = st.text(max_size=2)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, min_size=1, max_size=3) | st.dictionaries(KEYS, inner, min_size=1, max_size=3),
    max_leaves=8,
)


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return [(path, value)]
    members = value.items() if isinstance(value, dict) else enumerate(value)
    return [leaf for step, child in members for leaf in leaves(child, (*path, step))]


def write(pairs):
    writer, text = PathWriter(), ""
    for path, value in pairs:
        for character in value if isinstance(value, str) else ():
            text += writer.write(path, character, continues=True)
        text += writer.write(path, "" if isinstance(value, str) else value, continues=False)
    return writer, text + writer.finish()


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=3), st.randoms(use_true_random=False))
def test_values_in_any_order_give_the_document(document, chance):
    pairs = leaves(document)
    writer, text = write(pairs)
    assert (writer.is_in_order, json.loads(text)) == (True, document)
    chance.shuffle(pairs)
    writer, text = write(pairs)
    assert json.loads(text if writer.is_in_order else writer.whole_text()) == document


@pytest.mark.parametrize(
    ("text", "path"),
    [("$.a[0]['b.c']", ("a", 0, "b.c")), ("a.b", ("a", "b")), ("$", None), ("$[0]", None), ("$.a[", None)],
)
def test_paths(text, path):
    assert parse_path(text) == path
