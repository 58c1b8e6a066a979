"""Each kind of credential, followed to everything that leaves the owner: links, exports, reports and snippets."""

import html
import json
import re
import threading

import pytest

from playground.exports.snippets import SNIPPET_KINDS
from playground.runs.models import Exchange
from playground.sessions.draft import Lane, ToolEntry
from playground.sessions.examples import user_says
from playground.sessions.models import Session
from playground.sharing.models import Link
from tests.importing.samples import as_source
from tests.session_files.files import addresses, export, import_file
from tests.sharing.links import new_link, share
from tests.support.provider import chat_call, chat_frame
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.tainted import DOWNLOADS, Page
from tests.support.waiting import wait_until
from tests.translators.decoding import wire
from tests.translators.redaction.samples import NOISE, PEM, pieces
from translators import DIALECTS
from translators.target import Issuer
from translators.tool import ServerTool, Tool

SECRET = NOISE[:10] + "-" + NOISE[10:20]
GITHUB = "ghp_" + NOISE
BROWSER = {"Accept": "text/html"}
# The fields that carry it, and the words that must announce it.
KINDS = {
    "nested key": ({"data_sources": [{"authentication": {"key": SECRET}}]}, "authentication.key"),
    "aws secret": ({"aws_secret_access_key": SECRET}, "aws_secret_access_key"),
    "aws token": ({"aws_session_token": SECRET}, "aws_session_token"),
    "client secret": ({"client_secret": SECRET}, "client_secret"),
    "api key": ({"api_key": SECRET}, "api_key"),
    "connection string": ({"source": f"Server=db;Password={SECRET};"}, "Password"),
    "url": ({"source": f"postgres://app:{SECRET}@db/shop"}, "password in a URL"),
    "after a tab": ({"user": f"key\tsk-{NOISE}"}, "API key"),
    "github": ({"user": GITHUB}, "GitHub token"),
    "private key": ({"user": PEM}, "private key"),
    "gateway header": ({"extra_headers": {"x-bf-vk": SECRET}}, "x-bf-vk"),
}


def holds_a_secret(text):
    return any(piece in text for piece in pieces(NOISE, 10))


def download(client, key, exchange, name):
    return client.get(f"/s/{key}/exchanges/{exchange.id}/download/{name}/").content.decode("latin-1")


def all_through(client, token):
    """Everything that a link's holder can fetch, by address."""
    link = Link.objects.get(token=token)
    session = link.snapshot or link.session
    texts = {url: client.get(url, headers=HTMX).getvalue().decode("latin-1") for url in addresses(session, token)}
    texts["file"] = client.get(f"/s/{token}/export/?credentials=keep").getvalue().decode()
    for exchange in Exchange.objects.filter(run__session=session):
        texts |= {f"{name} {exchange.id}": download(client, token, exchange, name) for name in DOWNLOADS}
    return texts


def leaks_in(texts):
    # Highlighting may cut a secret into several elements.
    return [place for place, text in texts.items() if holds_a_secret(text) or holds_a_secret(Page(text).text)]


def assert_nothing_leaves(client, exchange, words):
    session = exchange.run.session
    texts = {name: download(client, session.id, exchange, name) for name in ("bug-report", "archive", *SNIPPET_KINDS)}
    texts["export"] = export(client, session.id).decode()
    snapshot = new_link(client, session, kind="snapshot")
    assert client.get(f"/s/{snapshot}/").status_code == 200
    assert leaks_in(texts | all_through(client, share(client, session)) | all_through(client, snapshot)) == []
    assert words in texts["bug-report"].partition("## Credentials")[2]
    assert words in texts["export"]
    imported = import_file(client, texts["export"].encode())
    assert client.get(f"/s/{share(client, imported)}/").status_code == 200
    return texts


def paste(client, fields=(), headers=()):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}], **dict(fields)})
    request = {
        "method": "POST",
        "url": "https://gateway.example/v1/chat/completions",
        "headers": [{"name": name, "value": value} for name, value in dict(headers).items()],
        "postData": {"text": body},
    }
    har = {"log": {"entries": [{"request": request, "response": {}}]}}
    assert "HX-Redirect" in client.post("/inspect/open/", as_source(json.dumps(har)), headers=HTMX)
    return Exchange.objects.latest("id")


def allow(client, dialog):
    address = re.search(r'hx-post="([^"]+/allow/)"', dialog)[1]
    fingerprints = re.search(r'name="fingerprints" value="([^"]+)"', dialog)[1]
    return client.post(address, {"fingerprints": fingerprints}, headers=HTMX)


def open_dialog(client, session):
    return client.post(f"/s/{session.id}/share/", headers=HTMX).text


def type_prompt(session, text):
    session.draft.system, session.revision = text, session.revision + 1
    session.save()


@pytest.mark.django_db
@pytest.mark.parametrize("kind", KINDS)
def test_a_pasted_credential_is_never_stored(client, kind):
    fields, words = KINDS[kind]
    exchange = paste(client, fields)
    assert not holds_a_secret(bytes(exchange.request_body).decode())
    assert_nothing_leaves(client, exchange, words)


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["x-bf-vk", "x-unheard-of"])
def test_a_gateways_own_header_is_never_stored(client, name):
    exchange = paste(client, headers={name: SECRET})
    assert exchange.request_headers == {}
    assert_nothing_leaves(client, exchange, name)


@pytest.mark.parametrize("kind", KINDS)
def test_extra_json_is_sent_as_typed_and_goes_nowhere_else(client, run, provider, kind):
    fields, words = KINDS[kind]
    provider.answer(*chat_call("get_weather", *pieces(json.dumps({"city": json.dumps(fields)}), 5)))
    [exchange] = run(make_session([lane_at(provider.url, extra_body=fields)]))
    assert json.loads(provider.received[0].body).items() >= fields.items()
    texts = assert_nothing_leaves(client, exchange, words)
    assert [name for name in ("archive", *SNIPPET_KINDS) if words not in texts[name]] == []
    assert holds_a_secret(download(client, exchange.run.session_id, exchange, "request"))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_token_in_a_prompt_is_masked_where_the_model_repeats_it(client, run, provider, dialect):
    provider.answer(*wire.stream(dialect, pieces(f"Use {GITHUB}.", 5)))
    session = make_session([lane_at(provider.url, dialect=dialect)], messages=list(user_says(f"Clone with {GITHUB}")))
    [exchange] = run(session)
    texts = assert_nothing_leaves(client, exchange, "GitHub token")
    reply = json.loads(texts["export"])["runs"][0]["exchanges"][0]["reply"]
    assert (reply["parts"][0]["text"], reply["findings"]) == (f"Use {'*' * len(GITHUB)}.", [])


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_key_echoed_in_small_deltas_is_never_stored(client, run, provider, dialect):
    key, call = "sk-" + NOISE, wire.Call("c", "get_weather", pieces(json.dumps({"city": "sk-" + NOISE}), 5))
    provider.answer(*wire.stream(dialect, pieces(key, 5), [call]))
    [exchange] = run(make_session([lane_at(provider.url, key=key, dialect=dialect)]))
    assert wire.decode(dialect, exchange.read_body()).text == exchange.reply.text == "*" * len(key)
    assert not holds_a_secret(repr(exchange.reply))
    assert_nothing_leaves(client, exchange, "repeated")


def test_a_short_password_is_masked_in_the_finding_that_quotes_it(client, run, provider):
    schema = {"type": "object", "properties": {"password": {"type": "string", "minLength": 12}}}
    provider.answer(*chat_call("log_in", '{"password": "hun', 'ter2"}'))
    session = make_session([lane_at(provider.url)], tools=[ToolEntry(tool=Tool(name="log_in", parameters=schema))])
    [exchange] = run(session)
    assert "hunter2" in exchange.reply.findings[0].message
    assert "ter2" not in export(client, session.id).decode() + download(client, session.id, exchange, "bug-report")


def test_a_schema_with_a_property_named_api_key_is_shared_whole(client, run):
    properties = {name: {"type": "string", "description": "Yours"} for name in ("api_key", "password")}
    tool = Tool(name="log_in", parameters={"type": "object", "properties": properties, "required": list(properties)})
    session = make_session([Lane(dialect=each, model="single-call") for each in DIALECTS], tools=[ToolEntry(tool=tool)])
    exchange, *_ = run(session)
    assert client.get(f"/s/{share(client, session)}/").status_code == 200
    assert export(client, session.id) == export(client, session.id, "?credentials=keep")
    assert "None was found." in download(client, session.id, exchange, "bug-report")


@pytest.mark.django_db
def test_a_link_pauses_until_its_owner_has_chosen(client):
    session = make_session()
    address = f"/s/{share(client, session)}/"
    type_prompt(session, GITHUB)
    paused = client.get(address)
    assert (paused.status_code, "This link is paused" in paused.text) == (423, True)
    assert client.post(f"{address}fork/", headers=HTMX).status_code == 423
    assert Session.objects.count() == 1
    dialog = open_dialog(client, session)
    assert "A GitHub token in the system prompt" in dialog
    assert not holds_a_secret(dialog)

    # The choice covers what the dialog listed, and not what came after.
    type_prompt(session, f"{GITHUB} api_key={SECRET[::-1]}")
    dialog = allow(client, dialog).text
    assert ("api_key" in dialog, "GitHub" in dialog, client.get(address).status_code) == (True, False, 423)
    assert "shows credentials" in allow(client, dialog).text
    assert GITHUB in client.get(address).text
    assert client.get(f"/s/{new_link(client, session)}/").status_code == 423


def test_a_link_opens_again_once_the_credential_is_gone_but_not_while_a_run_holds_it(client, run):
    session = make_session([Lane(model="single-call")], system=GITHUB)
    address = f"/s/{share(client, session)}/"
    type_prompt(session, "")
    assert client.get(address).status_code == 200
    type_prompt(session, GITHUB)
    run(session)
    type_prompt(session, "")
    assert client.get(address).status_code == 423
    assert "the system prompt of run 1" in open_dialog(client, session)


def test_a_header_that_an_earlier_release_stored_is_withheld(client, run, provider):
    provider.answer(chat_frame({"content": "Hi"}, "stop"))
    [exchange] = run(make_session([lane_at(provider.url)]))
    Exchange.objects.update(request_headers={"x-bf-vk": SECRET})
    session = exchange.run.session
    assert client.get(f"/s/{share(client, session)}/").status_code == 423
    assert leaks_in(all_through(client, new_link(client, session, kind="snapshot"))) == []


@pytest.mark.django_db
def test_what_is_kept_from_an_import_is_searched_too(client):
    entry = ToolEntry(tool=Tool(name="a"), imported=Tool(name="a", description=GITHUB))
    issuer = Issuer(provider="openai", dialect="openai-responses")
    server = ServerTool(name="mcp", definition={"api_key": SECRET}, issuer=issuer)
    session = make_session(tools=[entry], server_tools=[server])
    question = Page(client.get(f"/s/{session.id}/export/", headers=BROWSER).text).text
    assert "in tool 1 as it was imported" in question
    assert "in the provider’s own tools" in question


@pytest.mark.django_db
def test_a_browser_is_asked_before_an_export_and_may_keep_them(client):
    session = make_session([Lane(extra_body={"api_key": SECRET})])
    address = f"/s/{session.id}/export/"
    question = client.get(f"{address}?runs=1", headers=BROWSER)
    assert question.status_code == 409
    assert "The value of api_key in lane A’s Extra JSON" in Page(question.text).text
    without, with_them = map(html.unescape, re.findall(r'href="(\?runs=1[^"]+)"', question.text))
    files = [client.get(address + query, headers=BROWSER).getvalue() for query in (without, with_them)]
    kept = [import_file(client, file).draft.lanes[0].extra_body for file in files]
    assert kept == [{"api_key": "*" * len(SECRET)}, {"api_key": SECRET}]
    assert client.get(f"{address}?credentials=yes").status_code == 400


def test_a_password_of_digits_that_is_also_a_number_is_masked_in_valid_json(client, run):
    lane = Lane(model="single-call", extra_body={"seed": 31415926})
    session = make_session([lane], messages=user_says("DB_PASSWORD=31415926"))
    run(session)
    file = export(client, session.id)
    assert b"31415926" not in file
    assert import_file(client, file).draft.lanes[0].extra_body == {"seed": 99999999}
    assert "31415926" not in "".join(all_through(client, new_link(client, session, kind="snapshot")).values())


def test_a_reply_that_is_still_arriving_is_masked_in_a_copy(client, engine, provider):
    provider.answer(chat_frame({"content": f"Use {GITHUB} now"}), threading.Event())
    session = make_session([lane_at(provider.url)])
    client.post(f"/s/{session.id}/run/", headers=HTMX)
    wait_until(lambda: b" now" in Exchange.objects.get().read_body())
    file = export(client, session.id).decode()
    assert (holds_a_secret(file), "a GitHub token" in file) == (False, True)


def test_a_masked_argument_does_not_make_the_file_look_edited(client, run, provider):
    schema = {"type": "object", "properties": {"token": {"type": "string", "pattern": "^ghp_"}}}
    provider.answer(*chat_call("save", json.dumps({"token": GITHUB})))
    session = make_session([lane_at(provider.url)], tools=[ToolEntry(tool=Tool(name="save", parameters=schema))])
    run(session)
    copy = Exchange.objects.get(run__session=import_file(client, export(client, session.id)))
    assert (copy.reply.tool_calls[0].arguments, copy.mismatch) == ({"token": "*" * len(GITHUB)}, "")


def test_a_link_remembers_a_clean_search_until_the_session_changes(client, run, provider, monkeypatch):
    provider.answer(chat_frame({"content": f"Use {GITHUB}"}, "stop"))
    session = make_session([lane_at(provider.url)])
    address = f"/s/{share(client, session)}/"
    with monkeypatch.context() as restarted:
        restarted.delattr("playground.access.sessions.credentials_in")
        assert client.get(address).status_code == 200
    client.post(f"/s/{session.id}/rename/", {"title": GITHUB}, headers=HTMX)
    assert client.get(address).status_code == 423
    client.post(f"/s/{session.id}/rename/", {"title": "Clean"}, headers=HTMX)
    assert client.get(address).status_code == 200
    run(session)
    assert client.get(address).status_code == 423
