import gzip

import pytest

from tests.translators.decoding.wire import aws_event, binary_frame, chunk, codes, decode, dump, sse
from translators.reply import ReplyError

RETRY_INFO = [{"retryDelay": "12s"}, {"fieldViolations": [{"field": "tools[0]"}]}]
FIELD_ERRORS = [{"loc": ["body", "tools", 0], "msg": "Bad"}]


@pytest.mark.parametrize(
    ("status", "body", "error", "blame"),
    [
        (400, {"error": {"message": "No", "code": "bad", "param": "tools"}}, ("No", "bad", "tools"), "request"),
        (529, {"type": "error", "error": {"type": "overloaded", "message": "No"}}, ("No", "overloaded"), "provider"),
        (
            429,
            [{"error": {"code": 429, "message": "No", "status": "RESOURCE_EXHAUSTED", "details": RETRY_INFO}}],
            ("No", "RESOURCE_EXHAUSTED", "tools[0]", 12),
            "provider",
        ),
        (429, {"error": {"message": "Try again in 1m2.5s"}}, ("Try again in 1m2.5s", None, None, 62.5), "provider"),
        (429, {"error": "No", "retry_after": 3}, ("No", None, None, 3), "provider"),
        (429, {"error": "Retry in 2s", "retry_after": 0}, ("Retry in 2s", None, None, 2), "provider"),
        (
            429,
            {"error": {"message": "Please retry in 500ms.", "details": [{"retryDelay": "0s"}]}},
            ("Please retry in 500ms.", None, None, 0.5),
            "provider",
        ),
        (429, {"error": {"message": "No", "code": "insufficient_quota"}}, ("No", "insufficient_quota"), "request"),
        (400, {"code": "invalid-argument", "error": "No"}, ("No", "invalid-argument"), "request"),
        (400, {"error": {"message": "No", "code": "tool_use_failed"}}, ("No", "tool_use_failed"), "model"),
        (403, {"Message": "No"}, ("No",), "request"),
        (401, {"detail": "No"}, ("No",), "request"),
        (422, {"detail": FIELD_ERRORS}, ("Bad", None, "tools.0"), "request"),
        (422, {"object": "error", "message": {"detail": FIELD_ERRORS}}, ("Bad", None, "tools.0"), "request"),
        (500, {"error": {"message": "No", "type": "invalid_request"}}, ("No", "invalid_request"), "provider"),
        (200, {"error": {"message": "No", "code": 402}}, ("No", "402"), "request"),
        (200, {"message": "No"}, ("No",), "provider"),
        (200, {"status": "ok"}, (), "provider"),
        (503, "upstream connect error\n", ("upstream connect error",), "provider"),
        (200, "<html><title>Sign in</title></html>", (), "provider"),
        (200, "", (), "provider"),
        (404, " \n", (), "request"),
        (301, "", (), "request"),
    ],
)
def test_error_body_is_read_and_blamed(status, body, error, blame):
    reply = decode("openai-chat", dump(body), status=status)
    assert reply.error == ReplyError(**dict(zip(ReplyError.model_fields, error, strict=False)))
    assert (reply.stop_reason, reply.findings[-1].code, reply.findings[-1].blame) == ("error", "provider-error", blame)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (dump({"error": {"message": "No", "failed_generation": "<function=add>"}}), "The model wrote: <function=add>"),
        (dump({"error": {"metadata": {"raw": '{"error":{"message":"Bad schema"}}'}}}), "host said: Bad schema"),
        (dump({"error": {"metadata": {"raw": "Busy"}}}), "host said: Busy"),
        (b"<html><title>502 &amp; out</title>", "“502 & out”"),
        (gzip.compress(b"{}", mtime=0), "compressed"),
    ],
)
def test_finding_quotes_what_helps(body, words):
    assert words in decode("openai-chat", body, status=400).findings[0].message


@pytest.mark.parametrize(
    "ending",
    [
        b"event: error\ndata: Gone\n\n",
        b'{\n  "error": {\n    "message": "Gone"\n  }\n}\n',
        sse({"type": "error", "message": "Gone"}),
        sse({"choices": [], "x_groq": {"error": "Gone"}}),
        sse({"choices": [{"error": {"message": "Gone"}}]}),
        sse(chunk({}, "error") | {"error": {"message": "Gone"}}),
    ],
)
def test_error_inside_a_stream(ending):
    reply = decode("openai-chat", [sse(chunk({"content": "Hi"})), ending])
    assert (reply.text, reply.error.message, codes(reply)) == ("Hi", "Gone", ["provider-error"])


def test_empty_error_field_is_no_error():
    assert decode("openai-chat", sse(chunk({"content": "Hi"}, "stop") | {"error": {"code": None}})).findings == ()


@pytest.mark.parametrize(
    "frame",
    [
        binary_frame({":message-type": "exception", ":exception-type": "Throttling"}, b'{"message":"Slow"}'),
        binary_frame({":message-type": "error", ":error-code": "Throttling", ":error-message": "Slow"}, b""),
    ],
)
def test_event_stream_failure(frame):
    reply = decode("bedrock-converse", [aws_event("messageStart", {}), frame])
    assert (reply.error, codes(reply)) == (ReplyError(message="Slow", code="Throttling"), ["provider-error"])


def test_findings_of_one_code_are_bounded():
    frames = [sse(chunk({"content": "Hi"})), *(sse({"type": f"new{number}"}) for number in range(500))]
    assert codes(decode("openai-chat", frames)).count("unknown-event") == 200
