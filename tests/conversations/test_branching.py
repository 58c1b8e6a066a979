import pytest

from playground.base.limits import MAX_LANES
from playground.sessions.draft import Lane, MockResult
from tests.conversations.forms import fields_of, words_of
from tests.support.engine import settle
from tests.support.provider import chat_frame
from tests.support.sessions import lane_at
from translators import DIALECTS
from translators.request_codec.wire import objects_in

MILD = MockResult(text="mild")


@pytest.fixture
def send(engine):
    """Open a dialog of an exchange, change some of its fields, press Send and wait for the lane."""

    def press(page, exchange, dialog, typed):
        fields = fields_of(page.get(f"turns/{exchange.id}/{dialog}/"), "fork")
        response = page.post(f"turns/{exchange.id}/fork/", fields | typed)
        settle(engine)
        return response

    return press


def signatures_of(exchange):
    names = DIALECTS[exchange.lane.dialect].signing.fields
    objects = [fields for part in exchange.reply.parts for fields in objects_in(part.opaque)]
    return [fields[name].encode() for fields in objects for name in names if fields.get(name)]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_conversation_moves_to_every_dialect(visit, run, send, dialect):
    source_first = sorted(DIALECTS, key=lambda each: each != dialect)[:MAX_LANES]
    page = visit(*(Lane(dialect=each, model="reasoning") for each in source_first), mock=MILD)
    source = next(exchange for exchange in run(page.session) if exchange.lane.dialect == dialect)
    signatures = signatures_of(source)
    assert bool(signatures) == (dialect not in ("openai-chat", "ollama", "cohere"))
    for lane in page.draft.lanes:
        send(page, source, "hand-off", {"lane": lane.id})
        second = page.exchanges[-1]
        assert (second.lane, second.parent_id, second.state) == (lane, source.id, "done")
        assert second.reply.text.startswith("Simulated answer: get_weather returned ")
        assert "mild" in second.reply.text
        for signature in signatures:
            assert (signature in bytes(second.request_body)) == (lane.dialect == dialect)


def test_what_changes_is_said_before_anything_is_sent(visit, run):
    page = visit(Lane(dialect="anthropic", model="reasoning"))
    page.session.draft.tools[0].tool = page.session.draft.tools[0].tool.model_copy(update={"name": "get weather"})
    page.session.save()
    (source,) = run(page.session)
    dialog = page.post(f"turns/{source.id}/hand-off/typed/", {f"x{source.id}-result-0": "18"})
    assert "kept Signed reasoning from anthropic" in words_of(dialog)
    fields = fields_of(dialog, "fork")
    assert fields["m2-0-text"] == "18"
    words = words_of(page.post(f"turns/{source.id}/fork/preview/", fields | {"dialect": "gemini"}))
    assert "dropped Signed reasoning from anthropic" in words
    assert "a placeholder is sent" in words
    assert "renamed The tool get weather goes as get_weather" in words
    assert (len(page.exchanges), len(page.draft.lanes)) == (1, 1)


def test_a_new_lane_on_another_connection_shows_what_it_took_over(visit, run, send, provider):
    provider.answer(chat_frame({"content": "Mild."}, "stop"))
    connection = lane_at(provider.url).connection
    page = visit(Lane(dialect="anthropic", model="reasoning", extra_body={"top_k": 3}), mock=MILD)
    (source,) = run(page.session)
    target = {"connection": connection, "shape": connection, "dialect": "openai-chat", "model": "mine"}
    send(page, source, "hand-off", target)
    lane = page.draft.lanes[1]
    assert (lane.connection, lane.provider, lane.model, lane.extra_body) == (connection, "custom", "mine", {})
    assert b"mild" in provider.received[0].body
    assert "Taken over from A, reasoning (anthropic)" in words_of(page.page())


def test_another_connection_to_the_same_provider_keeps_the_model(visit, run, provider):
    provider.answer(chat_frame({"content": "Mild."}, "stop"))
    first, second = lane_at(provider.url, model="mine"), lane_at(provider.url)
    page = visit(first)
    (source,) = run(page.session)
    fields = fields_of(page.get(f"turns/{source.id}/hand-off/"), "fork") | {"connection": second.connection}
    assert 'list="fork-models" value="mine"' in page.post(f"turns/{source.id}/fork/preview/", fields).text


def test_choosing_a_connection_offers_its_dialect_and_models(visit, run):
    page = visit()
    (source,) = run(page.session)
    fields = fields_of(page.get(f"turns/{source.id}/hand-off/"), "fork") | {"connection": "anthropic"}
    response = page.post(f"turns/{source.id}/fork/preview/", fields)
    assert 'value="anthropic" selected>Anthropic Messages' in response.text
    assert 'list="fork-models" value="claude' in response.text


def test_a_failed_turn_falls_back_with_what_it_was_sent(visit, run, send):
    page = visit(Lane(model="error-mid-stream"))
    (failed,) = run(page.session)
    send(page, failed, "hand-off", {"dialect": "gemini", "model": "single-call"})
    second = page.exchanges[1]
    assert (second.conversation, second.parent_id, second.state) == (failed.conversation, None, "done")


def test_a_ninth_lane_is_refused(visit, run, send):
    page = visit(*(Lane(model="single-call") for _ in range(8)))
    source = run(page.session)[0]
    assert "up to 8 lanes" in send(page, source, "hand-off", {"lane": "new"}).text
    assert (len(page.exchanges), len(page.draft.lanes)) == (8, 8)


@pytest.mark.parametrize("typed", [{"lane": "gone"}, {"dialect": "morse"}, {"connection": "saved:x"}, {"base": "[]"}])
def test_a_bad_destination_is_explained_in_the_dialog(visit, run, send, typed):
    page = visit()
    response = send(page, run(page.session)[0], "hand-off", typed)
    assert "#fork-error" in response.text
    assert (len(page.exchanges), len(page.draft.lanes)) == (1, 1)


def test_a_finished_conversation_is_handed_off_with_a_new_message(visit, run, send):
    page = visit(mock=MILD, auto_continue=True)
    _, answer = run(page.session)
    assert "The last message is empty" in send(page, answer, "hand-off", {}).text
    send(page, answer, "hand-off", {"m4-0-text": "And the weather in Oslo?"})
    assert page.exchanges[-1].reply.text == "Simulated answer: get_weather returned mild"
    assert len(page.exchanges) == 4


def test_a_branch_opens_beside_the_original(visit, run, send):
    page = visit(Lane(model="single-call", strict=True), mock=MILD, auto_continue=True)
    first, second = run(page.session)
    send(page, second, "branch", {"m2-0-text": "stormy"})
    branch = page.exchanges[2]
    assert (branch.parent_id, branch.lane, branch.lane.strict) == (first.id, page.draft.lanes[1], True)
    words = words_of(page.page())
    assert "returned mild" in words
    assert "returned stormy" in words


def test_a_branch_in_the_same_lane_can_be_left_for_the_original(visit, run, send):
    page = visit(mock=MILD, auto_continue=True)
    _, second = run(page.session)
    send(page, second, "branch", {"lane": second.lane_id, "m0-0-text": "Weather in Oslo?", "m2-0-text": "stormy"})
    # The first message was changed, so the first turn is no ancestor of this one.
    assert page.exchanges[2].parent_id is None
    words = words_of(page.page())
    assert ("An edited history User Weather in Oslo?" in words, "returned mild" in words) == (True, False)

    branches = page.get(f"turns/{second.id}/branches/")
    assert words_of(branches).count("Assistant Simulated answer") == 2
    assert f"turns/{second.id}/hand-off/" in branches.text
    send(page, second, "hand-off", {"lane": second.lane_id, "m4-0-text": "Thanks."})
    words = words_of(page.page())
    assert ("returned mild" in words, "stormy" in words) == (True, False)


def test_editing_what_came_before_signed_reasoning_is_warned_of(visit, run):
    page = visit(Lane(dialect="openai-responses", model="reasoning"), mock=MILD, auto_continue=True)
    _, second = run(page.session)
    fields, address = fields_of(page.get(f"turns/{second.id}/branch/"), "fork"), f"turns/{second.id}/fork/preview/"
    assert "You changed" not in page.post(address, fields | {"m2-0-text": "stormy"}).text
    assert "You changed an earlier message" in page.post(address, fields | {"m0-0-text": "Oslo?"}).text
