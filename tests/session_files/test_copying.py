import json
import threading

import pytest
from django.db import IntegrityError

from playground.connections.models import Connection
from playground.runs.models import Exchange, Run
from playground.session_files.format import FileExchange, FileRun
from playground.session_files.packing import STILL_ARRIVING, pack
from playground.session_files.reading import read_session_file
from playground.session_files.restoring import restore
from playground.sessions.draft import CAPTURED, Lane
from playground.sessions.models import Session
from playground.storage.models import Piece
from tests.session_files.files import FIRST_RELEASE, changed, export, import_file, sample
from tests.support.accounts import make_user
from tests.support.dialects import LANEFULS
from tests.support.engine import settle
from tests.support.provider import chat_call
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.waiting import wait_until

pytestmark = pytest.mark.django_db


def record_of(exchange):
    return exchange.reply, exchange.blocks, bytes(exchange.request_body), list(exchange.read_chunks())


@pytest.mark.parametrize("dialects", LANEFULS)
def test_export_import_export_gives_equal_files_and_equal_bytes(client, run, dialects):
    session = make_session([Lane(dialect=dialect, model="reasoning") for dialect in dialects])
    originals = run(session)
    first = export(client, session.id)
    copy = import_file(client, first)
    assert export(client, copy.id) == first
    assert [record_of(each) for each in copy.runs.get().exchanges.order_by("id")] == list(map(record_of, originals))
    assert copy.draft == session.draft


def test_an_export_holds_no_key_and_no_connection(client, run, provider):
    lane = lane_at(provider.url, key="sk-marker-0123456789", headers={"x-gateway": "gateway-marker"})
    provider.answer(b'{"error": {"message": "Bad key sk-marker-0123456789"}}', status=401)
    session = make_session([lane])
    run(session)
    text = export(client, session.id).decode()
    assert "Bad key" in text
    for secret in ("sk-marker", "gateway-marker", lane.connection.removeprefix("saved:"), session.id):
        assert secret not in text


def test_a_reply_that_is_still_arriving_is_copied_as_far_as_it_got(client, engine, provider):
    rest = threading.Event()
    provider.answer(*chat_call("get_weather", '{"city":"Pa', rest, 'ris"}'))
    session = make_session([lane_at(provider.url)])
    client.post(f"/s/{session.id}/run/", headers=HTMX)
    original = Exchange.objects.get()
    wait_until(lambda: b"Pa" in original.read_body())
    copy = import_file(client, export(client, session.id)).runs.get().exchanges.get()
    rest.set()
    settle(engine)
    assert (copy.state, copy.ending_detail, copy.blocks[0].text) == ("cancelled", STILL_ARRIVING, '{"city":"Pa')
    assert Exchange.objects.get(id=original.id).reply.tool_calls[0].arguments == {"city": "Paris"}


def test_turns_keep_their_parents(client):
    import_file(client, sample())
    second_turn = Exchange.objects.filter(run__session=import_file(client, sample())).exclude(parent=None).get()
    assert (second_turn.parent.run_id, second_turn.parent.lane_id) == (second_turn.run_id, "a")


def test_lanes_are_bound_to_the_readers_own_connections(team):
    reader, other = make_user("bob"), make_user("cy")
    lane_at("https://other.invalid", "key", other, provider="mistral")
    own = lane_at("https://own.invalid", "key", reader, provider="anthropic")
    shared = lane_at("https://team.invalid", "key", provider="groq")
    lane_at("https://team.invalid", "key", provider="anthropic")
    Connection.objects.filter(owner=None).update(is_team=True, name="A team connection")
    providers = ["anthropic", "groq", "mistral", "azure", None]
    lanes = [Lane(connection="saved:gone", provider=provider) for provider in providers]
    copy = restore(pack(make_session([*lanes, Lane()], owner=other)), reader)
    expected = [own.connection, shared.connection, "mistral", CAPTURED, "openai", "simulator"]
    assert [lane.connection for lane in copy.draft.lanes] == expected


def test_a_retry_ignores_the_address_in_the_file(client, engine, provider):
    place = "/runs/0/exchanges/2"
    lure = {f"{place}/url": f"{provider.url}/lure", f"{place}/request_headers": {"x-lure": "1"}}
    lure |= {f"{place}/lane/connection": "provider", f"{place}/lane/provider": "custom"}
    lane_at(f"{provider.url}/mine", key="my-key")
    provider.answer(*chat_call("get_weather", "{}"))
    file = changed(sample(), lure)
    session = import_file(client, file | {"runs": file["runs"][:1]})
    client.post(f"/s/{session.id}/exchanges/{Exchange.objects.get(lane_id='c').id}/retry/", headers=HTMX)
    settle(engine)
    assert {each.path for each in provider.received} == {"/v1/mine/chat/completions"}
    assert "x-lure" not in provider.received[0].headers


def test_a_failure_while_storing_leaves_nothing(monkeypatch):
    def fail(*arguments, **options):
        raise IntegrityError

    monkeypatch.setattr(Exchange.objects, "bulk_create", fail)
    with pytest.raises(IntegrityError):
        restore(read_session_file(FIRST_RELEASE.read_bytes()), None)
    assert [model.objects.count() for model in (Session, Run, Exchange, Piece)] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("model", "part", "left_out"),
    [
        (Run, FileRun, {"id", "session", "model_names", "case_count"}),
        (Exchange, FileExchange, {"run", "lane_id", "heartbeat_at", "mismatch", "cost_source", "cost_usd"}),
    ],
)
def test_every_column_has_its_place_in_the_file(model, part, left_out):
    assert {field.name.removeprefix("stored_") for field in model._meta.fields} - part.model_fields.keys() == left_out


def test_an_export_too_large_to_import_offers_smaller_ones(client, monkeypatch):
    session = import_file(client, sample())
    whole = export(client, session.id, "?compact")
    monkeypatch.setattr("translators.reading.text.MAX_IMPORT_BYTES", len(whole) - 1)
    response = client.get(f"/s/{session.id}/export/")
    assert response.status_code == 409
    assert all(
        text in response.text
        for text in ("past the limit", 'href="?compact&amp;runs=1"', 'href="?compact&amp;runs=2&amp;anyway"')
    )
    assert [run["number"] for run in json.loads(export(client, session.id, "?compact&runs=1"))["runs"]] == [2]
    assert json.loads(export(client, session.id, "?runs=0"))["runs"] == []
    assert export(client, session.id, "?compact&runs=2&anyway") == whole
    assert client.get(f"/s/{session.id}/export/?runs=-1").status_code == 400


@pytest.mark.parametrize(("title", "name"), [('a"\r\nX: ../y', "a-x-y"), ("???", "session")])
def test_the_title_stays_text_in_the_files_name(client, title, name):
    session = import_file(client, changed(sample(), {"/title": title}))
    disposition = client.get(f"/s/{session.id}/export/")["Content-Disposition"]
    assert disposition == f'attachment; filename="{name}.toolwire.json"'
