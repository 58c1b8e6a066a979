"""Version 2 of the session file, which holds repeated bytes once."""

import json

import pytest

from playground.runs.models import Exchange, Run
from playground.session_files import writing
from playground.session_files.reading import read_session_file
from playground.sessions.draft import Lane
from playground.sessions.models import Session
from tests.importing.samples import as_source
from tests.session_files.files import changed, export, import_file, sample, upload
from tests.sharing.links import new_link
from tests.support.agent import agent_draft
from tests.support.engine import settle
from tests.support.sessions import HTMX
from translators.errors import InputError

FIRST = "/runs/0/exchanges/0"
MEGABYTE_PIECE = {"text": "a" * 1_000_000}


@pytest.fixture
def repeated(client, engine):
    lanes = [Lane(dialect=dialect, model="single-call") for dialect in ("anthropic", "openai-chat")]
    session = Session.objects.create(title="Agent", draft=agent_draft(20, lanes=lanes))
    client.post(f"/s/{session.id}/repeat/start/", {"trials": 5, "concurrency": 3}, headers=HTMX)
    settle(engine)
    return session


def bytes_of(session):
    exchanges = Exchange.objects.filter(run__session=session).order_by("id")
    return [(each.request_body, each.response_body, each.conversation, each.reply) for each in exchanges]


def sharing(changes, shared, pieces):
    return changed(sample() | {"version": 2, "shared": shared, "pieces": pieces}, changes)


def refusal(document):
    with pytest.raises(InputError) as refused:
        read_session_file(json.dumps(document).encode())
    return refused.value.pointer, refused.value.reason


def test_both_forms_hold_the_same_session(client, repeated):
    inline, compact = export(client, repeated.id), export(client, repeated.id, "?compact")
    assert (json.loads(inline)["version"], json.loads(compact)["version"]) == (1, 2)
    assert len(compact) < len(inline) / 4
    for file in (inline, compact):
        copy = import_file(client, file)
        assert bytes_of(copy) == bytes_of(repeated)
        assert (export(client, copy.id), export(client, copy.id, "?compact")) == (inline, compact)


@pytest.mark.django_db
@pytest.mark.parametrize(("title", "system", "is_ascii"), [("Café 😀", "plain", True), ("Hi", "日本語" * 9_000, False)])
def test_a_large_file_escapes_what_is_not_ascii_unless_that_is_much(client, monkeypatch, title, system, is_ascii):
    key = import_file(client, changed(sample(), {"/title": title, "/inputs/system": system})).id
    usual = export(client, key, "?compact")
    monkeypatch.setattr(writing, "_LARGE_BYTES", 0)
    monkeypatch.setattr(writing, "_SLICE_BYTES", 3)
    large = export(client, key, "?compact")
    assert (json.loads(large), large.isascii(), usual.isascii()) == (json.loads(usual), is_ascii, False)


def test_a_program_reads_a_shared_body_as_the_docs_say(client, repeated):
    file = json.loads(export(client, repeated.id, "?compact"))
    value = file["runs"][0]["exchanges"][0]["request_body"]
    text = "".join(file["pieces"][position]["text"] for position in file["shared"][value["shared"]])
    assert text.encode() == bytes_of(repeated)[0][0]


def test_bodies_are_shared_when_they_would_not_fit_inline(client, repeated, monkeypatch):
    monkeypatch.setattr(writing, "MAX_IMPORT_BYTES", len(export(client, repeated.id)) - 1)
    assert export(client, repeated.id) == export(client, repeated.id, "?compact")


@pytest.mark.django_db
def test_a_shared_body_need_not_be_text(client):
    body = {f"{FIRST}/response_body": {"shared": 0}, f"{FIRST}/chunks": [[2_001, 1.0]]}
    session = import_file(client, sharing(body, [[0, 1, 0]], [{"text": "a" * 1_000}, {"base64": "/w=="}]))
    copy = import_file(client, export(client, session.id, "?compact"))
    assert bytes_of(copy)[0][1] == b"a" * 1_000 + b"\xff" + b"a" * 1_000


@pytest.mark.parametrize(
    ("field", "position", "shared", "pieces", "pointer", "words"),
    [
        ("request_body", 1, [[0]], ["{}"], f"{FIRST}/request_body/shared", "no such shared value: the file has 1"),
        ("request_body", -1, [[0]], ["{}"], f"{FIRST}/request_body/shared", "greater than or equal to 0"),
        ("request_body", 0, [[0, 1]], ["{}"], "/shared/0", "a piece that is not there"),
        ("request_body", 0, [[-1]], ["{}"], "/shared/0/0", "greater than or equal to 0"),
        ("conversation", 0, [[0]], ['{"messages": '], f"{FIRST}/conversation", "cannot be read: line 1"),
        ("conversation", 0, [[0]], ['{"messages": 3}'], f"{FIRST}/conversation/messages", "Input should be"),
        ("conversation", 0, [[]], [], f"{FIRST}/conversation", "cannot be read"),
        ("reply", 0, [[0]], ["[" * 5_000], f"{FIRST}/reply", "cannot be read"),
        ("response_body", 0, [[0]], ["short"], f"{FIRST}/chunks", "do not add up to the 5 bytes"),
    ],
)
def test_a_fault_in_a_shared_value_is_refused_with_its_place(field, position, shared, pieces, pointer, words):
    document = sharing({f"{FIRST}/{field}": {"shared": position}}, shared, [{"text": text} for text in pieces])
    place, reason = refusal(document)
    assert (place, words in reason) == (pointer, True), reason


@pytest.mark.django_db
def test_a_small_file_that_spells_a_huge_value_imports_nothing(client):
    response = upload(client, sharing({f"{FIRST}/request_body": {"shared": 0}}, [[0] * 100_000], [MEGABYTE_PIECE]))
    assert f"{FIRST}/request_body: This value is past the limit of 50 MB." in response.context["error"]
    assert not Session.objects.exists()


def test_many_uses_of_a_large_reply_are_refused_together():
    document = sharing({f"{FIRST}/response_body": {"shared": 0}}, [[0] * 45], [MEGABYTE_PIECE])
    exchanges = document["runs"][0]["exchanges"]
    exchanges[:] = [exchanges[0] | {"id": number} for number in range(1, 21)]
    assert refusal(document) == (
        "/runs/0/exchanges/11/response_body",
        "Put together, the shared values pass the limit of 500 MB here.",
    )


@pytest.mark.django_db
def test_a_stored_value_past_the_limits_of_import_is_still_copied(client):
    nested = json.loads('{"a":' * 100 + "1" + "}" * 100)
    request = {"model": "m", "messages": [{"role": "user", "content": "Hi " * 500}], "metadata": nested}
    entry = {"request": {"url": "https://a.example/v1/chat/completions", "postData": {"text": json.dumps(request)}}}
    client.post("/inspect/open/", as_source(json.dumps({"log": {"entries": [entry]}})), headers=HTMX)
    session = Session.objects.get()
    client.post(f"/s/{new_link(client, session, kind='snapshot')}/fork/", headers=HTMX)
    assert [run.inputs.lanes[0].extra_body for run in Run.objects.all()] == [{"metadata": nested}] * 3
    assert json.loads(export(client, session.id, "?anyway"))["runs"][0]["inputs"]["lanes"][0]["extra_body"]
