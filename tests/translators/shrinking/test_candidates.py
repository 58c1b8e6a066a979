"""Whatever units are kept, the request is one that the simulator and our own checks accept."""

import json
from itertools import pairwise
from random import Random

import pytest

from tests.simulator.exchanges import ask, asking
from tests.translators.shrinking.planting import agent_request, planted_request, strings_in, target_of
from tests.translators.shrinking.providers import refusing_if, shrink, simulators_objection
from translators.conversation import Message, ToolChoice
from translators.errors import InputError
from translators.json_schema.keywords import all_schemas
from translators.json_schema.references import References
from translators.parts import Text, ToolResult
from translators.registry import DIALECTS
from translators.request_codec.tool_shapes import functions_of
from translators.request_codec.wire import objects_in
from translators.requests import encode_request, parse_request, parse_target
from translators.shrinking import Shrinker
from translators.shrinking.outlining import outline_request
from translators.shrinking.suspects import objections
from translators.target import Target
from translators.tool import Tool

every_dialect = pytest.mark.parametrize("dialect", DIALECTS)
STOP = {"type": "object", "properties": {"port": {"type": "string"}, "eta": {"type": ["string", "null"]}}}
ROUTE = Tool(
    name="plan_route",
    parameters={
        "type": "object",
        "properties": {
            "stops": {"type": "array", "items": {"$ref": "#/$defs/Stop"}},
            "end": {"anyOf": [{"$ref": "#/$defs/Stop"}, {"type": "null"}]},
        },
        "required": ["stops"],
        "$defs": {"Stop": STOP},
    },
)


def signed_request(dialect, strict):
    """Two rounds of signed reasoning and a call, with a named tool choice."""
    target, conversation = Target(dialect, model="reasoning", strict=strict), asking()
    for _ in range(2):
        if len(conversation.messages) > 1:
            conversation = conversation.after(ask(conversation, target))
            question = Message(role="user", parts=(Text(text="And the weather in Bergen?"),))
            conversation = conversation.model_copy(update={"messages": (*conversation.messages, question)})
        reply = ask(conversation, target)
        conversation = conversation.after(reply, [ToolResult(call_id=reply.tool_calls[0].id, content="18")])
    choice = ToolChoice(mode="named", name=ROUTE.name)
    conversation = conversation.model_copy(update={"tools": (*conversation.tools, ROUTE), "tool_choice": choice})
    return encode_request(conversation, target).body, target


def candidates(body, target, count):
    random = Random(target.dialect)
    outline = outline_request(body, parse_target(body, target), 0)
    assert json.dumps(outline.body.write(set(outline.units))) == json.dumps(body)
    loose = [unit for unit in outline.units if unit not in outline.guards and unit.kind != "setting"]
    for _ in range(count):
        yield outline.body.write(outline.lacking([*outline.guards, *random.sample(outline.units, random.randrange(8))]))
        yield outline.body.write(outline.without(set(outline.units), random.sample(loose, 3)))


def signed_objects(body, dialect):
    fields = DIALECTS[dialect].signing.fields
    return [each for each in objects_in(body) if any(each.get(name) for name in fields)]


@every_dialect
@pytest.mark.parametrize("strict", [True, False])
def test_every_candidate_is_well_formed(dialect, strict):
    for body, target in (signed_request(dialect, strict), (agent_request(dialect, 3, 12, strict), target_of(dialect))):
        known = {finding.code for finding in objections(body, target)}
        signed = signed_objects(body, dialect)
        for candidate in candidates(body, target, 6):
            assert simulators_objection(candidate, dialect) is None
            assert {finding.code for finding in objections(candidate, target)} <= known
            assert candidate.get("model") == body.get("model")
            assert all(each in signed for each in signed_objects(candidate, dialect))
            roles = [each.role for each in parse_request(candidate, target).messages]
            assert roles[0] == "user"
            assert roles[-1] != "assistant"
            assert all(one != other and (one, other) != ("tool", "user") for one, other in pairwise(roles))
            for root, _ in (function.schema for function in functions_of(candidate)):
                for schema, _ in all_schemas(root):
                    assert set(schema.get("required", ())) <= set(schema.get("properties", ()))
                    assert "$ref" not in schema or References(root).resolve(schema["$ref"])


@every_dialect
def test_no_probe_loses_what_bounds_its_cost(dialect):
    body, planted = planted_request("keyword", dialect, 0, tools=6, turns=8)
    run = shrink(body, target_of(dialect), refusing_if(dialect, planted.fails))
    for probe in run.probes:
        assert parse_target(probe.body, target_of(dialect)).max_tokens in (1000, 16)
        assert probe.body.get("store") == body.get("store")
        assert probe.body.get("stream") == body.get("stream") or len(probe.content) < 1000


@every_dialect
def test_a_damaged_request_is_shrunk_or_refused_as_input(dialect):
    random = Random(dialect)
    junk = [None, [], {}, "", 0, [None], [{}], {"type": []}, {"$ref": "#"}, "\ud83d"]
    shrunk = 0
    for _ in range(5):
        body = agent_request(dialect, 2, 4)
        holder = random.choice([each for each in objects_in(body) if each])
        holder[random.choice(list(holder))] = random.choice(junk)
        word = json.dumps(random.choice(list(strings_in(body)))[1])
        try:
            run = shrink(
                body, target_of(dialect), refusing_if(dialect, lambda body, word=word: word in json.dumps(body))
            )
        except InputError:
            continue
        shrunk += 1
        assert json.loads(run.probes[0].content) == body
        assert word in json.dumps(json.loads(run.report.request_text))
    assert shrunk > 2


@pytest.mark.parametrize(("body", "most"), [([], 60), ({"model": "m"}, 60), ({"messages": []}, 0)])
def test_what_cannot_be_shrunk_is_bad_input(body, most):
    with pytest.raises(InputError):
        Shrinker(body, target_of("openai-chat"), most)
