import pytest

from translators.text import decode_bytes, has_lone_surrogate, well_formed

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
WESTERN = ["", "ñ", "£", "\xa0", "™®©", "ÀÉÎÕÜ ÇÇ", "naïve – “quoted” €5"]
OTHER = ["天", "東京の天気", "Привет", "😀", "→ ≤ ≥", "x\x1b[0m"]
# Of odd and even length, since any even number of bytes is nearly always valid UTF-16.
SHAPES = ['{"a":"%s"}', '{"a": "%s"}', "---\nname: %s", "```json\n[%s]\n```", "# a note\n" * 400 + "%s"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_short_files_read_the_same_in_every_encoding(encoding):
    texts = [shape % word for shape in SHAPES for word in WESTERN + (OTHER if encoding in UNICODE else [])]
    assert [decode_bytes(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["", "天", "é", "天気: 1"])
def test_text_need_not_open_with_ascii(text, encoding):
    assert decode_bytes(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "repaired", "is_lone"),
    [("a\ud83d\ude00", "a😀", False), ("\ud83d.", "\ufffd.", True), ("\ufffdé", "\ufffdé", False)],
)
def test_pairs_are_joined_and_halves_replaced(text, repaired, is_lone):
    assert (well_formed(text), has_lone_surrogate(text)) == (repaired, is_lone)
