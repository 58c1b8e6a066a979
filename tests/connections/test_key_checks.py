"""What Test, a lane and a repeat say about a key. The bodies are synthetic, in the shapes that providers use."""

import json

import pytest

from playground.connections.endpoints import WRONG_KEY
from tests.support.engine import settle
from tests.support.provider import RESET, Script
from tests.support.sessions import HTMX, lane_at, make_session
from tests.translators.decoding.wire import decode, dump

pytestmark = pytest.mark.django_db(transaction=True)

KEY, BAD_KEY = "sk-good-0123456789", "sk-bad-0123456789"
ACCEPTED, UNCHECKED = "the key was accepted", "The key could not be checked"
REFUSED, ABSENT = "did not accept the key", "Connected without a key"
GOOGLE = {"error": {"code": 400, "message": "API key not valid. Try another.", "status": "INVALID_ARGUMENT"}}
XAI = {"code": "invalid-argument", "error": "Incorrect API key provided: xa***yz. Get one from the console."}
MODELS = Script([dump({"data": [{"id": "m"}]})])


def refusal(status, body=None):
    return Script([dump(body or {})], status, {"content-type": "application/json"})


def needs_key(otherwise):
    return lambda request: MODELS if any(KEY in value for value in request.headers.values()) else otherwise


def press_test(client, lane):
    text = client.post("/connections/test/", {"connection": lane.connection}, headers=HTMX).text
    [said] = [words for words in (ACCEPTED, UNCHECKED, REFUSED, ABSENT) if words in text]
    assert ("Connected" in text) is (said in (ACCEPTED, ABSENT))
    return said


@pytest.mark.parametrize(
    ("provider_id", "answer"), [("openai", refusal(401)), ("google", refusal(400, GOOGLE)), ("xai", refusal(400, XAI))]
)
def test_a_list_that_needs_the_key_checks_it(client, engine, provider, provider_id, answer):
    provider.scripts.append(needs_key(answer))
    said = [press_test(client, lane_at(provider.url, key, provider=provider_id)) for key in (KEY, BAD_KEY)]
    assert said == [ACCEPTED, REFUSED]
    assert [request.method for request in provider.received] == ["GET"] * 3


@pytest.mark.parametrize("provider_id", ["ollama", "lmstudio", "custom"])
def test_a_public_list_says_nothing_about_the_key(client, engine, provider, provider_id):
    provider.scripts.append(MODELS)
    said = [press_test(client, lane_at(provider.url, key, provider=provider_id)) for key in (BAD_KEY, "")]
    assert said == [UNCHECKED, ABSENT]


@pytest.mark.parametrize(
    ("answer", "said"),
    [(refusal(403), ACCEPTED), (refusal(429), UNCHECKED), (refusal(500), UNCHECKED), (Script([RESET]), UNCHECKED)],
)
def test_only_a_refusal_of_the_wrong_key_counts(client, engine, provider, answer, said):
    provider.scripts.append(needs_key(answer))
    assert press_test(client, lane_at(provider.url, KEY)) == said


@pytest.mark.parametrize(
    ("key", "check", "said"),
    [
        (KEY, needs_key(refusal(401)), ACCEPTED),
        (BAD_KEY, needs_key(refusal(401)), REFUSED),
        (KEY, lambda request: refusal(404), UNCHECKED),
        (KEY, lambda request: refusal(403), UNCHECKED),
        (BAD_KEY, lambda request: Script([b"<html>Any path gives this page</html>"]), UNCHECKED),
    ],
)
def test_openrouters_key_is_checked_at_its_own_path(client, engine, provider, key, check, said):
    provider.scripts.append(lambda request: check(request) if request.path == "/v1/key" else MODELS)
    assert press_test(client, lane_at(provider.url, key, provider="openrouter")) == said


def test_a_gateways_header_does_not_vouch_for_the_key(client, engine, provider):
    provider.scripts.append(needs_key(refusal(401)))
    headers = {"x-gateway": KEY, "x-title": "App"}
    said = [press_test(client, lane_at(provider.url, key, headers=headers)) for key in (BAD_KEY, "")]
    assert said == [UNCHECKED, ACCEPTED]
    assert [provider.received[-1].headers[name] for name in headers] == [WRONG_KEY, "App"]


def test_listing_a_lanes_models_claims_nothing_about_the_key(client, engine, provider):
    provider.scripts.append(MODELS)
    lane = lane_at(provider.url, BAD_KEY, provider="openrouter")
    text = client.post(f"/s/{make_session([lane]).id}/lanes/{lane.id}/models/", headers=HTMX).text
    assert ("The host lists 1 model." in text, "Connected" in text, len(provider.received)) == (True, False, 1)


@pytest.mark.parametrize(
    ("dialect", "status", "body", "sent"),
    [
        ("gemini", 400, GOOGLE, 1),
        ("openai-chat", 400, [GOOGLE], 1),
        ("openai-responses", 400, XAI, 1),
        ("openai-chat", 200, {"error": {"code": "invalid_api_key"}}, 1),
        ("openai-chat", 400, {"error": {"message": "The call was not valid."}}, 4),
    ],
)
def test_a_refused_key_is_named_and_ends_a_repeat(client, engine, provider, run, dialect, status, body, sent):
    provider.scripts.append(refusal(status, body))
    session = make_session([lane_at(provider.url, BAD_KEY, dialect=dialect)])
    client.post(f"/s/{session.id}/repeat/start/", {"trials": 4, "concurrency": 1}, headers=HTMX)
    settle(engine)
    assert len(provider.received) == sent
    [exchange] = run(session)
    assert exchange.failure.about_connection is (sent == 1)
    assert (REFUSED in client.get(session.get_absolute_url()).text) is (sent == 1)


@pytest.mark.parametrize(
    ("error", "is_about_key"),
    [
        ({"message": "API key expired. Renew it."}, True),
        ({"message": "API Key not found."}, True),
        ({"message": "Please pass a valid API key"}, True),
        ({"message": "Missing or invalid Authorization header."}, True),
        ({"message": "invalid x-api-key"}, True),
        ({"message": "Upstream error: Your API key is invalid"}, True),
        ({"message": json.dumps(GOOGLE, indent=2)}, True),
        ({"message": "No", "type": "authentication_error"}, True),
        ({"message": "No", "status": "UNAUTHENTICATED"}, True),
        ({"message": "tools[0].parameters.properties: api_key is invalid"}, False),
        ({"message": "Invalid value: 'Invalid API key' is not one of the enum's values."}, False),
        ({"message": "tools.0.name: invalid api-key", "param": "tools.0.name"}, False),
        ({"message": "Schema refused. Invalid API keyword."}, False),
        ({"message": "This model is not offered to your API key."}, False),
    ],
)
def test_the_finding_tells_a_bad_key_from_words_about_keys(error, is_about_key):
    reply = decode("openai-chat", dump({"error": error}), status=400)
    assert (reply.error.refuses_key, reply.findings[0].hint.startswith("Check the API key")) == (is_about_key,) * 2
