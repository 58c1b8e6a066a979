import pickle
import random
from dataclasses import replace
from itertools import count, pairwise

import pytest

from tests.translators.requests.samples import call, said
from tests.translators.turns.agents import OPENING, adding, ask, go_on, request, run, unanswered, with_messages
from tests.translators.turns.exchanges import link_all, read_exchange
from translators import DIALECTS, Target, ToolResult
from translators.conversation import Conversation
from translators.parts import Reasoning, Text
from translators.reply import Reply
from translators.turns import Link, Seen, find_link, outline_reply, outline_request

every_dialect = pytest.mark.parametrize("dialect", DIALECTS)
ANY = next(iter(DIALECTS))


def chain(length):
    return [None, *(Link(key, "next") for key in range(length - 1))]


def blanked(conversation):
    *old, last = conversation.messages
    blank = [said("tool", *(p.with_content("") for p in m.parts)) if m.role == "tool" else m for m in old]
    return with_messages(conversation, *blank, last)


def windowed(conversation):
    last = max(at for at, message in enumerate(conversation.messages) if message.role == "user")
    return with_messages(conversation, *conversation.messages[max(0, last - 4) :])


def summarised(conversation):
    summary = said("user", f"So far there were {len(conversation.messages)} messages about the tide.")
    return (
        with_messages(conversation, summary, *conversation.messages[-2:]) if conversation.messages[3:] else conversation
    )


def with_clock(conversation):
    return conversation.model_copy(update={"system": f"It is 12:{len(conversation.messages):02}."})


def with_reminder(conversation):
    return adding(conversation, said("user", "Remember to check the tide."))


@every_dialect
@pytest.mark.parametrize("view", [lambda each: each, blanked, windowed, summarised, with_clock, with_reminder])
async def test_turns_are_linked_and_a_kept_history_is_no_fault(dialect, view):
    exchanges, _ = await run(dialect, 6, "reasoning", view=view)
    assert link_all(exchanges) == chain(6)
    findings = [finding for old, new in pairwise(exchanges) for finding in new.news_since(old).findings]
    assert {(each.code, each.severity) for each in findings} == (
        {("cache-lost", "info")} if view is with_clock else set()
    )


@every_dialect
async def test_interleaved_agents_with_one_opening_keep_their_own_turns(dialect):
    agents = [(await run(dialect, 4, trial=trial))[0] for trial in range(4)]
    order = [agent for agent in range(4) for _ in range(4)]
    random.Random(1).shuffle(order)
    places = [(agent, order[:at].count(agent)) for at, agent in enumerate(order)]
    links = link_all([agents[agent][turn] for agent, turn in places])
    assert [link and (places[link.key], link.kind) for link in links] == [
        ((agent, turn - 1), "next") if turn else None for agent, turn in places
    ]


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("in_flight", [True, False])
def test_fifty_agents_that_say_the_same_each_get_a_conversation(has_ids, in_flight):
    target, seen, histories, keys = Target(ANY), [], [OPENING] * 50, [None] * 50
    for turn in range(4):
        parents, answers = [], []
        for agent in random.Random(turn).sample(range(50), 50):
            outline = outline_request(histories[agent], target, {})
            link = find_link(outline, seen)
            assert (link and link.kind) == ("next" if turn else None)
            assert not has_ids or (link and link.key) == keys[agent]
            made = call("c", provider_id=f"call_{agent}_{turn}" if has_ids else None)
            reply = Reply(parts=(Text(text="Done.") if turn == 1 else made,), stop_reason="end")
            histories[agent] = histories[agent].after(reply, [ToolResult(call_id="c")] * (turn != 1))
            histories[agent] = adding(histories[agent], *[said("user", "More.")] * (turn == 1))
            keys[agent] = len(seen)
            answers.append(Seen(len(seen), outline, outline_reply(reply, b"", target)))
            seen.append(Seen(len(seen), outline, None) if in_flight else answers[-1])
            parents.append(link and link.key)
        seen[-50:] = answers
        assert len(set(parents)) == (50 if turn else 1)


@every_dialect
@pytest.mark.parametrize("failure", ["rate-limit", "error-mid-stream", "cut-off-arguments"])
async def test_a_failed_turn_is_retried_once_also_with_another_model(dialect, failure):
    failed, again = (
        await ask(OPENING, Target(dialect, model=failure)),
        await ask(OPENING, Target(ANY, model="reasoning")),
    )
    assert link_all([failed, again, again]) == [None, Link(0, "retry"), None]
    news = again.news_since(failed)
    assert (news.added, news.findings) == ((), ())


@every_dialect
async def test_equal_requests_are_a_retry_only_if_they_cannot_be_another_agents(dialect):
    (first, second), _ = await run(dialect, 2)
    assert link_all([first, first]) == link_all([unanswered(first), first]) == [None, None]
    assert find_link(first.outline, [Seen(7, first.outline, None, ended=True)]) == Link(7, "retry")
    assert find_link(first.outline, [Seen(7, first.outline, None, ended=True, followed=True)]) is None
    assert link_all([first, unanswered(second), second])[2] == Link(1, "retry")
    assert link_all([first, second, second])[2] == Link(0, "next")
    assert link_all([unanswered(first), second])[1] == Link(0, "next")


async def test_a_failure_is_retried_while_other_agents_start():
    failed, other = await ask(OPENING, Target(ANY, model="rate-limit")), request(OPENING, Target(ANY))
    seen = [Seen(0, failed.outline, failed.answer, followed=False), Seen(1, other.outline, None, followed=False)]
    assert find_link(other.outline, seen) == Link(0, "retry")


@every_dialect
async def test_a_branch_and_a_sub_agent(dialect):
    exchanges, history = await run(dialect, 4)
    branch = request(with_messages(history, *history.messages[:4], said("user", "No, the wind.")), Target(dialect))
    helper, _ = await run(dialect, 2, opening=with_messages(OPENING, said("user", "Find the tide in Oslo.")))
    assert link_all([*exchanges[:2], *helper, *exchanges[2:], branch]) == [
        *(None, Link(0, "next"), None, Link(2, "next")),
        *(Link(1, "next"), Link(4, "next"), Link(1, "next")),
    ]


@every_dialect
async def test_a_switch_of_dialect_is_linked_and_no_fault(dialect):
    exchanges, history = await run(dialect, 3, "reasoning")
    for other in DIALECTS:
        later = request(history, Target(other, model="reasoning"))
        assert link_all([*exchanges, later]) == chain(4)
        news = later.news_since(exchanges[-1])
        assert news.findings == ()
        assert [later.turn.conversation.messages[at].role for at in news.added] == ["tool"]


async def test_a_summary_that_the_agent_wrote_continues_its_conversation():
    exchanges, _ = await run(ANY, 2)
    summary = "The user asked about the tide in Paris, and it is high at six."
    reply = Reply(parts=(Text(text=summary),), stop_reason="end")
    exchanges[1] = replace(exchanges[1], answer=outline_reply(reply, b"", Target(ANY)))
    later = with_messages(OPENING, said("user", f"We ran out of room.\nSummary: {summary}\nGo on."))
    critic = later.model_copy(update={"system": "You judge summaries."})
    assert link_all([*exchanges, request(later, Target(ANY))])[2] == Link(1, "next")
    assert link_all([*exchanges, request(critic, Target(ANY))])[2] is None


async def test_examples_and_a_prefill_are_not_replies():
    for opening in (
        adding(OPENING, said("assistant", "{")),
        adding(OPENING, said("assistant", "6"), said("user", "?")),
    ):
        asked = request(opening, Target(ANY))
        answered = replace(
            asked, answer=outline_reply(Reply(parts=(Text(text="6"),), stop_reason="end"), b"", Target(ANY))
        )
        assert link_all([asked, answered, asked]) == [None, None, None]


STORED = [(each.id, field) for each in DIALECTS.values() for field in each.stored_history_fields]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(("dialect", "field"), STORED)
async def test_a_stored_history_is_followed_by_name(dialect, field, stream):
    is_thread = field in DIALECTS[dialect].stored_conversation_fields
    targets = [
        Target(
            dialect, model="parallel-calls", stream=stream, extra_body={field: {"id": f"conv_{n}"}} if is_thread else {}
        )
        for n in range(2)
    ]
    first, other = [await ask(OPENING, target, trial) for trial, target in enumerate(targets)]
    name = "conv_0" if is_thread else first.response.partition(b'"id":"')[2].partition(b'"')[0].decode()
    ids = [each.provider_id for each in first.turn.reply.tool_calls]

    def answering(*ids):
        results = said("tool", *(ToolResult(call_id=each, name="get_tide", content="18") for each in ids))
        return request(with_messages(OPENING, results), replace(targets[0], extra_body={field: name}))

    later = answering(*ids)
    assert link_all([first, other, unanswered(later), later]) == [None, None, Link(0, "next"), Link(2, "retry")]
    news = later.news_since(first)
    assert (news.added, news.changes, news.findings) == ((0,), (), ())
    assert [each.code for each in answering(*ids[1:]).news_since(first).findings] == ["call-unanswered"]
    assert [each.code for each in answering("other", *ids[1:]).news_since(first).findings] == ["call-id-changed"]


@pytest.mark.parametrize("dialect", [each.id for each in DIALECTS.values() if each.is_stored_item({"id": "fc_1"})])
async def test_a_reply_may_come_back_as_references(dialect):
    first, other = [await ask(OPENING, Target(dialect, model="reasoning"), trial) for trial in range(2)]
    body = request(go_on(OPENING, first), first.turn.target).turn.body
    items = [{"type": "item_reference", "id": item["id"]} if "id" in item else item for item in body["input"]]
    later = read_exchange(body | {"input": items}, first.turn.target)
    assert link_all([first, other, later])[2] == Link(0, "next")
    assert later.news_since(first).findings == ()
    silent = read_exchange(body | {"input": [*items[:-1], {"role": "user", "content": "Well?"}]}, first.turn.target)
    assert [each.code for each in silent.news_since(first).findings] == ["call-unanswered"]


def test_outlines_are_small_hold_no_text_and_can_be_stored():
    numbers, target, history = count(), Target(ANY), with_messages(OPENING, said("user", *["secret " * 20] * 9))
    for _ in range(20):
        calls = [call(f"secret{n}", arguments={"secret": n}, opaque={"id": f"i{n}"}) for n in map(next, [numbers] * 30)]
        signed = Reasoning(opaque={"signature": "secret"})
        reply = Reply(parts=(signed, Text(text="secret " * 20), *calls), stop_reason="tool_calls")
        history = history.after(reply, [ToolResult(call_id=each.id, content="secret\ud800") for each in calls])
    outline, answer = outline_request(history, target, {}), outline_reply(reply, b"", target)
    assert len(outline.model_dump_json()) < 1200
    assert len(answer.model_dump_json()) < 300
    for value in (outline, answer, Seen(1, outline, answer), Link(1, "next")):
        assert "secret" not in value.model_dump_json()
        assert type(value).model_validate_json(value.model_dump_json()) == value == pickle.loads(pickle.dumps(value))


@every_dialect
def test_unreadable_requests_are_not_linked_to_each_other(dialect):
    outline = outline_request(Conversation(), Target(dialect), {})
    answer = outline_reply(Reply(), b'\xff{"id": [', Target(dialect))
    assert answer.failed
    assert find_link(outline, [Seen(0, outline, answer)]) is None
