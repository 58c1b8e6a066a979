import json

import pytest

from playground.sessions.draft import Lane, MockResult
from tests.conversations.forms import fields_of, words_of
from tests.support.engine import settle
from translators.parts import ToolResult


@pytest.fixture
def answer(engine):
    """Press Continue under an exchange with some boxes filled in, and wait for the lane."""

    def press(page, exchange, typed=None):
        fields = fields_of(page.page(), f"x{exchange.id}-next")
        fields |= {f"x{exchange.id}-{name}": text for name, text in (typed or {}).items()}
        response = page.post(f"turns/{exchange.id}/continue/", fields)
        settle(engine)
        return response

    return press


def test_each_call_gets_its_own_result_and_the_lane_shows_them(visit, run, answer):
    page = visit(Lane(dialect="anthropic", model="parallel-calls"))
    (first,) = run(page.session)
    typed = {"result-0": '{"temp": 18}', "result-1": "<b>Down</b>", "result-1-error": "on", "follow-up": "Be brief."}
    answer(page, first, typed)
    second = page.exchanges[1]
    results, follow_up = second.conversation.messages[2:]
    one, other = first.reply.tool_calls
    assert results.parts == (
        ToolResult(call_id=one.id, content={"temp": 18}),
        ToolResult(call_id=other.id, content="<b>Down</b>", is_error=True),
    )
    assert (follow_up.parts[0].text, second.parent_id, second.state) == ("Be brief.", first.id, "done")
    assert "Error get_weather <b>Down</b> User Be brief." in words_of(page.page())
    assert f'name="x{first.id}-result-0"' not in page.page().text


def test_a_mock_prefills_the_box_and_can_be_overruled(visit, run, answer):
    page = visit(mock=MockResult(kind="error", text="Down"))
    (first,) = run(page.session)
    fields = fields_of(page.page(), f"x{first.id}-next")
    assert (fields[f"x{first.id}-result-0"], fields[f"x{first.id}-result-0-error"]) == ("Down", "on")
    answer(page, first, {"result-0": "Up", "result-0-error": []})
    assert page.exchanges[1].reply.text == "Simulated answer: get_weather returned Up"


def test_a_turn_is_answered_once(visit, run, answer):
    page = visit()
    (first,) = run(page.session)
    answer(page, first)
    assert page.post(f"turns/{first.id}/continue/").status_code == 409
    assert len(page.exchanges) == 2


def test_an_answer_in_text_needs_a_message(visit, run, answer):
    page = visit()
    answer(page, run(page.session)[0])
    second = page.exchanges[1]
    assert "Type a message first" in answer(page, second).text
    answer(page, second, {"follow-up": "And the weather in Oslo?"})
    assert page.exchanges[2].reply.tool_calls[0].arguments["city"] == "Oslo"


def test_all_waiting_lanes_continue_at_once(visit, run, engine):
    page = visit(Lane(model="single-call"), Lane(dialect="gemini", model="single-call"), Lane(model="rate-limit"))
    one, other, failed = run(page.session)
    typed = {f"x{one.id}-result-0": "1", f"x{other.id}-result-0": "2"}
    page.post("turns/continue/", typed | {"exchange": [one.id, other.id, failed.id, "x"]})
    settle(engine)
    sent = [(each.parent_id, each.conversation.messages[-1].parts[0].content) for each in page.exchanges[3:]]
    assert sent == [(one.id, "1"), (other.id, "2")]


def test_the_current_inputs_are_sent_after_a_warning_about_signed_reasoning(visit, run, answer):
    page = visit(Lane(dialect="openai-responses", model="reasoning"))
    (first,) = run(page.session)
    assert "You changed" not in words_of(page.page())
    page.post("prompt/", fields_of(page.page(), "prompt") | {"system": "Be brief."})
    assert "You changed the system prompt, so reasoning may drop that reasoning." in words_of(page.page())
    answer(page, first)
    assert json.loads(bytes(page.exchanges[1].request_body))["instructions"] == "Be brief."


def test_only_the_latest_run_of_this_session_is_continued(visit, run):
    page = visit()
    (first,) = run(page.session)
    assert visit().post(f"turns/{first.id}/continue/").status_code == 404
    run(page.session)
    assert page.post(f"turns/{first.id}/continue/").status_code == 409
    assert "data-typed" not in page.get("?run=1").text


def test_a_removed_lane_does_not_hold_up_the_others(visit, run, engine):
    page = visit(Lane(model="single-call"), Lane(model="reasoning"))
    removed, kept = run(page.session)
    page.post(f"lanes/{removed.lane_id}/remove/", {})
    response = page.post("turns/continue/", {"exchange": [removed.id, kept.id]})
    settle(engine)
    assert "single-call was not continued. Its lane has been removed" in response.text
    assert [exchange.parent_id for exchange in page.exchanges] == [None, None, kept.id]
