"""A session as one HTML file: what it holds, what it leaves out, and reading it again."""

import gzip
import io
import json
import re
import threading
from base64 import b64decode, b64encode
from hashlib import sha256
from html import unescape

import pytest

from playground.pages.html_file import assets
from playground.replay.recordings import read_recordings
from playground.runs.models import Exchange, ToolRun
from playground.sessions.draft import Lane
from playground.sessions.models import Session
from playground.storage.models import Piece
from tests.session_files.files import FIRST_RELEASE, RELEASES, export, import_file, upload
from tests.sharing.links import share
from tests.shrinking.test_searching import TOOLS, agree, refusing
from tests.support.agent import agent_draft
from tests.support.engine import settle
from tests.support.files import png
from tests.support.provider import chat_call
from tests.support.sessions import HTMX, case_of, lane_at, make_session
from tests.support.waiting import wait_until
from tests.taps.tapped import words_in
from tests.traffic.test_recordings import agent_har, open_har
from tests.translators.redaction.samples import NOISE
from translators import Media
from translators.replay import Matcher

pytestmark = pytest.mark.django_db


class HtmlFile:
    def __init__(self, client, key, query=""):
        self.data = export(client, key, f"?format=html{query}")
        self.text = self.data.decode()
        self.page = self.text.partition("</style>")[2].partition("<script")[0]
        packed = re.search(r'id="archive">([^<]*)', self.text)[1]
        archive = json.loads(gzip.decompress(b64decode(packed)))
        texts = ["\n".join(archive["lines"][at] for at in lines) for lines in archive["texts"]]
        self.answers = {address: "".join(texts[at] for at in parts) for address, parts in archive["answers"].items()}
        self.markup = self.page + "".join(self.answers.values()).replace('\\"', '"')

    def __contains__(self, text):
        return text in self.text or text in self.markup

    def check_needs_no_server(self):
        for address in {unescape(each) for each in re.findall(r'<a\s[^>]*href="([^"]*)"', self.markup)}:
            assert address.startswith("#")
            # The script reads the query of a tab.
            assert re.sub(r"^(exchanges/.*)\?.*", r"\1", address[1:]) in self.answers
        assert re.findall(r'\s(?:hx-(?:get|post)=|data-copy-from=|action=|src="(?!data:))|/static/', self.markup) == []


def test_the_first_page_is_in_the_file_as_markup(client, run):
    session = make_session([Lane(model=model) for model in ("single-call", "wrong-arguments", "rate-limit")])
    run(session)
    response = client.get(f"/s/{session.id}/export/?format=html")
    assert response["Content-Disposition"] == 'attachment; filename="test.toolwire.html"'
    page = HtmlFile(client, session.id).page
    assert re.findall(r'data-lane="\w+" data-state="(\w+)"', page) == ["done", "done", "failed"]
    assert page.count(" data-call>") == 2
    for text in ("get_weather", session.draft.messages[0].parts[0].text, "breaks schema", "Compare"):
        assert text in unescape(page)


@pytest.mark.parametrize("path", sorted(RELEASES.glob("*.toolwire.json")), ids=lambda path: path.name)
def test_every_link_leads_to_something_in_the_file(client, path):
    session = import_file(client, path.read_bytes())
    file = HtmlFile(client, session.id)
    file.check_needs_no_server()
    assert session.id not in file
    for run in session.runs.exclude(exchanges=None):
        assert f"exchanges/{run.exchanges.latest('id').id}/frames/" in file.answers


def test_a_session_that_was_never_run_shows_its_inputs(client):
    file = HtmlFile(client, make_session().id)
    file.check_needs_no_server()
    assert "has not been run yet" in file.page


def test_the_policy_allows_only_the_files_own_script_and_style(client):
    text = HtmlFile(client, make_session().id).text
    blocks = re.findall(r'<(?:style|script type="module")>(.*?)</(?:style|script)>', text, re.DOTALL)
    style, script = (b64encode(sha256(block.encode()).digest()).decode() for block in blocks)
    assert f"default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}'; img-src data:;" in text
    # A module or a style in a form that is not put inside would be left to load itself.
    assert re.findall(r"^\s*(?:import|export)\b.*|<!--|</script", assets.script(), re.MULTILINE) == []
    assert re.findall(r'@import.*|url\((?!"data:).*', assets.style()) == []


def test_a_viewer_gets_a_file_with_no_key_and_no_way_back(client, run, provider):
    provider.answer(b'{"error": {"message": "Bad key sk-marker-0123456789"}}', status=401)
    session = make_session([lane_at(provider.url, key="sk-marker-0123456789")])
    run(session)
    token = share(client, session)
    assert f"/s/{token}/export/?format=html" in client.get(f"/s/{token}/").text
    file = HtmlFile(client, token)
    assert "Bad key" in file.page
    assert [secret for secret in ("sk-marker", token, session.id) if secret in file] == []


def test_a_typed_credential_is_masked_everywhere_even_in_fragments(client, run, provider):
    token = f"ghp_{NOISE}"
    provider.answer(*chat_call("get_weather", f'{{"city":"{token[:20]}', f'{token[20:]}"}}'))
    session = make_session([lane_at(provider.url)], system=f"Clone with {token}")
    run(session)
    rows = Exchange.objects.count(), Piece.objects.count()
    asked = client.get(f"/s/{session.id}/export/?format=html", headers={"Accept": "text/html"})
    assert "?format=html&amp;credentials=mask" in asked.text
    file = HtmlFile(client, session.id)
    assert [part for part in (token[4:20], token[20:]) if part in file] == []
    assert "*" * len(token) in file.page
    assert (Session.objects.get(), Exchange.objects.count(), Piece.objects.count()) == (session, *rows)
    assert token in HtmlFile(client, session.id, "&credentials=keep").page


def test_a_reply_that_is_still_arriving_is_shown_as_far_as_it_got(client, engine, provider):
    rest = threading.Event()
    provider.answer(*chat_call("get_weather", '{"city":"Pa', rest, 'ris"}'))
    session = make_session([lane_at(provider.url)])
    client.post(f"/s/{session.id}/run/", headers=HTMX)
    wait_until(lambda: b"Pa" in Exchange.objects.get().read_body())
    page = HtmlFile(client, session.id).page
    rest.set()
    settle(engine)
    assert ('data-state="cancelled"' in page, "still arriving" in page, " data-call>" in page) == (True, True, True)


def test_a_recording_has_its_list_its_conversations_and_its_pictures(client):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{Media.of(png()).data}"}}
    address = open_har(client, agent_har(3, lambda turn: [{"type": "text", "text": "Sunny"}, image]))
    file = HtmlFile(client, address.split("/")[2])
    file.check_needs_no_server()
    assert (file.page.count("data-inspect"), file.answers["?run=1"].count(" data-call>")) == (3, 3)
    (digest,) = set(re.findall(r'data-picture="(\w+)"', file.markup))
    assert file.answers[f"pictures/{digest}"] == image["image_url"]["url"]
    assert read_recordings(io.BytesIO(file.data), Matcher()).count == 3


def test_the_newest_conversation_of_a_recording_keeps_its_own_bytes(client):
    first, second = (json.loads(agent_har(2).replace(b"Hi", hi))["log"]["entries"] for hi in (b"Hi", b"Hello"))
    address = open_har(client, json.dumps({"log": {"entries": first + second}}).encode())
    file = HtmlFile(client, address.split("/")[2], "&runs=1")
    assert "2 calls in 1 conversation" in words_in(file.page)
    ids = re.findall(r'data-exchange="(\d+)"', file.page)
    assert [json.loads(file.answers[f"exchanges/{each}/stream"])["number"] for each in ids] == [1, 2]


def test_a_search_has_its_answer_and_the_place_of_the_cause(client, run, engine, provider):
    provider.scripts.append(refusing)
    [refused] = run(make_session([lane_at(provider.url)], tools=TOOLS[-2:]))
    address = agree(client, refused)["HX-Redirect"]
    settle(engine)
    file = HtmlFile(client, address.split("/")[2])
    file.check_needs_no_server()
    whole, smallest = re.findall(r'href="#([^"]+pointer=[^"]+)"', file.page)
    for place in (whole, smallest):
        assert re.search(r'aria-current="true" data-note="[^"]*"[^\n]*multipleOf', file.answers[place])


def test_a_tool_run_is_shown_with_its_call(client, run):
    session = make_session([Lane(model="single-call")])
    [exchange] = run(session)
    ToolRun.objects.create(session=session, exchange=exchange, server_name="sky", tool_name="t", ending="finished")
    file = HtmlFile(client, session.id)
    file.check_needs_no_server()
    assert "on sky" in file.page
    assert "on sky" in file.answers[f"exchanges/{exchange.id}/tool-runs/"]


def test_a_long_history_is_written_about_once_however_many_lanes_sent_it(client, run):
    draft = agent_draft(40, tools=12)
    session = Session.objects.create(title="Agent", draft=draft)
    run(session)
    file = HtmlFile(client, session.id)
    file.check_needs_no_server()
    assert len(file.data) - len(export(client, session.id, "?compact")) < 3 * len(draft.model_dump_json())
    assert draft.messages[41].parts[0].text in file.markup


@pytest.mark.parametrize(
    ("limit", "value"), [("limits.MAX_EXCHANGES", 1), ("limits.MAX_RESPONSE_BYTES", 4_000), ("exchanges.MAX_FRAMES", 5)]
)
def test_past_a_limit_the_newest_runs_are_offered(client, run, provider, monkeypatch, limit, value):
    provider.answer(*chat_call("get_weather", " " * 2_000))
    session = make_session([lane_at(provider.url)])
    run(session)
    run(session)
    monkeypatch.setattr(f"playground.pages.html_file.{limit}", value)
    refused = client.get(f"/s/{session.id}/export/?format=html")
    assert (refused.status_code, "An HTML file can hold up to" in refused.text) == (409, True)
    assert "?compact&amp;runs=1&amp;format=html" in refused.text
    file = HtmlFile(client, session.id, "&runs=1")
    assert ("Run 2" in file.page, "?run=1" in file.answers) == (True, False)


def test_an_unknown_format_is_refused(client):
    response = client.get(f"/s/{make_session().id}/export/?format=pdf")
    assert (response.status_code, "json" in response.text) == (400, True)


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n")]
)
def test_the_file_is_imported_again_however_it_was_saved(client, run, encoding, line_end):
    session = make_session([Lane(model="single-call")], system="</script><!-- Zürich \0 🌦\r\n")
    run(session)
    saved = HtmlFile(client, session.id).text.replace("\n", line_end).encode(encoding)
    assert export(client, import_file(client, saved).id) == export(client, session.id)


def test_a_damaged_file_is_refused_with_its_cause(client):
    text = HtmlFile(client, import_file(client, FIRST_RELEASE.read_bytes()).id).text
    at = text.index('"runs": [')

    def refusal(content):
        return upload(client, content.encode()).context["error"]

    assert "holds no session" in refusal("<!doctype html><p>Hello")
    assert "cut short" in refusal(text[:at])
    line = text.count("\n", 0, at) + 1
    assert f"At line {line}," in refusal(text[:at] + "?" + text[at:])


@pytest.mark.parametrize(("public_url", "is_first"), [("", True), ("https://toolwire.example", False)])
def test_share_offers_the_file_first_when_a_link_cannot_leave_the_machine(client, settings, public_url, is_first):
    settings.PUBLIC_URL = public_url
    html = client.post(f"/s/{make_session().id}/share/", headers={"Host": "localhost:8765"}).text
    assert (html.index("export/?format=html") < html.index("Share link")) == is_first


def test_a_matrix_comes_with_its_filters_and_the_exchanges_of_its_cells(client, engine):
    cases = [case_of("Weather in Paris?", "get_weather"), case_of("<b>Thanks</b>", "")]
    session = make_session([Lane(model="single-call")], cases=cases)
    client.post(f"/s/{session.id}/cases/run/start/", {"trials": 2, "concurrency": 1}, headers=HTMX)
    settle(engine)
    file = HtmlFile(client, session.id)
    file.check_needs_no_server()
    assert (file.page.count("data-case="), file.answers["?show=failures"].count("data-case=")) == (2, 1)
    assert [each for each in Exchange.objects.all() if f"exchanges/{each.id}/reply/" not in file.answers] == []
    assert "<b>Thanks" not in file.markup
    assert import_file(client, file.data).draft.cases == cases
