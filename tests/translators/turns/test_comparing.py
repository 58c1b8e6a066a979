import copy
import json
import pickle
import random
from dataclasses import replace

import pytest

from tests.translators.requests.samples import TIDE, said
from tests.translators.turns import faults
from tests.translators.turns.agents import OPENING, WIND, adding, ask, go_on, request, run, with_messages
from tests.translators.turns.exchanges import link_all, read_exchange
from tests.translators.turns.faults import FAULTS, Request, planted
from translators import DIALECTS, InputError, Target, ToolResult
from translators.parts import ToolCall
from translators.pointers import resolve_pointer
from translators.profiles import resolve_profile
from translators.reply import Usage
from translators.request_codec.wire import levels
from translators.requests import check_request
from translators.turns import Link, News, compare_turns, drop_explained

every_dialect = pytest.mark.parametrize("dialect", DIALECTS)
ANY = next(iter(DIALECTS))
ABOUT_REASONING = [fault for fault, code in FAULTS.items() if code.startswith("reasoning")]


async def pair_of(dialect, scenario, turns=1):
    exchanges, history = await run(dialect, turns, scenario)
    return exchanges[-1], request(history, Target(dialect, model=scenario))


def verdicts(later, earlier):
    return [(finding.code, finding.severity) for finding in later.news_since(earlier).findings]


def with_reply(exchange, **fields):
    return replace(exchange, turn=replace(exchange.turn, reply=exchange.turn.reply.model_copy(update=fields)))


def with_fault(fault, exchange):
    return read_exchange(planted(fault, exchange.turn), exchange.turn.target)


@every_dialect
@pytest.mark.parametrize("turns", [1, 3])
async def test_each_fault_is_linked_and_named_at_its_place(dialect, turns):
    earlier, later = await pair_of(dialect, "parallel-calls", turns)
    assert later.news_since(earlier) == News(added=(2 * turns,))
    found = {}
    for fault, code in FAULTS.items():
        if fault not in ABOUT_REASONING and planted(fault, later.turn):
            spoiled = with_fault(fault, later)
            assert link_all([earlier, spoiled])[1] == Link(0, "next")
            [finding] = spoiled.news_since(earlier).findings
            assert (finding.code, finding.blame, finding.call_id, finding.tool) == (code, "app", None, None)
            assert finding.pointer
            assert resolve_pointer(spoiled.turn.body, finding.pointer)
            found[fault] = code
    has_ids = bool(earlier.turn.reply.tool_calls[0].provider_id)
    assert set(FAULTS.values()) - set(found.values()) == {"reasoning-dropped", "reasoning-altered"} | (
        set() if has_ids else {"call-id-changed"}
    )


@every_dialect
async def test_a_signature_matters_where_the_profile_says_so(dialect):
    earlier, later = await pair_of(dialect, "reasoning")
    profile = resolve_profile(later.turn.target)
    if profile.needs_call_signature or profile.needs_reasoning_signature:
        assert verdicts(with_fault(faults.drop_signature, later), earlier) == [("reasoning-dropped", "error")]
        assert verdicts(with_fault(faults.alter_signature, later), earlier) == [("reasoning-altered", "error")]
    bare = [part.model_copy(update={"opaque": {}}) for part in earlier.turn.reply.tool_calls]
    stripped = request(go_on(OPENING, with_reply(earlier, parts=tuple(bare))), later.turn.target)
    is_expected = profile.needs_call_signature or profile.needs_reasoning_signature
    assert (("reasoning-dropped", "warning") in verdicts(stripped, earlier)) == is_expected


async def test_a_required_reasoning_field_must_come_back():
    target = Target(ANY, provider="deepseek", model="reasoning")
    earlier = await ask(OPENING, target)
    later = request(go_on(OPENING, earlier), target)
    assert verdicts(later, earlier) == []
    assert verdicts(with_fault(faults.drop_reasoning, later), earlier) == [("reasoning-dropped", "error")]


async def test_messages_name_the_cause():
    earlier, later = await pair_of(ANY, "parallel-calls")
    first, second = (f"`{call.name}` (id `{call.provider_id}`)" for call in earlier.turn.reply.tool_calls[:2])
    messages = {
        faults.join_arguments: f"separate calls to {first} and {second}.",
        faults.alter_arguments: 'differ at `/port`: the last reply had `"',
        faults.change_result_id: "but the result in this request carries the id `planted01`.",
        faults.reorder_tools: "`get_wind` now comes before `get_tide`.",
        faults.change_system: "at character 1, from `You help sailors.` to `It is 12:01. You help sailors.`.",
    }
    for fault, words in messages.items():
        assert words in with_fault(fault, later).news_since(earlier).findings[0].message


@every_dialect
async def test_a_reply_that_is_dropped_altogether(dialect):
    exchanges, history = await run(dialect, 3)
    for turn in (0, 2):
        later = request(
            with_messages(history, *history.messages[: 2 * turn + 1], said("user", "Well?")), Target(dialect)
        )
        assert link_all([*exchanges[: turn + 1], later])[-1] == Link(turn, "next")
        assert verdicts(later, exchanges[turn]) == [("call-dropped", "warning")]
        assert later.news_since(exchanges[turn]).added == (len(later.turn.conversation.messages) - 1,)


@every_dialect
@pytest.mark.parametrize("scenario", ["wrong-arguments", "cut-off-arguments", "error-mid-stream", "leaked-xml"])
async def test_mending_or_declining_a_bad_reply_is_no_fault(dialect, scenario):
    earlier = await ask(OPENING, Target(dialect, model=scenario))
    fixed = {"arguments": {"port": "Oslo"}, "arguments_text": '{"port": "Oslo"}'}
    parts = [part.model_copy(update=fixed) if isinstance(part, ToolCall) else part for part in earlier.turn.reply.parts]
    for history in (go_on(OPENING, with_reply(earlier, parts=tuple(parts))), adding(OPENING, said("user", "Again."))):
        assert verdicts(request(history, earlier.turn.target), earlier) == []


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ('{ "n": 1.0, "port":"C\\u00e1diz", "note": null }', []),
        ('{"port": "Cádiz", "n": 1}', [("arguments-altered", "info")]),
        ('{"port": "Cádiz", "n": true, "note": null}', [("arguments-altered", "warning")]),
        ("{'port': 'Cádiz', 'n': 1, 'note': None}", [("arguments-altered", "warning")]),
    ],
)
async def test_arguments_are_compared_as_json(sent, expected):
    earlier, later = await pair_of(ANY, "single-call")
    arguments = {"port": "Cádiz", "n": 1, "note": None}
    made = earlier.turn.reply.tool_calls[0].model_copy(
        update={"arguments": arguments, "arguments_text": json.dumps(arguments)}
    )
    changed = Request(later.turn.body, later.turn.target)
    changed.set_arguments(changed.call()[1], sent)
    assert verdicts(read_exchange(changed.body, later.turn.target), with_reply(earlier, parts=(made,))) == expected


@every_dialect
async def test_parallel_calls_may_come_back_one_at_a_time(dialect):
    earlier, history = await ask(OPENING, Target(dialect, model="parallel-calls")), OPENING
    reply = earlier.turn.reply
    others = [part for part in reply.parts if not isinstance(part, ToolCall)]
    for call in reply.tool_calls:
        history = history.after(reply.model_copy(update={"parts": (*others, call)}), [ToolResult(call_id=call.id)])
        others = []
    later = request(history, earlier.turn.target)
    assert (link_all([earlier, later])[1], verdicts(later, earlier)) == (Link(0, "next"), [])


@every_dialect
async def test_changes_are_told_in_plain_words(dialect):
    exchanges, history = await run(dialect, 7)
    messages = list(history.messages[4:])
    messages[2] = said("tool", messages[2].parts[0].with_content("(cleared)"))
    tools = (TIDE.model_copy(update={"description": "New."}), WIND.model_copy(update={"name": "get_fog"}))
    changed = history.model_copy(update={"messages": tuple(messages), "tools": tools, "system": ""})
    news = request(changed, Target(dialect, model="other", temperature=0.5)).news_since(exchanges[-1])
    assert news.added == (10,)
    assert news.findings == ()
    assert news.changes == (
        "The model changed from `single-call` to `other`.",
        "The setting `temperature` changed from unset to `0.5`.",
        "The tool `get_fog` was added.",
        "The tool `get_wind` was removed.",
        "The tool `get_tide` was changed.",
        "The system prompt was removed.",
        "4 earlier messages were dropped.",
        "Message 3 was changed.",
    )
    assert News.model_validate_json(news.model_dump_json()) == news
    assert compare_turns(None, pickle.loads(pickle.dumps(exchanges[1].turn))) == News(added=(0, 1, 2))


async def test_cached_tokens_make_a_lost_cache_a_warning():
    earlier, later = await pair_of(ANY, "single-call")
    later = with_fault(faults.change_tool, later)
    assert verdicts(later, earlier) == [("cache-lost", "info")]
    assert verdicts(later, with_reply(earlier, usage=Usage(cached_tokens=4096))) == [("cache-lost", "warning")]


@pytest.mark.parametrize("dialect", [each.id for each in DIALECTS.values() if each.cache_mark])
async def test_cache_marks_may_move_and_say_what_is_cached(dialect):
    field, kind = DIALECTS[dialect].cache_mark
    earlier, later = await pair_of(dialect, "single-call")
    is_own_block = DIALECTS[dialect].streams_binary

    def blocks(*texts, marked):
        written = [{"text": text} if is_own_block else {"type": "text", "text": text} for text in texts]
        if marked and is_own_block:
            written.insert(1, {field: {"type": kind}})
        elif marked:
            written[0][field] = {"type": kind}
        return written

    def marking(exchange, *system, in_history):
        body = copy.deepcopy(exchange.turn.body)
        holder, name = (body, "system") if "system" in body else (body["messages"][0], "content")
        holder[name] = blocks(*system, marked=True)
        question = next(message for message in body["messages"] if message["role"] == "user")
        question["content"] = blocks(OPENING.messages[0].parts[0].text, marked=in_history)
        return read_exchange(body, exchange.turn.target)

    earlier = marking(earlier, "Fixed.", "12:00", in_history=True).answered(earlier.response)
    for in_history in (True, False):
        same = marking(later, "Fixed.", "12:00", in_history=in_history)
        assert (link_all([earlier, same])[1], same.news_since(earlier)) == (Link(0, "next"), News(added=(2,)))
    assert verdicts(marking(later, "Fixed.", "12:01", in_history=False), earlier) == []
    assert verdicts(marking(later, "Other.", "12:00", in_history=False), earlier) == [("cache-lost", "warning")]
    lost = marking(later, "Fixed.", "12:01", in_history=True)
    [finding] = lost.news_since(earlier).findings
    assert (finding.severity, resolve_pointer(lost.turn.body, finding.pointer)) == ("warning", "12:01")


@every_dialect
@pytest.mark.parametrize("fault", [faults.lose_result, faults.lose_call])
async def test_a_symptom_is_not_told_beside_its_cause(dialect, fault):
    earlier, later = await pair_of(dialect, "parallel-calls")
    spoiled = with_fault(fault, later)
    checked = check_request(spoiled.turn.body, spoiled.turn.target)
    left = drop_explained(checked, spoiled.news_since(earlier).findings)
    assert [each.code for each in checked if each not in left] in (["missing-result"], ["orphan-result"])


@every_dialect
async def test_a_mangled_request_raises_nothing_and_keeps_its_pointers_sound(dialect):
    earlier, later = await pair_of(dialect, "parallel-calls", 3)
    chooser, compared = random.Random(1), 0
    for _ in range(25):
        body = copy.deepcopy(later.turn.body)
        for held in chooser.sample([each for level in levels(body) for each in level if each], 3):
            step = chooser.choice(list(held) if isinstance(held, dict) else range(len(held)))
            held[step] = chooser.choice([None, "", "x\ud800", 1, float("inf"), [], {}, [{}], {"id": {}}])
        try:
            mangled = read_exchange(body, later.turn.target)
        except InputError:
            continue
        compared += 1
        link_all([earlier, mangled])
        news = mangled.news_since(earlier)
        assert News.model_validate_json(news.model_dump_json()) == news
        for finding in news.findings:
            resolve_pointer(body, finding.pointer)
    assert compared > 12
