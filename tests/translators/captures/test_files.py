"""The replies here are synthetic: the simulator writes them."""

import base64
import gzip
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.simulator.exchanges import OSLO, PARIS, asking, calls_of, decode, loopback_simulator, respond
from translators.captures import read_capture
from translators.errors import InputError
from translators.limits import MAX_IMPORT_BYTES
from translators.registry import DIALECTS
from translators.target import Target

CASES = sorted((Path(__file__).resolve().parents[4] / "shared").glob("*/*/*/case.json"))
CHAT = respond(asking(), Target("openai-chat", model="parallel-calls"))
STREAM, REQUEST = CHAT.content, CHAT.request.content
HEAD = b"HTTP/2 200 \r\ncontent-type: text/event-stream\r\n\r\n"
URL = "https://api.x.ai/v1/chat/completions"


def only(data):
    (capture,) = read_capture(data)
    return capture


def har(*entries):
    return json.dumps({"log": {"entries": entries}}, indent=1).encode()


def entry(url=URL, body=REQUEST, **content):
    request = {"method": "POST", "url": url, "postData": {"text": body.decode()}}
    return {"request": request, "response": {"status": 200, "content": content}}


def chunk_lines(body):
    return b"".join(line[6:] + b"\n" for line in body.splitlines() if line.startswith(b"data: {")) or body


SAVED_AS = {
    "as sent": lambda body: body,
    "trimmed": bytes.strip,
    "padded": lambda body: b"\n\n" + body + b"\n\n",
    "crlf": lambda body: body.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "bom": lambda body: b"\xef\xbb\xbf" + body,
    "utf-16": lambda body: body.decode().encode("utf-16"),
    "utf-16 unmarked": lambda body: body.decode().encode("utf-16-be"),
    "fenced": lambda body: b"```text\n" + body + b"\n```\n",
    "commented": lambda body: b"# from production\n" + body,
    "curl -i, cr": lambda body: (HEAD + body).replace(b"\r\n", b"\n").replace(b"\n", b"\r"),
    "gzip": gzip.compress,
    "chunk lines": chunk_lines,
    "curl -i": lambda body: HEAD + body,
    "curl -i, pasted": lambda body: HEAD.replace(b"\r\n", b"\n").rstrip() + b"\n" + body,
}


@pytest.mark.parametrize("dialect", [each.id for each in DIALECTS.values() if not each.streams_binary])
@pytest.mark.parametrize("stream", [True, False])
def test_a_reply_reads_the_same_however_it_was_saved(dialect, stream):
    body = respond(asking(), Target(dialect, model="parallel-calls", stream=stream)).content
    for name, save in SAVED_AS.items():
        capture = only(save(body))
        reply = decode(capture.response_body, Target(capture.dialect))
        assert (capture.dialect, reply.stop_reason) == (dialect, "tool_calls"), name
        assert calls_of(reply) == [("get_weather", PARIS), ("get_weather", OSLO)], name


@pytest.mark.skipif(not CASES, reason="the recordings and faults are not beside the checkout")
def test_recorded_and_faulty_replies_keep_their_bytes_and_calls():
    for path in CASES:
        case, body = json.loads(path.read_text()), next(path.parent.glob("response.*")).read_bytes()
        if not body.strip():
            continue
        capture, target = only(body), Target(case["dialect"])
        assert capture.response_body == body.removeprefix(b"\xef\xbb\xbf"), path
        assert decode(capture.response_body, target).tool_calls == decode(body, target).tool_calls, path
        if case["expect"]["text"] or case["expect"]["tool_calls"]:
            assert capture.dialect == case["dialect"], path


@pytest.mark.parametrize(
    "body", [STREAM + b"\xff", respond(asking(), Target("bedrock-converse", model="reasoning")).content]
)
def test_earlier_heads_are_skipped_and_the_body_is_exact(body):
    earlier = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 307 Moved\r\nLocation: /v2\r\n\r\n"
    capture = only(earlier + HEAD + body)
    assert (capture.status, capture.response_body) == (200, body)
    assert capture.response_headers == {"content-type": "text/event-stream"}
    assert "100, 307" in capture.notes[0]


def test_transfer_and_content_encodings_are_undone():
    packed = gzip.compress(STREAM)
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in (packed[:99], packed[99:], b""))
    assert only(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks).response_body == STREAM


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
@pytest.mark.parametrize("flags", ["-si", "-sv", "-svi", "-v", "-i", "-svN"])
@pytest.mark.parametrize("stream", [True, False])
def test_real_curl_output_gives_the_exact_body(flags, stream):
    request = json.dumps({"model": "single-call", "stream": stream, "input": "Hi"})
    with loopback_simulator() as (url, served):
        command = [
            "curl",
            "-q",
            "--noproxy",
            "*",
            flags,
            f"{url}/v1/responses",
            "-H",
            "x-api-key: secret-123",
            "-d",
            request,
        ]
        output = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True).stdout
    capture = only(output)
    assert (capture.status, capture.response_body) == (200, served[0].response.content)
    assert capture.url == (f"{url}/v1/responses" if "v" in flags else "")
    assert "secret-123" not in repr(capture)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_curl_request_names_its_dialect_and_model(dialect):
    request = respond(asking(), Target(dialect, model="single-call")).request
    capture = only(b"curl '%b' \\\r\n  -d '%b'" % (str(request.url).encode(), request.content))
    assert (capture.dialect, capture.model, capture.provider) == (dialect, "single-call", None)
    assert (capture.request_body, capture.response_body) == (request.content, None)


@pytest.mark.parametrize(
    "paste",
    [
        b"$ curl %b -d '%b'\n" % (URL.encode(), REQUEST) + STREAM,
        b"$ curl -i %b -d '%b'\n" % (URL.encode(), REQUEST) + HEAD + STREAM,
        b"POST /v1/chat/completions HTTP/1.1\nHost: api.x.ai\n\n" + REQUEST + b"\n\n" + HEAD + STREAM,
    ],
)
def test_a_request_and_its_response_in_one_paste(paste):
    capture = only(paste)
    assert (capture.url, capture.provider, capture.request_body, capture.response_body) == (URL, "xai", REQUEST, STREAM)


def test_a_request_alone_keeps_its_bytes_unless_it_is_not_json():
    assert only(REQUEST).request_body == REQUEST
    assert json.loads(only(repr(json.loads(REQUEST)).encode()).request_body) == json.loads(REQUEST)


@pytest.mark.parametrize(
    ("host", "provider"),
    [
        ("api.openai.com", "openai"),
        ("mine.openai.azure.com", "azure"),
        ("bedrock-runtime.eu-west-1.amazonaws.com", "bedrock"),
        ("us-central1-aiplatform.googleapis.com", "google"),
        ("api.openai.com.example.org", None),
        ("localhost:8080", None),
    ],
)
def test_the_provider_comes_from_the_host(host, provider):
    assert only(har(entry(f"https://{host}/v1/chat/completions"))).provider == provider


@pytest.mark.parametrize(("written", "status"), [(429, 429), ("429", 429), (200.0, 200), (0, None)])
def test_a_hars_status_is_read_however_it_is_spelt(written, status):
    assert only(har(entry() | {"response": {"status": written}})).status == status


def test_a_har_gives_each_model_call_and_says_what_it_skipped():
    first, second = read_capture(
        har(
            {"request": {"method": "GET", "url": "https://example.com/"}},
            entry("https://example.com/analytics", b'{"event": "click"}', text="{}"),
            entry(text=base64.b64encode(STREAM).decode(), encoding="base64"),
            entry(text="é", encoding="base64"),
            entry(),
        )
    )
    assert (first.request_body, first.response_body, first.model) == (REQUEST, STREAM, "parallel-calls")
    assert "/log/entries/3/response/content/text" in first.notes[0]
    assert "2 of the HAR's 5 entries" in first.notes[1]
    assert second.response_body is None
    assert "no response body" in second.notes[0]


@pytest.mark.parametrize("body", [b'{"error": {"message": "No."}}', b"<html>502</html>", b": keep-alive\n\n"])
def test_where_the_bytes_cannot_tell_there_is_no_dialect(body):
    assert (only(body).dialect, only(body).response_body) == (None, body)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b" \n", "empty"),
        (b"\n\nDear diary", "line 3: This is not a model's response"),
        (b'{"model": "m",\n "messages": [}', "line 2, column 15"),
        (b"curl https://example.com \\\n -d '{\"messages\": [}'", "line 2, column 20"),
        (b"curl https://example.com", "sends no body"),
        (b"* Trying 192.0.2.1...\ncurl: (7) Failed to connect", "line 2: curl sent no request"),
        (b'{"log": {"entries": [\n', "line 2, column 1: This HAR is not valid JSON"),
        (b'{"log": {"entries": 3}}', "/log/entries: A HAR file must have a list here"),
        (har({"request": {"method": "GET"}}), "None of this HAR's 1 entries"),
    ],
)
def test_what_cannot_be_read_names_its_place(data, complaint):
    with pytest.raises(InputError, match=complaint):
        read_capture(data)


def test_the_size_limit_holds_after_unpacking():
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_capture(gzip.compress(b" " * (MAX_IMPORT_BYTES + 1), compresslevel=1))


SAMPLES = [HEAD + STREAM[:600], har(entry(text=STREAM[:300].decode())), b"curl %b -d '%b'" % (URL.encode(), REQUEST)]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(SAMPLES), st.integers(0, 900), st.integers(0, 40), st.binary(max_size=3))
def test_damage_gives_a_capture_or_an_input_error(sample, start, length, filler):
    try:
        outcome = read_capture(sample[:start] + filler + sample[start + length :])
    except InputError as error:
        outcome = error.reason
    assert outcome
