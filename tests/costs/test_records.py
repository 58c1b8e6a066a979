"""The cost of an exchange: where it shows, whose price it takes, and that it stays."""

import json

import pytest

from playground.connections.prices import find_price, set_price
from playground.costs.cost import UserPrice
from playground.runs.models import Exchange
from playground.sessions.draft import Lane
from playground.sessions.models import Kind, Session
from tests.commands.running import toolwire
from tests.support.accounts import make_user
from tests.support.choosing import USAGE
from tests.support.provider import RESET, chat_call
from tests.support.sessions import HTMX, lane_at, make_session
from translators.target import Target

*_OPENING, _LAST = chat_call("search_docs", '{"query": "q"}')
# 1,000 tokens in and 100 out.
STREAM = b"".join([*_OPENING, USAGE, _LAST])


def har_of(*models):
    def entry(model):
        body = json.dumps({"model": model, "messages": [{"role": "user", "content": f"Ask {model}"}]})
        return {
            "startedDateTime": "2026-12-01T10:00:00Z",
            "request": {
                "method": "POST",
                "url": "https://api.openai.com/v1/chat/completions",
                "postData": {"text": body},
            },
            "response": {"status": 200, "content": {"text": STREAM.decode()}},
        }

    return json.dumps({"log": {"entries": list(map(entry, models))}})


def price(client, exchange, **fields):
    return client.post(f"/s/{exchange.run.session_id}/exchanges/{exchange.id}/price/set/", fields, headers=HTMX).text


def test_a_listed_model_gets_a_dated_estimate_on_its_turn(client, run, provider):
    provider.answer(STREAM)
    session = make_session([lane_at(provider.url, "sk-x", provider="openai", model="gpt-4o-mini")])
    [exchange] = run(session)
    # $0.15 and $0.60 for a million tokens.
    assert (exchange.cost_source, exchange.cost_usd) == ("estimate", pytest.approx(0.00021))
    for page in (session.get_absolute_url(), f"/s/{session.id}/exchanges/{exchange.id}/reply/"):
        text = client.get(page, headers=HTMX).text
        assert ("~$0.00021" in text, f"of {exchange.cost.price_date}" in text) == (True, True)


def test_an_unknown_model_takes_the_users_price_and_a_known_cost_never_changes(client, run, provider):
    provider.answer(STREAM)
    session = make_session([lane_at(provider.url)])
    [first] = run(session)
    assert "cost unknown" in client.get(session.get_absolute_url()).text
    price(client, first, input="$2", output="10,5", fill="on")
    run(session)
    price(client, first, input=0, output=0, fill="on")
    run(session)
    price(client, first, remove="on")
    run(session)
    costs = [(each.cost_source, each.cost_usd) for each in Exchange.objects.order_by("id")]
    assert costs == [("user", 0.00305), ("user", 0.00305), ("user", 0), ("unknown", None)]


@pytest.mark.parametrize("text", ["", "-1", "nan", "1e9", "1,500", "cheap"])
def test_a_price_that_is_no_clear_number_is_refused(client, run, provider, text):
    provider.answer(STREAM)
    [exchange] = run(make_session([lane_at(provider.url)]))
    assert '#input-error" hx-swap="innerHTML"></' not in price(client, exchange, input=text, output=1)
    assert find_price(None, exchange.target) is None


def test_a_price_is_one_users_for_one_host(db):
    ada, target = make_user("ada"), Target("openai-chat", "custom", "m", host="a.example")
    set_price(ada.id, target, UserPrice(input=1, output=2))
    others = [(None, target), (make_user("bob").id, target), (ada.id, Target("openai-chat", "custom", "m", host="b"))]
    assert (find_price(ada.id, target).output, [find_price(*each) for each in others]) == (2, [None] * 3)


def test_a_refusal_and_the_simulator_have_no_cost_but_a_reply_with_no_counts_is_unknown(run, provider):
    provider.answer(b"{}", status=400)
    provider.answer(*chat_call("search_docs", "{}"))
    session = make_session([lane_at(provider.url), Lane(model="single-call")])
    costs = [exchange.cost and exchange.cost.missing for _ in range(2) for exchange in run(session)]
    assert costs == [None, None, "usage", None]


def test_an_absurd_figure_from_a_provider_is_not_taken(run, provider):
    provider.answer(STREAM.replace(b'"prompt_tokens"', b'"cost": 1e308, "prompt_tokens"'))
    [exchange] = run(make_session([lane_at(provider.url)]))
    assert (exchange.state, exchange.cost_source) == ("done", "unknown")


def test_a_recording_adds_up_its_costs_and_its_turn_becomes_a_case(client, engine):
    client.post("/inspect/open/", {"text": har_of("gpt-4o-mini", "gpt-4o", "unheard-of")}, headers=HTMX)
    recording, chosen = Session.objects.get(kind=Kind.RECORDING), make_session()
    # 0.00021, and 0.0035 at $2.50 and $10.
    assert "~$0.0037 + 1 unknown" in client.get(recording.get_absolute_url()).text
    address = f"/s/{recording.id}/exchanges/{Exchange.objects.earliest('id').id}/case/add/"
    for key in (chosen.id, ""):
        client.post(address, {"session": key}, headers=HTMX)
    cases = [[case.message for case in each.draft.cases] for each in Session.objects.filter(kind=Kind.PLAYGROUND)]
    assert cases == [["Ask gpt-4o-mini"]] * 2


def test_decode_gives_the_cost():
    outcome = toolwire("decode", "-", "--json", stdin=har_of("gpt-4o").encode())
    assert json.loads(outcome.out)["cost"]["dollars"] == pytest.approx(0.0035)


def test_the_request_shows_each_tools_share_of_the_input(client, run):
    session = make_session([Lane(model="single-call")])
    [exchange] = run(session)
    text = client.get(f"/s/{session.id}/exchanges/{exchange.id}/request/", headers=HTMX).text
    shares = text.partition('id="tool-shares"')[2].partition("</details>")[0]
    assert 0 < shares.index("get_weather") < shares.index("search_docs")


def test_a_stream_that_breaks_off_is_not_priced_by_its_early_counts(run, provider):
    provider.answer(USAGE, *_OPENING, RESET)
    [exchange] = run(make_session([lane_at(provider.url, "sk-x", provider="openai", model="gpt-4o-mini")]))
    assert (exchange.reply.usage.output_tokens, exchange.cost.missing) == (100, "usage")
