import json

import pytest

from tests.simulator.exchanges import asking, calls_of, decode, respond
from translators.captures import read_capture
from translators.target import Target

SECRET = "s3cret/value+1"
URL = "https://example.com/v1/chat/completions"


def archived(url=URL, body=None, reply="", **request):
    posted = {"text": json.dumps({"model": "m", "messages": [], **(body or {})})}
    response = {"status": 401, "content": {"text": json.dumps({"error": {"message": reply}})}}
    entry = {"request": {"method": "POST", "url": url, "postData": posted, **request}, "response": response}
    return read_capture(json.dumps({"log": {"entries": [entry]}}).encode())[0]


@pytest.mark.parametrize(
    "carrier",
    [
        {"headers": [{"name": "Authorization", "value": f"Bearer {SECRET}"}]},
        {"headers": [{"name": "X-Goog-Api-Key", "value": SECRET}]},
        {"headers": [{"name": "Cookie", "value": f"theme=dark; session={SECRET}"}]},
        {"cookies": [{"name": "session", "value": SECRET}]},
        {"url": f"{URL}?alt=sse&key=s3cret%2Fvalue%2B1"},
        {"url": URL.replace("//", "//me:s3cret%2Fvalue%2B1@")},
        {"body": {"api_key": SECRET}},
        {"body": {"tools": [{"type": "mcp", "headers": {"Authorization": f"Bearer {SECRET}"}}]}},
    ],
)
def test_a_credential_is_dropped_and_removed_from_the_echo(carrier):
    capture = archived(reply=f"Bad key {SECRET}.", **carrier)
    assert "s3cret" not in repr(capture)
    assert json.loads(capture.response_body) == {"error": {"message": "Bad key REMOVED."}}
    assert any("response body" in note for note in capture.notes)


def test_ordinary_values_are_not_taken_for_credentials():
    headers = [{"name": "Authorization", "value": "Bearer anything"}, {"name": "Cookie", "value": "tz=Europe/Paris"}]
    reply = "Is anything open in Europe/Paris? Try task-1234567890123456789012345678901234."
    assert json.loads(archived(reply=reply, headers=headers).response_body)["error"]["message"] == reply


def test_a_url_in_an_earlier_call_is_kept():
    url = "https://example.com/commit/" + "a1" * 20
    call = {"type": "tool_use", "input": {"url": url}}
    capture = archived(reply=url, body={"messages": [{"role": "assistant", "content": [call]}]})
    assert url.encode() in capture.request_body
    assert url.encode() in capture.response_body


def test_a_vendors_key_is_removed_from_a_response_that_stands_alone():
    head = b"HTTP/2 401\nset-cookie: id=1\nrequest-id: req_011CeCGmMJJGRCp7xgjqapmJ\n\n"
    (capture,) = read_capture(head + b'{"error": "Bad key sk-proj-%b"}' % (b"a1" * 20))
    assert capture.response_body == b'{"error": "Bad key REMOVED"}'
    assert capture.response_headers == {"request-id": "req_011CeCGmMJJGRCp7xgjqapmJ"}


def test_a_commands_key_is_removed_from_its_output():
    paste = f"""curl -i {URL} -H 'x-api-key: {SECRET}' -d '{{"messages": []}}'\nHTTP/2 401\n\n{{"error": "{SECRET}"}}"""
    assert read_capture(paste.encode())[0].response_body == b'{"error": "REMOVED"}'


def test_a_redacted_binary_stream_keeps_valid_checksums():
    target = Target("bedrock-converse", model="single-call")
    body = respond(asking(), target).content
    secret = decode(body, target).tool_calls[0].provider_id.encode()
    (capture,) = read_capture(b"HTTP/1.1 200 OK\r\nx-session-token: " + secret + b"\r\n\r\n" + body)
    reply = decode(capture.response_body, target)
    assert (reply.tool_calls[0].provider_id, reply.findings) == ("REMOVED", ())
    assert calls_of(reply) == calls_of(decode(body, target))
