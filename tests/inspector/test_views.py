import html
import json
import re

import pytest

from playground.base.endings import Ending
from playground.captures.storing import store_capture
from playground.pages.inspector.tabs import TABS
from playground.sessions.draft import Lane
from playground.sessions.examples import user_says
from playground.sharing.models import Link
from tests.inspector.stored import address, answered, fetch, finish, plan, receive, text_of
from tests.support.provider import chat_call, chat_frame
from tests.support.sessions import HTMX, lane_at, make_session
from translators import Conversation, ToolResult
from translators.captures import Capture, read_capture
from translators.parts import Reasoning, ToolCall
from translators.reply import Reply
from translators.target import Issuer
from translators.tool import Tool

pytestmark = pytest.mark.django_db
CALL = tuple(chat_call("get_weather", '{"city": "Paris", "unit": ', '"kelvin", "days": 1}'))
FLAT_TOOL = b'{"model":"m","messages":[{"role":"user","content":"Hi"}],"tools":[{"type":"function","name":"f"}]}'
FILES = ("request", "response", "neutral-request", "neutral-reply", "events", "findings", "archive", "bug-report")
PATHS = [
    *(f"{tab}/" for tab in TABS),
    *(f"download/{name}/" for name in FILES),
    *("", "frames/rows/", "frames/seek/?frame=1", "frames/seek/?frame=0&view=pretty", "timeline/replay/?ms=15"),
]
HOSTILE = "<img src=x>\x00\ud83d"


def pasted(**parts):
    return store_capture(None, Capture(**parts), "openai-chat")


def notes_in(page, element_id):
    """Each marked line of a document, with its explanation."""
    document = page.partition(f'id="{element_id}"')[2].partition("</pre>")[0]
    lines = re.findall(r'data-note="([^"]*)">(.*?)\n</span>', document)
    return [(text_of(line).strip(), html.unescape(note)) for note, line in lines]


EXCHANGES = {
    "done": (lambda: answered(*CALL), "reply/", '"arguments_text"'),
    "waiting": (plan, "reply/", "Waiting for the response"),
    "streaming": (lambda: receive(plan(), CALL[:2]), "reply/", "Paris"),
    "unsent": (lambda: finish(plan(), Ending.UNSENT), "frames/", "The reason."),
    "timed out": (lambda: finish(receive(plan(), CALL[:2]), Ending.TIMED_OUT, 9_000), "timeline/", "Stall"),
    "error page": (lambda: answered(b"<html><img src=x>Bad gateway</html>", status=502), "reply/", "a web page"),
    "empty body": (lambda: answered(b""), "frames/", "No frames"),
    "hostile": (lambda: answered(chat_frame({"content": HOSTILE}), *chat_call(HOSTILE, HOSTILE)), "reply/", "<img"),
    "deep": (lambda: answered(*chat_call("f", '{"a":' * 900 + "1" + "}" * 900)), "reply/", '"name": "f"'),
    "response only": (lambda: pasted(response_body=b"".join(CALL)), "reply/", '"arguments_text"'),
    "request only": (lambda: pasted(request_body=FLAT_TOOL), "reply/", "only a request"),
    "unreadable request": (lambda: pasted(request_body=b"{<img src=x>\xff"), "", "because it is not JSON"),
}


@pytest.mark.parametrize(("make", "tab", "words"), EXCHANGES.values(), ids=EXCHANGES)
def test_every_address_serves_every_kind_of_exchange(client, make, tab, words):
    exchange = make()
    for path in PATHS:
        content = fetch(client, exchange, path).content
        assert path.startswith("download") or b"<img" not in content
    assert words in text_of(fetch(client, exchange, tab).text)


def test_a_link_holder_sees_everything_but_never_the_session_id(client):
    exchange = answered(*CALL)
    token = Link.objects.create(session=exchange.run.session).token
    for path in PATHS:
        response = client.get(f"/s/{token}/exchanges/{exchange.id}/{path}", headers=HTMX)
        assert response.status_code == 200
        assert exchange.run.session_id not in response.text


def test_another_sessions_exchange_is_not_found(client):
    exchange, other = answered(*CALL), make_session()
    for path in [*PATHS, "download/frame/0/"]:
        assert client.get(f"/s/{other.id}/exchanges/{exchange.id}/{path}", headers=HTMX).status_code == 404


def test_the_bytes_are_those_on_the_wire_and_the_key_is_nowhere(client, run, provider):
    key = "sk-typed-0123456789abcdef"
    provider.answer(*CALL)
    (exchange,) = run(make_session([lane_at(provider.url, key)], system='Say "é" <b>'))
    (received,) = provider.received
    assert key in received.headers["authorization"]
    assert fetch(client, exchange, "download/request/").content == received.body
    assert received.body.decode() in text_of(fetch(client, exchange, view="raw").text)
    assert fetch(client, exchange, "download/response/").content == b"".join(CALL)
    assert fetch(client, exchange, "download/frame/1/").content == CALL[1]
    (archived,) = read_capture(fetch(client, exchange, "download/archive/").content)
    assert (archived.request_body, archived.response_body) == (received.body, b"".join(CALL))
    for path in [*PATHS, *(f"download/{kind}/" for kind in ("curl", "httpx", "sdk", "typescript"))]:
        assert key not in fetch(client, exchange, path).text


@pytest.mark.parametrize("name", [*FILES, "curl", "frame/0"])
def test_a_browser_never_renders_a_download(client, name):
    headers = fetch(client, answered(b"<html><script>1</script>"), f"download/{name}/").headers
    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["Content-Disposition"].startswith("attachment; filename=")
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_changes_are_marked_and_explained_on_both_sides(client):
    page = fetch(client, plan(Lane(model="m", strict=True))).text
    sent, neutral = notes_in(page, "sent-request"), dict(notes_in(page, "neutral-request"))
    assert ('"additionalProperties": false', "Added in translation.") in sent
    assert ('"type": [', "Rewritten in translation.") in sent
    assert "nullable" in neutral['"limit": {']
    assert notes_in(fetch(client, plan()).text, "sent-request") == []


def test_a_finding_leads_to_its_field_even_past_the_cut(client):
    closed = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    loose = closed | {"properties": {"needle": {"type": "string"}}}
    tools = [*(Tool(name=f"t{n}", parameters=closed) for n in range(500)), Tool(name="last", parameters=loose)]
    exchange = plan(Lane(model="m", strict=True), Conversation(messages=user_says("Hi"), tools=tools))
    number = next(n for n, finding in enumerate(exchange.request_findings) if finding.tool == "last")
    assert f"request/?finding={number}" in fetch(client, exchange, "findings/").text
    focused = re.findall(r'class="line"[^>]* aria-current[^>]*>(.*)', fetch(client, exchange, finding=number).text)
    assert [text_of(line).strip() for line in focused] == ['"needle": {'] * 2


def test_a_hand_off_shows_names_ids_and_the_fate_of_signatures(client):
    thought = Reasoning(text="Hm.", opaque={"type": "thinking", "thinking": "Hm.", "signature": "abc"})
    call = ToolCall(id="call_1", provider_id="toolu_01", name="files/read", arguments={}, arguments_text="{}")
    reply = Reply(parts=(thought, call), issuer=Issuer(dialect="anthropic", provider="anthropic", model="claude"))
    first = Conversation(messages=user_says("Hi"), tools=(Tool(name="files/read"),))
    conversation = first.after(reply, [ToolResult(call_id="call_1", content="ok")])

    def table(page, name):
        rows = page.partition(f'id="request-{name}"')[2].partition("</table>")[0].split("<tr>")[2:]
        return [" ".join(text_of(row).split()) for row in rows]

    exchange = plan(Lane(connection="mistral", provider="mistral", model="mistral-large"), conversation)
    sent_id = json.loads(exchange.request_body)["messages"][-1]["tool_call_id"]
    page = fetch(client, exchange).text
    assert table(page, "mapping") == [
        "Tool name files/read files_read changed",
        f"Id of files/read toolu_01 {sent_id} changed",
    ]
    assert table(page, "signatures") == ["/messages/1/parts/0 claude anthropic dropped"]
    assert "Stands for toolu_01." in [note for line, note in notes_in(page, "sent-request") if sent_id in line]
    gemini = Lane(connection="google", provider="google", dialect="gemini", model="gemini-3-pro")
    assert table(fetch(client, plan(gemini, conversation)).text, "signatures")[-1].endswith("replaced")


def test_findings_come_worst_first_with_their_frames(client):
    exchange = answered(*CALL, lane=Lane(model="m", strict=True))
    page = fetch(client, exchange, "findings/").text
    assert re.findall(r'data-severity="(\w+)"', page) == ["error"] + ["info"] * len(exchange.request_findings)
    assert f"frames/?frame={exchange.reply.findings[0].frame}" in page


def test_a_pasted_response_opens_on_frames_with_no_timings(client):
    exchange = pasted(response_body=b"".join(CALL))
    assert "data-frames" in fetch(client, exchange).text
    assert "No timings" in fetch(client, exchange, "timeline/").text
    reply = fetch(client, exchange, "frames/seek/", frame=1).json()
    assert (reply["ms"], reply["nextMs"]) == (None, None)
    assert " ms" not in reply["detail"] + fetch(client, exchange, "frames/rows/").text


def test_a_pasted_requests_findings_are_marked_in_its_body(client):
    page = fetch(client, pasted(request_body=FLAT_TOOL)).text
    assert [line for line, note in notes_in(page, "sent-request") if note.startswith("This tool is")] == ["{"]
    assert notes_in(page, "neutral-request") == []


def test_a_tabs_address_gives_the_whole_page(client):
    exchange = answered(*CALL)
    response = client.get(address(exchange, "frames/?frame=2"))
    assert response.url.endswith(f"/?dock=exchanges/{exchange.id}/frames/%3Fframe%3D2")
