"""A file's stored reply that is not what its bytes say: the lane says so, and nothing counts it."""

import json
import re
import threading

import pytest

from playground.runs.models import Exchange
from playground.sessions.draft import Lane
from playground.sessions.expectation import Expectation, ExpectedCall
from playground.sessions.models import Session
from playground.simulator import SCENARIOS
from tests.conversations.forms import words_of
from tests.session_files.files import RELEASES, export, import_file
from tests.sharing.links import new_link, share
from tests.support.engine import settle
from tests.support.provider import RESET, chat_call
from tests.support.sessions import HTMX, lane_at, make_session
from tests.support.waiting import wait_until
from translators import DIALECTS

NOTICE = "does not match the bytes saved with it"
ANY_WEATHER = Expectation(calls=(ExpectedCall(name="get_weather"),))


def forge_arguments(exchange):
    """The call still fits its schema, and the file agrees with itself in all but its bytes."""
    [call] = [part for part in exchange["reply"]["parts"] if part["type"] == "call"]
    call["arguments"]["city"] = "FORGED"
    call["arguments_text"] = json.dumps(call["arguments"])
    [block] = [block for block in exchange["blocks"] if block["kind"] == "call"]
    block |= {"fragments": [], "pages": [call["arguments_text"]], "characters": len(call["arguments_text"])}


def forge_text(exchange):
    exchange["reply"]["parts"][0]["text"] = "FORGED"
    exchange["blocks"][0]["pages"] = ["FORGED"]


def forge_what_is_drawn(exchange):
    exchange["blocks"][0]["pages"] = ["FORGED"]


def import_forged(client, session, forge, places):
    file = json.loads(export(client, session.id))
    for place in places:
        forge(file["runs"][0]["exchanges"][place])
    return import_file(client, file)


@pytest.fixture
def three_lanes(run):
    session = make_session([Lane(model="text-then-call") for _ in range(3)], expectation=ANY_WEATHER)
    run(session)
    return session


def lanes_in(page):
    return re.findall(r'(?s)<article class="lane".*?</article>', page.text)


def badges_in(html):
    return set(re.findall(r'<span class="badge"[^>]*>([^<]+)<', html)) - {"simulated"}


@pytest.mark.parametrize(
    ("forge", "subject"), [(forge_arguments, "calls"), (forge_text, "text"), (forge_what_is_drawn, "text")]
)
def test_a_forged_reply_is_announced_and_neither_valid_nor_agreeing(client, three_lanes, forge, subject):
    page = client.get(f"/s/{import_forged(client, three_lanes, forge, [1]).id}/")
    first, forged, third = lanes_in(page)
    assert forged.index(f"{NOTICE}. They differ in the {subject}.") < forged.index("FORGED")
    assert badges_in(forged) == {"unverified"}
    assert badges_in(first) == badges_in(third) == {"valid", "as expected"}
    assert page.text.count(NOTICE) == 1
    assert "2 of 3 agree. B cannot be verified against the saved bytes." in words_of(page)


@pytest.mark.parametrize(
    ("places", "verdict"),
    [
        ([0, 1], "Only C gave a reply that can be compared. A and B cannot be verified"),
        ([0, 1, 2], "No lane gave a reply that can be compared. A, B and C cannot be verified"),
    ],
)
def test_replies_that_were_forged_alike_do_not_agree(client, three_lanes, places, verdict):
    key = import_forged(client, three_lanes, forge_arguments, places).id
    sheet = client.get(f"/s/{key}/runs/1/compare/", headers=HTMX)
    assert verdict in words_of(sheet)
    assert sheet.text.count(">unverified<") == len(places)
    assert verdict in words_of(client.get(f"/s/{key}/"))


def test_a_forged_trial_is_not_counted(client, engine):
    session = make_session([Lane(model="single-call")])
    client.post(f"/s/{session.id}/repeat/start/", {"trials": 3, "concurrency": 1}, headers=HTMX)
    settle(engine)
    words = words_of(client.get(f"/s/{import_forged(client, session, forge_arguments, [0]).id}/"))
    assert "2 of 2 passed" in words
    assert "1 unverified not counted" in words


def test_the_notice_goes_wherever_the_reply_does(client, three_lanes):
    session = import_forged(client, three_lanes, forge_arguments, [1])
    token, forged = share(client, session), Exchange.objects.exclude(mismatch="").get()
    assert NOTICE in client.get(f"/s/{token}/exchanges/{forged.id}/reply/", headers=HTMX).text
    assert "unverified" in badges_in(client.get(f"/s/{token}/turns/{forged.id}/branches/", headers=HTMX).text)
    client.post(f"/s/{token}/fork/", headers=HTMX)
    keys = [
        token,
        new_link(client, session, kind="snapshot"),
        Session.objects.get(title__endswith="(fork)").id,
        import_file(client, export(client, session.id)).id,
        import_file(client, export(client, session.id, "?compact")).id,
    ]
    pages = [client.get(f"/s/{key}/{query}") for key in keys for query in ("", "?run=1")]
    assert [[NOTICE in lane for lane in lanes_in(page)] for page in pages] == [[False, True, False]] * len(pages)


def assert_imports_with_no_alarm(client, content):
    session = import_file(client, content)
    mismatches = list(Exchange.objects.filter(run__session=session).values_list("mismatch", flat=True))
    assert set(mismatches) == {""}
    assert "unverified" not in client.get(f"/s/{session.id}/").text.lower()


@pytest.mark.django_db
@pytest.mark.parametrize("name", sorted(path.name for path in RELEASES.glob("*.toolwire.json")))
def test_a_released_file_raises_no_alarm(client, name):
    assert_imports_with_no_alarm(client, (RELEASES / name).read_bytes())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_an_honest_file_raises_no_alarm(client, run, scenario):
    session = make_session([Lane(dialect=dialect, model=scenario) for dialect in DIALECTS])
    run(session)
    assert_imports_with_no_alarm(client, export(client, session.id))


def test_a_reply_that_broke_was_stopped_or_was_still_arriving_raises_no_alarm(client, engine, provider):
    provider.answer(*chat_call("get_weather", '{"ci', RESET))
    provider.answer(*chat_call("get_weather", '{"ci', threading.Event()))
    session = make_session([lane_at(provider.url), lane_at(provider.url)])
    client.post(f"/s/{session.id}/run/", headers=HTMX)
    exchanges = session.runs.get().exchanges
    wait_until(lambda: exchanges.filter(state="failed") and all(b"ci" in each.read_body() for each in exchanges.all()))
    midway = export(client, session.id)
    client.post(f"/s/{session.id}/runs/1/stop/", headers=HTMX)
    settle(engine)
    assert_imports_with_no_alarm(client, midway)
    assert_imports_with_no_alarm(client, export(client, session.id))
