import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.translators.redaction.samples import NOISE, PASSWORD, PEM
from translators.captures import Capture
from translators.captures.redacting import redact_capture
from translators.errors import InputError
from translators.redaction import Redaction
from translators.replay import Matcher, Miss, matcher

URL = "https://api.openai.com/v1/chat/completions"
GEMINI = "https://generativelanguage.googleapis.com/v1beta/models/{}:streamGenerateContent?alt=sse&key=hidden"


def chat(*texts, **fields):
    return json.dumps(
        {"model": "m", "messages": [{"role": "user", "content": each} for each in texts], **fields}
    ).encode()


def recorded(*bodies, url=URL, ignore=()):
    found = Matcher(ignore)
    for number, body in enumerate(bodies):
        found.add(url, body, number, f"number {number}")
    return found


def test_key_order_spacing_escapes_and_the_form_of_a_number_do_not_count():
    sent = b'{"top_p": 1, "messages": [ {"content": "\xc3\xa9", "role": "user"} ],\n"model": "m"}'
    assert recorded(chat("a"), chat("é", top_p=1.0)).take("/other/base/chat/completions/?api-version=1", sent) == 1


@pytest.mark.parametrize(("ours", "theirs"), [(1, True), (0, None), ("1", 1), ([], {}), ([], "["), ([1, 2], [2, 1])])
def test_values_that_only_look_alike_differ(ours, theirs):
    assert recorded(chat(seed=theirs)).take(URL, chat(seed=ours)).pointer.startswith("/seed")


def test_equal_requests_take_turns_and_then_run_out():
    found = recorded(chat("a"), chat("b"), chat("a"))
    assert [found.take(URL, chat("a")) for _ in range(2)] == [0, 2]
    assert "it was recorded 2 times" in found.take(URL, chat("a")).message
    assert found.unused == ["number 1"]


def test_the_route_counts_with_its_model_and_streaming():
    found = recorded(b"{}", url=GEMINI.format("flash"))
    assert found.take("/v1/models/pro:streamGenerateContent", b"{}").pointer == "/model"
    assert "went to /models/{model}:streamGen" in found.take("/v1/models/flash:generateContent", b"{}").message
    assert found.take("/v1/models/flash%3AstreamGenerateContent?key=other", b"{}") == 0
    assert recorded(b"{}", url=GEMINI.format("flash"), ignore=["/model"]).take(GEMINI.format("pro"), b"{}") == 0


def test_a_relative_of_a_route_is_another_route():
    found = recorded(chat(), url="https://api.anthropic.com/v1/messages/count_tokens")
    assert isinstance(found.take("/v1/messages", chat()), Miss)
    assert found.take("/messages/count_tokens", chat()) == 0


def test_what_is_not_json_matches_by_its_bytes():
    found = recorded(b'{"a": \xff', b'{"a": \xfe')
    assert "whose body differs" in found.take(URL, b'{"a":\xfe').message
    assert found.take(URL, b'{"a": \xfe') == 1


@pytest.mark.parametrize(
    ("ignore", "sent"),
    [
        ("/messages/0/content", chat("other", "b", user={"id": 1})),
        ("/messages/*/content", chat("x", "y", user={"id": 1})),
        ("/messages/*", chat("x", user={"id": 1})),
        ("/*/id", chat("a", "b", user={})),
        ("/user", chat("a", "b")),
        ("/a~1b", chat("a", "b", user={"id": 1}, **{"a/b": 1})),
    ],
)
def test_an_ignored_place_may_hold_anything_or_nothing(ignore, sent):
    body = chat("a", "b", user={"id": 1})
    assert isinstance(recorded(body, ignore=["/messages/1/role"]).take(URL, sent), Miss)
    assert recorded(body, ignore=[ignore]).take(URL, sent) == 0


def test_what_is_no_pointer_is_refused():
    with pytest.raises(InputError, match="'user' is not a JSON pointer"):
        Matcher(["user"])


def test_a_miss_names_the_first_difference_from_the_nearest_turn():
    long = "x" * 200
    found = recorded(chat("a"), chat("a", "b"), chat("a", "b", f"{long} at 9:00 {long}"), chat("a", "b", "c", "d"))
    assert found.take(URL, chat("a", "b", f"{long} at 10:30 {long}", user="u")).message == (
        "No recording matches this request. The nearest is number 2, which first differs at /messages/2/content: "
        f"the request has …{'x' * 21} at 10:30 {'x' * 49}…, and the recording has …{'x' * 21} at 9:00 {'x' * 50}…. "
        "It differs in 1 more place. If that may vary, add --ignore /messages/2/content"
    )


SECRETS = chat(f"DB_PASSWORD={PASSWORD}", f"Is {PASSWORD} right?", PEM, f"my key {NOISE}")
HEADERS = {"authorization": f"Bearer {NOISE}"}


def masked(body):
    redaction = Redaction(keeps_length=True)
    redaction.learn([PASSWORD, NOISE])
    return redaction.body(body, "")


@pytest.mark.parametrize("headers", [HEADERS, {}])
@pytest.mark.parametrize(
    "stored",
    [SECRETS, masked(SECRETS), redact_capture(Capture(request_headers=HEADERS, request_body=SECRETS)).request_body],
)
def test_a_request_with_credentials_matches_however_they_were_removed(stored, headers):
    assert recorded(chat("a"), stored).take(URL, SECRETS, headers) == 1


def test_a_removal_stands_only_for_what_could_be_a_credential():
    found = recorded(masked(chat(f"Try ({PASSWORD}) now")))
    for text in ("Try (nothing) now", "Try (Unavailable) now", f"Try ({PASSWORD} twice) now", f"Try [{PASSWORD}) now"):
        assert found.take(URL, chat(text)).pointer == "/messages/0/content"
    assert found.take(URL, chat(f"Try ({PASSWORD}) now")) == 0


def test_a_miss_quotes_no_credential():
    message = recorded(chat("a")).take(URL, chat(f"DB_PASSWORD={PASSWORD} {NOISE}"), HEADERS).message
    assert 'the request has "DB_PASSWORD=REMOVED REMOVED", and the recording has "a"' in message


@pytest.mark.parametrize("secret", ["", f"DB_PASSWORD={PASSWORD}"])
def test_a_match_compares_with_no_other_recording(secret, monkeypatch):
    found = recorded(*(masked(chat(secret, str(number))) for number in range(300)))
    monkeypatch.delattr(matcher.Matcher, "_is_alike")
    monkeypatch.delattr(matcher.Matcher, "_explain")
    assert found.take(URL, chat(secret, "299")) == 299


LEAVES = st.sampled_from([None, True, 1, 1.0, 1.5, float("nan"), "", "[", "****", "REMOVED", "\ud800", PASSWORD])
NAMES = st.sampled_from(["a", "", "/", "0", "****", "REMOVED", "password"])
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2), max_leaves=4
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(VALUES, VALUES)
def test_any_request_matches_itself_and_following_the_advice_ends_in_a_match(ours, theirs):
    sent, stored, ignore = json.dumps({"a": ours}).encode(), json.dumps({"a": theirs}).encode(), []
    assert recorded(sent).take(URL, sent) == 0
    while isinstance(miss := recorded(stored, ignore=ignore).take(URL, sent), Miss):
        assert miss.pointer not in ignore
        ignore.append(miss.pointer)
