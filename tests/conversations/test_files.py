import json
import re
from html import unescape
from urllib.parse import urljoin

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from playground.sessions.draft import Lane, MockResult
from playground.sessions.models import Session
from playground.sharing.models import Link
from tests.conversations.forms import Visit, fields_of, words_of
from tests.support.engine import settle
from tests.support.files import PDF, SVG, png
from tests.support.sessions import HTMX
from translators import Media, Message, Text, ToolCall, ToolResult

PNG = png(120, 120)
IMAGE = Media.of(PNG)
MCP_TEXT = json.dumps(
    {
        "content": [
            {"type": "text", "text": "<b>Sunny</b>"},
            {"type": "image", "data": IMAGE.data, "mimeType": "image/png"},
        ]
    }
)


def upload(page, *files, tokens=""):
    return page.post("files/", {"files": tokens, "file": [SimpleUploadedFile(*file) for file in files]})


def tokens_of(page, *files):
    return upload(page, *files).json()["files"]


def pictures(client, key, html):
    """The bytes of each image that the markup loads. The markup itself never holds them."""
    assert IMAGE.data[100:160] not in html
    addresses = map(unescape, re.findall(r'<img\s+src="((?!/static/)[^"]*)"', html))
    return [client.get(urljoin(f"/s/{key}/", address)).content for address in addresses]


def history(content="18", media=()):
    return [
        Message(role="user", parts=(Text(text="Weather?"),)),
        Message(role="assistant", parts=(ToolCall(id="c1", name="get_weather", arguments={}),)),
        Message(role="tool", parts=(ToolResult(call_id="c1", content=content, media=media),)),
    ]


def test_files_are_attached_to_the_message_and_only_raster_bytes_are_previewed(visit, client):
    page = visit()
    files = ("map.txt", PNG, "text/plain"), ("<b>.png", SVG, "image/png"), ("logo.svg", SVG), ("a", PDF)
    response = page.post("prompt/", {"edit": "", "action": "attach 0", "files": tokens_of(page, *files)})
    types = [part.media_type for part in page.draft.messages[0].parts[1:]]
    assert types == ["image/png", "application/octet-stream", "image/svg+xml", "application/pdf"]
    assert pictures(client, page.session.id, response.text) == [PNG]
    assert "<b>.png" not in response.text
    assert f"logo.svg image/svg+xml, {len(SVG)} bytes" in words_of(response)
    page.post("prompt/", {"edit": "", "action": "remove 0 1"})
    assert pictures(client, page.session.id, page.page().text) == []


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([("big.png", PNG.ljust(5_000_001))], "big.png is over the limit of 5 MB"),
        ([("none.txt", b"")], "none.txt is empty"),
        ([("a.txt", b"a")] * 21, "the limit is 20 files"),
    ],
    ids=["large", "empty", "many"],
)
def test_an_upload_past_a_limit_is_refused(visit, files, words):
    response = upload(visit(), *files)
    assert response.status_code in (400, 413)
    assert words in words_of(response)


def test_a_token_serves_only_an_image_and_only_in_its_session(visit):
    page, other = visit(), visit()
    image, drawing = tokens_of(page, ("a.png", PNG), ("a.svg", SVG)).split()
    served = page.get(f"files/picture/?token={image}")
    assert (served["Content-Type"], served["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert page.get(f"files/picture/?token={drawing}").status_code == 404
    assert other.get(f"files/picture/?token={image}").status_code == 400
    assert "No longer on the server" in upload(other, tokens=image).json()["html"]


def test_a_result_in_the_history_keeps_its_files_through_edits_until_one_is_removed(visit):
    page = visit(messages=history(media=(IMAGE,)))
    page.post("prompt/", {"edit": "", "action": "attach 2 0", "files": tokens_of(page, ("a.pdf", PDF))})
    page.post("prompt/", {"edit": "m2-0-text", "m2-0-text": "19", "was:m2-0-text": "18"})
    assert page.post("prompt/", {"edit": "", "action": "attach 1", "files": ""}).status_code == 400
    statuses = [page.post("prompt/", {"edit": "", "action": "detach 2 0 0"}).status_code for _ in range(2)]
    assert statuses == [200, 400]
    assert page.draft.messages == history("19", (Media.of(PDF, name="a.pdf"),))


def test_an_mcp_result_in_the_history_is_pointed_out_and_read_when_asked(visit):
    page = visit(messages=history(MCP_TEXT))
    assert "This MCP result is sent as it is written" in words_of(page.page())
    page.post("prompt/", {"edit": "", "action": "unpack 2 0"})
    assert page.draft.messages == history("<b>Sunny</b>", (IMAGE,))


def test_a_pasted_mcp_result_is_previewed_sent_and_shown_to_a_viewer(visit, run, engine, client):
    page = visit(Lane(dialect="anthropic", model="single-call"))
    (first,) = run(page.session)
    preview = page.post("results/preview/", {"text": MCP_TEXT})
    assert "Read as an MCP result. <b>Sunny</b> image/png" in words_of(preview)
    assert pictures(client, page.session.id, preview.text) == [PNG]
    assert page.post("results/preview/", {"text": '{"content": "plain"}'}).text == ""

    box = f"x{first.id}-result-0"
    page.post(f"turns/{first.id}/continue/", {box: MCP_TEXT, f"{box}-files": tokens_of(page, ("a.pdf", PDF))})
    settle(engine)
    (result,) = json.loads(page.exchanges[1].request_body)["messages"][-1]["content"]
    assert [block["type"] for block in result["content"]] == ["text", "image", "document"]
    token = Link.objects.create(session=page.session).token
    assert pictures(client, token, client.get(f"/s/{token}/").text) == [PNG]


def test_a_long_mcp_mock_is_not_in_the_lanes_markup_and_is_still_sent(visit, run, engine, client):
    page = visit(mock=MockResult(text=MCP_TEXT))
    (first,) = run(page.session)
    html = page.page().text
    assert pictures(client, page.session.id, html) == []
    assert json.loads(client.get(unescape(re.search(r'data-text-address="([^"]*)"', html)[1])).text) == json.loads(
        MCP_TEXT
    )
    assert "Read as an MCP result." in words_of(page.get(f"mocks/{page.draft.tools[0].id}/"))
    page.post(f"turns/{first.id}/continue/")
    settle(engine)
    assert page.exchanges[1].conversation.messages[-1].parts[0].media == (IMAGE,)


def test_auto_continue_reads_an_mcp_mock_and_ends_where_the_image_was_moved(visit, run):
    mock = MockResult(text=json.dumps(json.loads(MCP_TEXT) | {"isError": True}))
    page = visit(Lane(dialect="openai-chat", model="single-call"), mock=mock, auto_continue=True)
    run(page.session)
    _, last = page.exchanges
    assert "get_weather returned Error: <b>Sunny</b>" in last.reply.text
    assert "media-moved" in [finding.code for finding in last.request_findings]


def test_a_hand_off_carries_tokens_in_its_form_and_sends_the_bytes(visit, run, engine, client):
    page = visit()
    (first,) = run(page.session)
    dialog = page.post(f"turns/{first.id}/hand-off/typed/", {f"x{first.id}-result-0": MCP_TEXT})
    assert pictures(client, page.session.id, dialog.text) == [PNG]
    fields = fields_of(dialog, "fork")
    attached = {"action": "attach 0", "files": tokens_of(page, ("a.pdf", PDF))}
    redrawn = page.post(f"turns/{first.id}/fork/preview/", fields | attached)
    assert pictures(client, page.session.id, redrawn.text) == [PNG]
    page.post(
        f"turns/{first.id}/fork/",
        fields | {"pieces": unescape(re.search(r'"pieces" value="([^"]*)"', redrawn.text)[1])},
    )
    settle(engine)
    question, _, results = page.exchanges[1].conversation.messages
    assert (question.parts[1], results.parts[0].media) == (Media.of(PDF, name="a.pdf"), (IMAGE,))


def test_files_travel_in_a_session_file_and_a_fork(visit, run, client):
    messages = [Message(role="user", parts=(Text(text="Where?"), IMAGE)), *history(media=(IMAGE,))[1:]]
    page = visit(messages=messages)
    run(page.session)
    token = Link.objects.create(session=page.session).token
    assert pictures(client, token, client.get(f"/s/{token}/").text) == [PNG] * 2
    exported = client.get(f"/s/{page.session.id}/export/").getvalue()
    client.post("/sessions/import/", {"file": SimpleUploadedFile("session.json", exported)})
    client.post(f"/s/{token}/fork/", headers=HTMX)
    copies = [Visit(client, session) for session in Session.objects.exclude(id=page.session.id)]
    assert [copy.draft.messages for copy in copies] == [messages] * 2
    assert [list(copy.exchanges[0].conversation.messages) for copy in copies] == [messages] * 2
