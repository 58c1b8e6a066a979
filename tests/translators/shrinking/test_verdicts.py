"""The messages follow the wording of public bug reports, with our own names in them."""

import json

import pytest

from tests.simulator.exchanges import asking, respond
from tests.translators.shrinking.planting import target_of
from tests.translators.shrinking.providers import refusing
from translators.registry import DIALECTS
from translators.requests import encode_request
from translators.shrinking import Response, Shrinker
from translators.target import Target

CHAT = "openai-chat"
ITEMS = "* GenerateContentRequest.tools[0].function_declarations[{}].parameters.properties[{}].items: missing field.\n"
ENUM = "* GenerateContentRequest.tools[0].function_declarations[{}].parameters.properties[{}].enum: only for STRING.\n"
NULL = "Value null at 'messages.{}.member.{}' failed to satisfy constraint: Member must not be null"


def shrinker_for(refusal, dialect=CHAT):
    return Shrinker(encode_request(asking(), target_of(dialect)).body, target_of(dialect), refusal=refusal)


def error(status=400, **fields):
    return Response(status, json.dumps({"error": fields}).encode())


def relayed(message):
    return error(message="Provider returned error", metadata={"raw": json.dumps({"error": {"message": message}})})


@pytest.mark.parametrize(
    ("studied", "other"),
    [
        ("tools.37.custom.input_schema: invalid", "tools.0.custom.input_schema: invalid"),
        ("prompt is too long: 1,333,404 tokens > 200000 maximum", "prompt is too long: 200001 tokens > 200000 maximum"),
        ("No result for: toolu_01AbC, toolu_01XyZ.", "No result for: toolu_01XyZ."),
        ("Bad input (request id: abcdef)", "Bad input (request id: fedcba)"),
        ("Failed, see 2da0d1db-941a-4db3-ba16-436533566b78", "Failed, see c167e04b-cfc2-44a9-927c-6d78c47fb5fe"),
        (
            "Invalid schema for function 'get_weather': In context=('properties', 'days'), 'not' is not permitted.",
            "Invalid schema for function 'search_docs': In context=('properties', 'query'), 'not' is not permitted.",
        ),
        ('Unrecognized schema: {"not":{"const":1},"title":"A"}', 'Unrecognized schema: {"not":{}}'),
        (ITEMS.format(3, "a") + ENUM.format(9, "b") + ITEMS.format(12, "c"), ENUM.format(0, "b")),
        (
            f"2 validation errors detected: {NULL.format(3, 'role')}; {NULL.format(5, 'content')}",
            f"1 validation error detected: {NULL.format(1, 'content')}",
        ),
    ],
)
def test_numbers_ids_and_positions_are_set_aside(studied, other):
    assert shrinker_for(refusing(CHAT, studied)).tell(refusing(CHAT, other)) == "same"
    assert shrinker_for(relayed(studied)).tell(relayed(other)) == "same"


@pytest.mark.parametrize(
    ("studied", "other"),
    [
        (error(message="max_tokens: Field required"), error(message="tools.0.name: Field required")),
        (error(message="'not' is not permitted."), error(message="'oneOf' is not permitted.")),
        (error(message="Invalid value.", param="top_p"), error(message="Invalid value.", param="temperature")),
        (error(message="No.", code="a"), error(message="No.", code="b")),
        (error(message="No."), error(422, message="No.")),
        (error(message=ITEMS.format(3, "a")), error(message=ITEMS.format(3, "a") + ENUM.format(4, "b"))),
        (relayed("The image is invalid."), relayed("The schema is invalid.")),
        (error(message='Upstream: {"message": "bad image"}'), error(message='Upstream: {"message": "bad schema"}')),
    ],
)
def test_another_error_is_not_the_failure(studied, other):
    assert shrinker_for(studied).tell(other) == "different"


@pytest.mark.parametrize(
    "response",
    [
        Response(None),
        error(429, message="Rate limit reached."),
        error(408, message="The request took too long."),
        error(529, type="overloaded_error", message="Overloaded"),
        error(500, message="Internal error."),
        Response(502, b"<html><title>Bad Gateway</title></html>"),
    ],
)
def test_an_outage_is_no_answer(response):
    shrinker = shrinker_for(refusing(CHAT))
    probe = shrinker.next_probe()
    assert shrinker.tell(response) == "unavailable"
    assert shrinker.next_probe() is probe


@pytest.mark.parametrize(
    "response",
    [
        error(500, message="Failed to parse grammar."),
        error(413, code="rate_limit_exceeded", message="Request too large for the model: Limit 6000, Requested 9000"),
        error(429, code="rate_limit_exceeded", message="Request too large on tokens per min: Limit 30000"),
    ],
)
def test_what_looks_like_an_outage_can_be_the_failure(response):
    shrinker = shrinker_for(response)
    assert shrinker.tell(error(429, code="rate_limit_exceeded", message="Rate limit reached.")) == "unavailable"
    assert shrinker.tell(response) == "same"


@pytest.mark.parametrize(
    "response",
    [
        error(401, message="Unauthorized"),
        error(400, message="API key not valid. Please pass a valid API key."),
        error(404, message="The model `m` does not exist or you do not have access to it."),
        error(429, code="insufficient_quota", message="You exceeded your current quota."),
    ],
)
def test_a_bad_key_or_a_missing_model_is_not_shrunk(response):
    told, untold = shrinker_for(response), shrinker_for(None)
    untold.tell(response)
    for shrinker, sent in ((told, 0), (untold, 1)):
        assert shrinker.next_probe() is None
        assert (shrinker.report().outcome, shrinker.report().requests_sent) == ("not-shrinkable", sent)


def test_a_status_settles_an_http_error():
    shrinker = shrinker_for(refusing(CHAT))
    assert (shrinker.is_settled(200), shrinker.is_settled(400, b"{")) == (True, False)
    assert shrinker.tell(Response(200)) == "accepted"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_error_after_output_is_waited_for(dialect):
    broken, whole = (
        respond(asking(), Target(dialect, model=m)).content for m in ("error-mid-stream", "text-then-call")
    )
    shrinker = shrinker_for(Response(200, broken), dialect)
    assert not shrinker.is_settled(200, broken[: len(broken) // 2])
    assert shrinker.is_settled(200, broken)
    assert shrinker.tell(Response(200, broken)) == "same"
    assert shrinker.tell(Response(200, whole[: len(whole) // 2])) == "unavailable"
    assert shrinker.tell(Response(200, whole)) == "accepted"


def test_output_settles_an_error_that_opened_the_stream():
    whole = respond(asking(), Target(CHAT, model="text-then-call")).content
    shrinker = shrinker_for(Response(200, b'data: {"error": {"code": 400, "message": "No."}}\n\n'))
    needed = next(size for size in range(len(whole)) if shrinker.is_settled(200, whole[:size]))
    assert needed < len(whole) / 5
    assert shrinker.tell(Response(200, whole[:needed])) == "accepted"
