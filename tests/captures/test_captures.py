import html
import json
import re
from pathlib import Path

import pytest
from django.core import serializers

from playground.runs.models import Exchange, Run
from playground.sessions.models import Session
from tests.importing.samples import as_source
from tests.support.sessions import HTMX
from translators import Decoder, Target

pytestmark = pytest.mark.django_db

ROOT = Path(__file__).resolve().parents[2]
FAULTS, RECORDINGS = ROOT / "tests/fixtures/faults", ROOT.parent / "shared/recordings"
STREAM = (ROOT / "templates/captures/samples/stream.txt").read_text()
KEY = "sk-live-0123456789abcdefghijklmnop"
REQUEST = {
    "model": "gpt-5.5",
    "temperature": 0.5,
    "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Paris?"}],
    "tools": [{"type": "function", "function": {"name": "get_weather", "parameters": {"type": "object"}}}],
}


def submit(client, content, **choices):
    return client.post("/inspect/open/", as_source(content) | choices, headers=HTMX)


def opened(client, content, **choices):
    """The stored exchange, and the page that the browser is sent to."""
    response = submit(client, content, **choices)
    assert "HX-Redirect" in response, response.text
    page = client.get(response["HX-Redirect"])
    assert page.status_code == 200
    return Exchange.objects.latest("id"), page.text


def curl(url, body=REQUEST):
    return f"curl '{url}' -H 'Authorization: Bearer {KEY}' -d '{json.dumps(body)}'"


def har_entry(model, text):
    request = {
        "method": "POST",
        "url": "https://api.openai.com/v1/chat/completions",
        "headers": [{"name": "Authorization", "value": f"Bearer {KEY}"}],
        "postData": {"text": json.dumps(REQUEST | {"model": model})},
    }
    headers = [{"name": "openai-organization", "value": "acme-corp"}, {"name": "x-request-id", "value": "req_1"}]
    return {"request": request, "response": {"status": 200, "headers": headers, "content": {"text": text}}}


@pytest.mark.parametrize("folder", [FAULTS, RECORDINGS], ids=lambda folder: folder.name)
def test_every_response_opens_with_the_calls_that_the_library_gives(client, folder):
    if not folder.exists():
        pytest.skip("../shared/recordings is not beside the checkout")
    paths = sorted(folder.glob("*/*/response.*"))
    assert paths
    for path in paths:
        case, body = json.loads(path.with_name("case.json").read_bytes()), path.read_bytes()
        is_asked = "Which is it?" in client.post("/inspect/preview/", as_source(body), headers=HTMX).text
        exchange, page = opened(client, body, dialect=case["dialect"] if is_asked else "")
        if case["expect"]["text"] or case["expect"]["tool_calls"]:
            assert (is_asked, exchange.target.dialect) == (False, case["dialect"]), path
        decoder = Decoder(Target(case["dialect"]))
        decoder.feed(body)
        decoder.close()
        assert exchange.reply.tool_calls == decoder.reply.tool_calls, path
        assert len(re.findall(r"\sdata-call[\s=>]", page)) == len(decoder.reply.tool_calls), path


def test_a_paste_keeps_its_line_ends_and_gets_no_invented_timings(client):
    exchange, page = opened(client, STREAM.replace("\n", "\r\n"))
    assert [(chunk.data, chunk.at_ms) for chunk in exchange.read_chunks()] == [(STREAM.encode(), None)]
    assert (exchange.status, exchange.first_token_ms, exchange.duration_ms) == (None, None, None)
    assert exchange.run.session.title == "Captured reply from sample-model: get_weather"
    assert "Detected as" in page


def test_where_the_bytes_cannot_tell_the_page_asks_and_stores_nothing(client):
    body = '{"error": {"message": "Overloaded"}}'
    assert "Which is it?" in submit(client, body).text
    assert "Which is it?" in submit(client, body, dialect="cohere", digest="of-another-input").text
    assert not Session.objects.exists()
    exchange, page = opened(client, body, dialect="cohere")
    assert (exchange.state, exchange.reply.error.message) == ("failed", "Overloaded")
    assert "Read as" in page


def test_another_dialect_makes_a_new_run_and_spares_an_edited_draft(client):
    wrong, _ = opened(client, STREAM, dialect="anthropic")
    session = wrong.run.session
    response = client.post(f"/s/{session.id}/exchanges/{wrong.id}/dialect/", {"dialect": "openai-chat"}, headers=HTMX)
    right = Exchange.objects.latest("id")
    assert "?run=2&" in response["HX-Redirect"]
    assert [len(x.reply.tool_calls) for x in Exchange.objects.order_by("id")] == [0, 2]
    session.refresh_from_db()
    assert session.draft.lanes[0].dialect == "openai-chat"
    session.draft.system = "Mine"
    session.save()
    client.post(f"/s/{session.id}/exchanges/{right.id}/dialect/", {"dialect": "cohere"}, headers=HTMX)
    session.refresh_from_db()
    assert (session.draft.system, session.runs.count()) == ("Mine", 3)


def test_a_request_becomes_the_sessions_inputs(client):
    exchange, page = opened(client, curl("https://api.openai.com/v1/chat/completions"))
    draft = exchange.run.session.draft
    assert (exchange.state, exchange.ending, exchange.status) == ("done", "no-response", None)
    assert (draft.system, draft.messages[0].parts[0].text) == ("Be brief.", "Paris?")
    assert [entry.tool.name for entry in draft.tools] == ["get_weather"]
    assert (draft.lanes[0].model, draft.lanes[0].temperature) == ("gpt-5.5", 0.5)
    assert "Open as session" in page


@pytest.mark.parametrize(
    ("url", "connection"),
    [
        ("https://api.x.ai/v1/chat/completions", "xai"),
        ("https://api.x.ai.example.test/v1/chat/completions", "captured"),
        ("https://api.x.ai@example.test/v1/chat/completions", "captured"),
        ("https://acme.openai.azure.com/openai/v1/chat/completions", "captured"),
    ],
)
def test_a_capture_never_chooses_where_a_key_goes(client, url, connection):
    assert opened(client, curl(url))[0].lane.connection == connection


def test_the_sample_request_shows_its_faults_first(client):
    exchange, page = opened(client, (ROOT / "templates/captures/samples/request.txt").read_text())
    assert "nested under `function`" in exchange.request_findings[0].message
    assert "fc_1" in exchange.request_findings[1].message
    shown = html.unescape(page.replace("<code>", "`").replace("</code>", "`"))
    assert all(finding.message in shown for finding in exchange.request_findings)
    assert "problems in the request" in page


def test_a_body_for_another_endpoint_is_named_and_still_read(client):
    exchange, _ = opened(client, curl("https://api.openai.com/v1/responses"))
    assert exchange.request_findings[0].code == "wrong-dialect"
    assert (exchange.lane.dialect, exchange.run.inputs.messages[0].parts[0].text) == ("openai-responses", "Paris?")


def test_a_har_asks_which_entry_and_keeps_no_credential(client):
    entries = [har_entry("first", STREAM), har_entry("second", STREAM.replace("Tokyo", KEY))]
    har = json.dumps({"log": {"entries": entries}}).encode()
    question = client.post("/inspect/preview/", as_source(har), headers=HTMX).text
    assert "2 calls to a model" in question
    exchange, page = opened(client, har, entry="1")
    assert (exchange.lane.model, exchange.status, len(exchange.reply.tool_calls)) == ("second", 200, 2)
    assert exchange.response_headers == {"x-request-id": "req_1"}
    rows = serializers.serialize("json", [row for model in (Session, Run, Exchange) for row in model.objects.all()])
    stored = rows + str([getattr(row, name) for row in (exchange, exchange.run) for name in row.stored_values])
    assert KEY not in question + page + stored


@pytest.mark.parametrize(
    "field",
    ['"user": "\\ud83d"', '"temperature": NaN', '"model": "a\\u0000b"', '"max_tokens": 1e999', '"tool_choice": [1]']
    + [f'"metadata": {"[" * depth}{"]" * depth}' for depth in (120, 199, 900)],
    ids=lambda field: f"{field[:14]}{len(field)}",
)
def test_an_odd_request_still_opens_with_its_response(client, field):
    entry = har_entry("m", STREAM)
    entry["request"]["postData"]["text"] = f"{json.dumps(REQUEST)[:-1]}, {field}}}"
    exchange, _ = opened(client, json.dumps({"log": {"entries": [entry]}}))
    assert len(exchange.reply.tool_calls) == 2
    assert client.get(exchange.run.session.get_absolute_url()).status_code == 200


def test_what_is_no_capture_is_explained(client):
    assert "Line 2, column" in submit(client, '{"messages": [\n ?]}').text
    assert "The capture is empty" in submit(client, "").text
    assert not Session.objects.exists()
