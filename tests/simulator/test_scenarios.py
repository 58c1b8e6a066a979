import asyncio
from collections import Counter

import httpx
import pytest

from playground.simulator import BASE_URL, SCENARIOS, SimulatorTransport
from tests.simulator.exchanges import OSLO, PARIS, QUESTION, WEATHER, ask, asking, calls_of, respond, send
from translators.conversation import ToolChoice
from translators.decoding.decoder import Decoder
from translators.events import ArgumentsDelta
from translators.parts import Reasoning, ToolResult
from translators.registry import DIALECTS
from translators.target import Target
from translators.tool import Tool

every_dialect = pytest.mark.parametrize("dialect", DIALECTS)
streamed_and_not = pytest.mark.parametrize("stream", [True, False])


def faults(reply):
    return {finding.code for finding in reply.findings if finding.severity != "info"}


@every_dialect
@streamed_and_not
@pytest.mark.parametrize("strict", [True, False])
def test_every_lane_makes_the_same_calls(dialect, stream, strict):
    reply = ask(asking(), Target(dialect, model="parallel-calls", stream=stream, strict=strict))
    assert calls_of(reply) == [("get_weather", PARIS), ("get_weather", OSLO)]
    assert (reply.stop_reason, faults(reply)) == ("tool_calls", set())
    assert reply.usage.output_tokens > 0


@every_dialect
@streamed_and_not
def test_text_and_reasoning_come_before_the_call(dialect, stream):
    spoken = ask(asking(), Target(dialect, model="text-then-call", stream=stream))
    reasoned = ask(asking(), Target(dialect, model="reasoning", stream=stream))
    assert spoken.text.startswith("Simulated")
    assert isinstance(reasoned.parts[0], Reasoning)
    assert reasoned.parts[0].text.startswith("Simulated")
    assert calls_of(spoken) == calls_of(reasoned) == [("get_weather", PARIS)]


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"ollama"}))
def test_arguments_arrive_in_fragments(dialect):
    target = Target(dialect, model="single-call")
    events = Decoder(target).feed(respond(asking(), target).content)
    assert sum(isinstance(event, ArgumentsDelta) for event in events) > 5


@every_dialect
@pytest.mark.parametrize("second", DIALECTS)
@pytest.mark.parametrize("scenario", ["reasoning", "parallel-calls"])
def test_results_get_a_final_answer_in_any_dialect(dialect, second, scenario):
    reply = ask(asking(), Target(dialect, model=scenario))
    results = [ToolResult(call_id=call.id, content=f"18 in {call.arguments['city']}") for call in reply.tool_calls]
    final = ask(asking().after(reply, results), Target(second, model=scenario))
    assert (final.error, final.stop_reason, final.tool_calls) == (None, "end", [])
    assert "get_weather returned 18 in Paris" in final.text


@every_dialect
@streamed_and_not
def test_a_failure_is_reported_in_the_providers_way(dialect, stream):
    target = Target(dialect, model="error-mid-stream", stream=stream)
    assert respond(asking(), target).status_code == (200 if stream else 500)
    reply = ask(asking(), target)
    assert reply.error.message.startswith("Simulated failure")
    assert all(call.arguments is None for call in reply.tool_calls)


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"ollama"}))
def test_cut_off_arguments_do_not_parse(dialect):
    reply = ask(asking(), Target(dialect, model="cut-off-arguments"))
    assert calls_of(reply) == [("get_weather", None)]
    assert "truncated" in faults(reply)


@every_dialect
@streamed_and_not
def test_the_token_limit_is_honoured(dialect, stream):
    reply = ask(asking(), Target(dialect, model="text-then-call", max_tokens=4, stream=stream))
    assert (reply.text, reply.stop_reason, reply.usage.output_tokens) == ("Simulated reply:", "length", 4)


@every_dialect
def test_rate_limit_names_its_wait(dialect):
    response = respond(asking(), Target(dialect, model="rate-limit"))
    assert (response.status_code, response.headers["retry-after"]) == (429, "5")


@every_dialect
def test_model_faults_are_found_by_the_decoder(dialect):
    leaked, bare, wrong = (
        ask(asking(), Target(dialect, model=model)) for model in ("leaked-xml", "bare-tag", "wrong-arguments")
    )
    assert (calls_of(leaked), faults(leaked)) == ([("get_weather", PARIS)], {"leaked-call"})
    assert (calls_of(bare), faults(bare)) == ([], {"leaked-fragment"})
    assert (calls_of(wrong), faults(wrong)) == ([("get_weather", PARIS | {"unit": "kelvin"})], {"schema-violation"})


@streamed_and_not
@pytest.mark.parametrize("settings", [{"model": "legacy-function-call"}, {"legacy_functions": True}])
def test_legacy_calls_have_no_id_and_take_a_result(settings, stream):
    target = Target("openai-chat", stream=stream, **{"model": "single-call"} | settings)
    reply = ask(asking(), target)
    assert [(call.provider_id, call.arguments) for call in reply.tool_calls] == [(None, PARIS)]
    final = ask(asking().after(reply, [ToolResult(call_id=reply.tool_calls[0].id, content="18")]), target)
    assert "returned 18" in final.text


def test_reused_index_is_on_the_wire():
    target = Target("openai-chat", model="reused-index")
    assert b'"index":1' not in respond(asking(), target).content
    reply = ask(asking(), target)
    assert [arguments for _, arguments in calls_of(reply)] == [PARIS, OSLO]
    assert "irregular-stream" in {finding.code for finding in reply.findings}


@pytest.mark.parametrize(
    "target",
    [
        Target("anthropic", model="reused-index"),
        Target("openai-chat", model="reused-index", stream=False),
        Target("gemini", model="legacy-function-call"),
        Target("ollama", model="cut-off-arguments"),
    ],
)
def test_a_scenario_that_cannot_be_played_says_so(target):
    assert f"cannot play {target.model} in {target.dialect}" in ask(asking(), target).error.message


@every_dialect
def test_one_keyword_is_refused_in_vague_words(dialect):
    def ask_with(**properties):
        tool = Tool(name="plan_route", parameters={"type": "object", "properties": properties})
        return ask(asking(tools=(WEATHER, tool)), Target(dialect, model="vague-refusal", as_authored=True))

    refused = ask_with(legs={"type": "array", "items": {"anyOf": [{"type": "integer", "multipleOf": 5}]}})
    assert refused.error.message == "Request contains an invalid argument."
    assert refused.findings[0].message.startswith("HTTP 400")
    assert calls_of(ask_with(multipleOf={"type": "integer"})) == [("get_weather", PARIS)]


@every_dialect
def test_an_unknown_model_lists_the_scenarios(dialect):
    target = Target(dialect, model="gpt-9")
    assert respond(asking(), target).status_code == 404
    assert ", ".join(SCENARIOS) in ask(asking(), target).error.message


@every_dialect
def test_tool_choice_is_honoured(dialect):
    target = Target(dialect, model="single-call")
    silent = ask(asking(tool_choice=ToolChoice(mode="none")), target)
    named = ask(asking(tool_choice=ToolChoice(mode="named", name="search_docs")), target)
    assert (silent.error, silent.tool_calls) == (None, [])
    assert calls_of(named) == [("search_docs", {"query": QUESTION})]


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses", "anthropic"])
def test_the_parallel_switch_is_honoured(dialect):
    assert len(ask(asking(parallel_calls=False), Target(dialect, model="parallel-calls")).tool_calls) == 1


@pytest.mark.parametrize("value", [{"a.b": 1}, {"tags": []}, {"n": 2**63 + 1}, {"a": [{"b": None, "c": "é\n"}]}, {}])
def test_gemini_streams_awkward_values_without_loss(value):
    tool = Tool(name="keep", parameters={"type": "object", "properties": {"value": {"const": value}}})
    reply = ask(asking(tools=[tool]), Target("gemini", model="single-call", as_authored=True))
    assert calls_of(reply) == [("keep", {"value": value})]


def flaky_outcomes(conversation):
    replies = (ask(conversation, Target("openai-chat", model="flaky"), trial) for trial in range(20))
    return ["rate-limit" if reply.error else next(iter(faults(reply)), "right") for reply in replies]


def test_flaky_is_seeded_and_stops_leaking_when_asked():
    outcomes = flaky_outcomes(asking())
    counts = Counter(outcomes)
    assert outcomes == flaky_outcomes(asking())
    assert counts.keys() == {"right", "leaked-call", "schema-violation", "rate-limit"}
    assert counts["right"] > 10
    cured = ["right" if outcome == "leaked-call" else outcome for outcome in outcomes]
    assert flaky_outcomes(asking(system="Use native tool calls.")) == cured
    described = WEATHER.model_copy(update={"description": "Get the weather. Never write the call as text."})
    assert "leaked-call" not in flaky_outcomes(asking(tools=[described]))


def test_the_lane_setting_for_native_calls_stops_leaks():
    target = Target("anthropic", model="flaky", ask_for_native_calls=True)
    assert not any(ask(asking(), target, trial).text for trial in range(20))


@pytest.mark.parametrize(
    ("path", "headers", "field"),
    [
        ("/v1/models", {}, "data"),
        ("/v1/models", {"anthropic-version": "2023-06-01"}, "data"),
        ("/v1/models?pageSize=50", {}, "models"),
        ("/v1/models?endpoint=chat", {}, "models"),
        ("/api/tags", {}, "models"),
        ("/foundation-models", {}, "modelSummaries"),
    ],
)
def test_model_lists_hold_the_scenarios(path, headers, field):
    entries = send("GET", BASE_URL + path, headers=headers).json()[field]
    names = [entry.get("id") or entry.get("modelId") or entry["name"].removeprefix("models/") for entry in entries]
    assert names == list(SCENARIOS)


@pytest.mark.parametrize("pace", [0, 1, 2])
async def test_pace_multiplies_every_delay(pace, monkeypatch):
    delays = []

    async def note(seconds):
        delays.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", note)
    body = {"model": "single-call", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}
    async with httpx.AsyncClient(transport=SimulatorTransport(pace)) as client:
        await client.post(f"{BASE_URL}/v1/chat/completions", json=body)
    assert len(delays) > 10
    assert 2 * pace <= sum(delays) <= 3 * pace
