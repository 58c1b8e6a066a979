"""The provider refuses the culprit, and all that the simulator refuses, in the same vague words."""

import json
from collections import Counter
from itertools import cycle

import pytest

from tests.translators.shrinking.planting import (
    PAIRS,
    SINGLES,
    agent_request,
    having,
    planted_request,
    put,
    target_of,
)
from tests.translators.shrinking.providers import (
    ACCEPTED,
    plain_provider,
    refusing,
    refusing_if,
    shrink,
    vague_provider,
)
from translators.pointers import resolve_pointer
from translators.registry import DIALECTS
from translators.request_codec.tool_shapes import functions_of
from translators.shrinking import Limit, Report
from translators.target import Target

every_dialect = pytest.mark.parametrize("dialect", DIALECTS)
CHAT = "openai-chat"


def shrink_if(fails, body=None, dialect=CHAT):
    return shrink(body or agent_request(dialect, 12, 8), target_of(dialect), refusing_if(dialect, fails)).report


@every_dialect
@pytest.mark.parametrize("kind", SINGLES | PAIRS)
def test_a_planted_culprit_is_found(kind, dialect):
    body, planted = planted_request(kind, dialect, 0, tools=5, turns=8)
    run = shrink(body, target_of(dialect), vague_provider(dialect, planted.fails))
    report = run.report
    assert (report.outcome, report.last_check) == ("found", "accepted")
    assert sorted(report.pointers) == sorted(planted.pointers)
    assert report.cause == ("combination" if kind in PAIRS else "single")
    assert planted.fails(report.request)
    for culprit in report.culprits:
        assert type(resolve_pointer(report.request, culprit.smallest_pointer)) is type(
            resolve_pointer(body, culprit.pointer)
        )
    sent = Counter(probe.content for probe in run.probes)
    assert all(len(content) <= report.request_bytes + 50 for content, times in sent.items() if times > 1)


@pytest.mark.parametrize(("kind", "dialect"), list(zip(SINGLES | PAIRS, cycle(DIALECTS))))
def test_sixty_tools_take_few_requests(kind, dialect):
    body, planted = planted_request(kind, dialect, 0)
    report = shrink_if(planted.fails, body, dialect)
    assert sorted(report.pointers) == sorted(planted.pointers)
    assert report.requests_sent <= (45 if kind in PAIRS else 30)
    assert report.request_bytes < 1000


def test_the_report_names_the_tool_and_the_keyword():
    body = agent_request(CHAT)
    schema = {"type": "object", "properties": {"to": {"type": "string"}, "n": {"type": "integer", "multipleOf": 5}}}
    body["tools"][37]["function"] = {"name": "plan_route", "parameters": schema}
    report = shrink_if(having("multipleOf"), body)
    assert report.sentence == "tool 38 `plan_route`, `/properties/n/multipleOf`"
    assert report.culprits[0].smallest_pointer == "/tools/0/function/parameters/properties/n/multipleOf"
    assert report.request["tools"][0]["function"]["parameters"]["properties"] == {"n": schema["properties"]["n"]}
    assert report.last_check_sentence == "Without it, the full request is accepted."
    assert Report.model_validate_json(report.model_dump_json()) == report


def test_half_a_surrogate_pair_is_found_and_the_report_can_be_saved():
    body = agent_request(CHAT, 3, 4)
    body["messages"][1]["content"] = "cut \ud83d"
    report = shrink_if(having("\\ud83d"), body)
    assert report.pointers == ("/messages/1/content",)
    assert json.loads(report.request_text)["messages"][0]["content"] == "cut \ud83d"
    assert Report.model_validate_json(report.model_dump_json()) == report


def test_a_keyword_in_a_definition_is_found_with_its_reference():
    body = agent_request(CHAT, 3, 4)
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}, "id": {"type": "string"}}}
    schema = body["tools"][1]["function"]["parameters"]
    schema |= {"$defs": {"Other": {"type": "string"}, "Node": node}}
    report = shrink_if(having("$ref"), body)
    assert report.pointers == ("/tools/1/function/parameters/$defs/Node/properties/next/$ref",)
    assert list(report.request["tools"][0]["function"]["parameters"]["$defs"]) == ["Node"]


def _orphan_a_result(body):
    del body["messages"][2]["tool_calls"]


def _leave_a_call_unanswered(body):
    del body["messages"][3]


def _drop_a_signature(body):
    del body["contents"][-2:]
    del body["contents"][-2]["parts"][1]["thoughtSignature"]


def _drop_items(body):
    for declaration in body["tools"][0]["functionDeclarations"]:
        declaration["parameters"] = declaration.pop("parametersJsonSchema")
    body["tools"][0]["functionDeclarations"][4]["parameters"]["properties"]["tags"] = {"type": "array"}


def _repeat_a_name(body):
    body["tools"].append(body["tools"][2])


@pytest.mark.parametrize("is_vague", [True, False])
@pytest.mark.parametrize(
    ("dialect", "damage", "pointers", "words"),
    [
        (CHAT, _orphan_a_result, ["/messages/3"], "matches no earlier call"),
        (CHAT, _leave_a_call_unanswered, ["/messages/2/tool_calls/0"], "has no result"),
        ("gemini", _drop_a_signature, ["/contents/5/parts/1"], "no thought signature"),
        ("gemini", _drop_items, ["/tools/0/functionDeclarations/4/parameters/properties/tags"], "items"),
        ("anthropic", _repeat_a_name, ["/tools/2", "/tools/12"], "also named"),
    ],
)
def test_a_badly_formed_request_is_its_own_culprit(dialect, damage, pointers, words, is_vague):
    body = agent_request(dialect, 12, 8)
    damage(body)
    if damage is _drop_a_signature:
        put(body, "/contents/5/parts/2/thoughtSignature", None)
    provider = vague_provider(dialect, lambda body: False) if is_vague else plain_provider(dialect)
    report = shrink(
        body, Target(dialect, model="gemini-3-pro" if dialect == "gemini" else "single-call"), provider
    ).report
    assert list(report.pointers) == pointers
    assert words in report.sentence


def test_what_the_error_points_at_is_tried_first():
    body, planted = planted_request("keyword", CHAT, 0)
    _, _, tool, _, _, _, name, _ = planted.pointers[0].split("/")
    message = (
        f"Invalid schema for function '{body['tools'][int(tool)]['function']['name']}': "
        f"In context=('properties', '{name}'), 'multipleOf' is not permitted."
    )
    run = shrink(body, target_of(CHAT), refusing_if(CHAT, planted.fails, message))
    assert list(run.report.pointers) == planted.pointers
    assert run.probes[2].content.decode() == run.report.request_text


def test_a_second_cause_is_told_apart():
    body, planted = planted_request("keyword", CHAT, 0, tools=12, turns=8)
    body["seed"] = 7

    def provider(body):
        return refusing(CHAT) if planted.fails(body) else refusing(CHAT, "No seed.") if "seed" in body else ACCEPTED

    report = shrink(body, target_of(CHAT), provider).report
    assert (list(report.pointers), report.last_check) == (planted.pointers, "different")
    assert "another cause" in report.last_check_sentence


def test_a_field_that_only_keeps_another_error_away_is_no_culprit():
    body, planted = planted_request("keyword", CHAT, 0, tools=12, turns=8)
    body["tenant"] = "a"
    vague = refusing_if(CHAT, planted.fails)
    run = shrink(body, target_of(CHAT), lambda body: vague(body) if "tenant" in body else refusing(CHAT, "No tenant."))
    assert list(run.report.pointers) == planted.pointers
    assert run.report.request["tenant"] == "a"


def test_the_other_uses_of_a_keyword_are_listed():
    body = agent_request(CHAT, 12, 8)
    places = [f"/tools/{at}/function/parameters/$schema" for at in (2, 7, 9)]
    for place in places:
        put(body, place, "draft")
    report = shrink_if(having("$schema"), body)
    assert ([*report.pointers, *report.repeats], report.last_check) == (places, "same")


def test_a_model_that_takes_no_tools_is_not_blamed_on_one():
    report = shrink_if(lambda body: "tools" in body)
    assert report.sentence.startswith("any tool, such as tool 1 ")
    assert report.last_check_sentence == "Without any tools, the full request is accepted."


@pytest.mark.parametrize(
    ("fails", "pointers"),
    [
        (lambda body: body.get("max_completion_tokens", 0) > 500, ["/max_completion_tokens"]),
        (lambda body: "max_completion_tokens" in body, ["/max_completion_tokens"]),
        (lambda body: body.get("stream") and "seed" in body, ["/stream", "/seed"]),
    ],
)
def test_streaming_and_the_token_limit_can_be_culprits(fails, pointers):
    assert sorted(shrink_if(fails, agent_request(CHAT, 3, 4) | {"seed": 7}).pointers) == sorted(pointers)


@every_dialect
def test_too_many_tools_is_a_limit(dialect):
    report = shrink_if(lambda body: len(functions_of(body)) > 9, dialect=dialect)
    assert (report.cause, report.limit) == ("limit", Limit(measure="tools", accepted=9, refused=10))
    assert (len(resolve_pointer(report.request, report.pointers[0])), report.last_check) == (10, "accepted")


@pytest.mark.parametrize("most", [3000, 9000, 16000])
def test_too_large_is_a_limit(most):
    report = shrink_if(lambda body: len(json.dumps(body, separators=(",", ":"))) > most)
    assert report.sentence.startswith("a limit: the request is too large.")
    assert most - 300 < report.limit.accepted <= most < report.limit.refused < most + 300


def test_a_text_that_is_too_long_is_a_limit():
    report = shrink_if(lambda body: len(body.get("system", "")) > 1024, dialect="anthropic")
    assert (report.pointers, report.limit.measure) == (("/system",), "characters")
    assert 900 < report.limit.accepted <= 1024 < report.limit.refused < 1150
