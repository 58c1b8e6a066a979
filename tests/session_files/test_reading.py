import codecs
import json
import re
from collections import defaultdict

import pytest

from playground.session_files.reading import read_session_file
from playground.sessions.models import Session
from tests.session_files.files import FIRST_RELEASE, changed, every_page, import_file, leaves, sample, upload
from translators.errors import InputError
from translators.limits import MAX_NESTING

EXCHANGE = "/runs/0/exchanges/0"
MARKUP = "\"'><img src=x>/../?a=1#{{7*7}}%"


def read(document):
    return read_session_file(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("pointer", "value", "words"),
    [
        ("/version", 3, "Upgrade"),
        ("/version", True, "whole number"),
        ("/title", "a\0b", "pattern"),
        ("/owner", 1, "no such field"),
        ("/inputs/lanes/1/connection", "saved:abcdefghijkm", "'simulator' or 'provider'"),
        ("/inputs/lanes/1/base_url", "https://elsewhere.invalid", "no such field"),
        ("/inputs/lanes/1/provider", "nobody", "no provider 'nobody'"),
        ("/inputs/lanes/1/dialect", "morse", "no dialect 'morse'"),
        ("/inputs/lanes/1/id", "d", "/inputs/lanes/0 has the same id"),
        ("/inputs/lanes/1/id", MARKUP, "pattern"),
        ("/inputs/lanes/1/id", "e\n", "pattern"),
        ("/inputs/tools/0/id", "../x", "pattern"),
        ("/inputs/lanes", [{"connection": "simulator"}] * 9, "at most 8"),
        ("/inputs/messages/0/parts/0/text", 5, "string"),
        ("/runs/1/number", 1, "higher number"),
        ("/runs/1/number", 2**31, "less than"),
        ("/runs/1/trials", 101, "100"),
        ("/runs/0/created_at", "0001-01-01T00:00:00+14:00", "1970"),
        ("/runs/1/exchanges/0/id", 1, "same id"),
        (f"{EXCHANGE}/parent", 1, "No earlier exchange"),
        (f"{EXCHANGE}/parent", 4, "No earlier exchange"),
        (f"{EXCHANGE}/trial", 1, "this run has 1"),
        (f"{EXCHANGE}/state", "streaming", "'done'"),
        (f"{EXCHANGE}/target/dialect", "morse", "no dialect"),
        (f"{EXCHANGE}/chunks", [[3, 1.0]], "do not add up"),
        (f"{EXCHANGE}/request_body", {"base64": "é"}, "Base64"),
        (f"{EXCHANGE}/request_body", {}, "either"),
        (f"{EXCHANGE}/request_body", {"text": "{"}, "JSON object"),
        (f"{EXCHANGE}/blocks/1/part", 0, "same part"),
    ],
)
def test_a_fault_is_refused_with_its_place(pointer, value, words):
    with pytest.raises(InputError) as caught:
        read(changed(sample(), {pointer: value}))
    assert caught.value.pointer == pointer
    assert words in caught.value.reason


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \r\n", "The file is empty"),
        (FIRST_RELEASE.read_bytes()[:-2000], r"At line \d+, column \d+: This is not valid JSON"),
        (b'[{"name": "get_weather"}]', "This is not a session file"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"[" * 100_000, "64"),
        (FIRST_RELEASE.read_bytes().replace(b"Release fixture", b"\\ud800"), "At line 4"),
        (FIRST_RELEASE.read_bytes().replace(b'"temperature": null', b'"temperature": NaN'), r"At line \d+"),
    ],
    ids=["empty", "cut", "tools", "gzip", "deep", "surrogate", "nan"],
)
def test_a_damaged_file_imports_nothing(client, data, message):
    response = upload(client, data)
    assert re.search(f"^Nothing was imported from bug.json. .*{message}", response.context["error"])
    assert not Session.objects.exists()


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "utf-16-be")]
)
def test_a_file_saved_on_windows_reads_like_a_clean_one(mark, encoding):
    clean = FIRST_RELEASE.read_bytes()
    saved = mark + ("\n" + clean.decode() + "\n").replace("\n", "\r\n").encode(encoding)
    assert read_session_file(saved) == read_session_file(clean)


def test_a_value_at_the_limit_of_nesting_fits_in_the_deepest_place():
    value = json.loads('{"a":' * MAX_NESTING + "1" + "}" * MAX_NESTING)
    pointer = "/runs/0/exchanges/3/conversation/messages/2/parts/0/content"
    assert read(changed(sample(), {pointer: value})).runs[0].exchanges[3].conversation.messages[2].parts[0].content
    with pytest.raises(InputError, match=str(MAX_NESTING)):
        read(changed(sample(), {pointer: json.loads("[" * 90 + "]" * 90)}))


def wherever_accepted(hostile):
    """The sample, with `hostile` in every field that the reader lets it into."""
    document, by_field = sample(), defaultdict(dict)
    for pointer, value in leaves(document):
        if value is None or type(value) is type(hostile):
            by_field[re.sub(r"/\d+(?=/)", "/*", pointer)][pointer] = value
    for originals in by_field.values():
        try:
            read(changed(document, dict.fromkeys(originals, hostile)))
        except InputError:
            changed(document, originals)
    return document


@pytest.mark.django_db
@pytest.mark.parametrize("hostile", [MARKUP, "", "\0\n", -1, 10**400, 0.0], ids=lambda value: ascii(value)[:12])
def test_whatever_imports_renders_on_every_page(client, hostile):
    document = wherever_accepted(hostile)
    assert document != sample()
    session = import_file(client, document)
    pages = every_page(client, session, session.id)
    assert len(pages) > 30
    assert [address for address, html in pages.items() if "<img src=x" in html] == []
