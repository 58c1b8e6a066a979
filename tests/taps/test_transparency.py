"""A tap changes nothing that passes it, whatever that is."""

import gzip
import http.client
import json
import os
import socket
import threading

import brotli
import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.captures.test_captures import FAULTS, RECORDINGS
from tests.exports.certificates import self_signed
from tests.support.provider import RESET, Script, chat_call
from tests.taps.tapped import KEY, Tapped, chat, words_in
from translators import Target, encode_request
from translators.conversation import Conversation, Message
from translators.parts import Text

try:
    from compression import zstd
except ImportError:
    from backports import zstd

REPLY = b"".join(chat_call("get_weather", '{"city": ', '"Paris"}'))


def send_raw(tapped, method, target, headers=(), body=None):
    """With a client that changes neither the path nor the headers."""
    connection = http.client.HTTPConnection("127.0.0.1", tapped.server.port, timeout=60)
    connection.request(method, httpx.URL(tapped.address).path + target, body, dict(headers))
    response = connection.getresponse()
    return response, response.read()


def test_method_path_query_headers_status_and_bodies_pass(tapped, provider):
    answer = {"location": f"{provider.url}/elsewhere", "set-cookie": "a=b", "x-odd": "caf\xe9"}
    provider.answer(b"\x00\xffmoved", status=307, headers=answer)
    headers = {"authorization": f"Bearer {KEY}", "x-own": "one, two", "cookie": "c=d", "user-agent": "app/1"}
    requests = [
        ("GET", "/models?after=a%2Fb&empty=&x=1+2", None),
        ("DELETE", "/files/a%2Fb:c/./{d}//e", None),
        ("PUT", "", b"\xff not JSON"),
        ("POST", "/chat/completions?", b'{"messages": [{"role"'),
        ("POST", "/chat/completions", iter([b'{"model"', b': "chunked"}'])),
    ]
    for method, target, body in requests:
        response, data = send_raw(tapped, method, target, headers, body)
        assert (response.status, data) == (307, b"\x00\xffmoved")
        assert {name: response.getheader(name) for name in answer} == answer
        assert sorted(name.lower() for name, _ in response.getheaders()) == sorted(
            [*answer, "date", "server", "transfer-encoding"]
        )
    bodies = [b"", b"", b"\xff not JSON", b'{"messages": [{"role"', b'{"model": "chunked"}']
    expected = [
        (method, f"/v1{target.rstrip('?')}", body) for (method, target, _), body in zip(requests, bodies, strict=True)
    ]
    assert [(each.method, each.path, each.body) for each in provider.received] == expected
    assert provider.received[0].headers == headers | {"host": provider.url.split("/")[2], "accept-encoding": "identity"}
    broken, _ = tapped.exchanges(2)
    assert (broken["request_body"], broken["request_findings"][0]["code"]) == (bodies[3], "request-unread")
    tapped.settle()
    assert "3 requests passed that called no model" in words_in(tapped.page())


def test_each_chunk_passes_as_it_comes_and_a_hang_up_closes_the_upstream(tapped, provider):
    first, second, *_ = chat_call("get_weather", "{")
    go_on = threading.Event()
    provider.answer(first, go_on, second, threading.Event())
    with tapped.app.stream("POST", f"{tapped.address}/chat/completions", json=chat("Hi")) as response:
        chunks = response.iter_raw()
        assert next(chunks) == first
        go_on.set()
        assert next(chunks) == second
    assert provider.hung_up.wait(60)
    [exchange] = tapped.exchanges(1)
    assert (exchange["ending"], [length for length, _ in exchange["chunks"]]) == (
        "cancelled",
        [len(first), len(second)],
    )
    assert "Hung up" in tapped.rows()[0]


def test_an_app_that_hangs_up_after_the_last_frame_got_a_whole_reply(tapped, provider):
    provider.answer(REPLY, threading.Event())
    with tapped.app.stream("POST", f"{tapped.address}/chat/completions", json=chat("Hi")) as response:
        assert next(response.iter_raw()) == REPLY
    assert [(each["state"], each["ending"]) for each in tapped.exchanges(1)] == [("done", "finished")]


def test_a_broken_upstream_breaks_the_app_and_a_missing_one_is_named(tapped, provider):
    provider.answer(REPLY[:200], RESET)
    with pytest.raises(httpx.RemoteProtocolError):
        tapped.call(chat("Hi"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        tapped.address = tapped.add_tap(f"http://127.0.0.1:{closed.getsockname()[1]}")
        refused = tapped.call(chat("Other"))
    assert (refused.status_code, "the connection was refused" in refused.json()["error"]["message"]) == (502, True)
    recorded = [(each["ending"], each["response_body"]) for each in tapped.exchanges(2)]
    assert recorded == [("broken", REPLY[:200]), ("unreachable", b"")]
    assert "ERROR" not in tapped.server.log


def test_compressed_bodies_pass_as_they_are_and_are_stored_inflated(tapped, provider):
    request = json.dumps(chat("Hi")).encode()
    packers = {"gzip": gzip.compress, "br": brotli.compress, "zstd": zstd.compress}
    for name, pack in packers.items():
        packed_reply, packed_request = pack(REPLY), pack(request)
        provider.scripts[:] = [Script([packed_reply[:9], packed_reply[9:]], headers={"content-encoding": name})]
        _, data = send_raw(tapped, "POST", "/chat/completions", {"content-encoding": name}, packed_request)
        assert (data, provider.received[-1].body) == (packed_reply, packed_request)
    assert [(each["request_body"], each["response_body"]) for each in tapped.exchanges(3)] == [(request, REPLY)] * 3


def test_what_cannot_be_inflated_still_reaches_the_app(tapped, provider):
    bomb = gzip.compress(b" " * 60_000_000)
    for name, body in (("gzip", b"not gzip"), ("compress", b"other"), ("gzip", bomb)):
        provider.scripts[:] = [Script([body], headers={"content-encoding": name})]
        assert send_raw(tapped, "POST", "/chat/completions", body=json.dumps(chat(str(len(body)))))[1] == body
    tapped.settle()
    assert "limit of 50 MB" in tapped.rows()[2]
    assert ["The app got all of it" in row for row in tapped.rows()] == [True] * 3


def test_bodies_of_20_mb_pass_and_are_recorded(tapped, provider):
    text = os.urandom(6_700_000).hex(" ")
    reply = json.dumps({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}).encode()
    provider.answer(reply, headers={"content-type": "application/json"})
    request = json.dumps(chat(text, stream=False)).encode()
    assert (send_raw(tapped, "POST", "/chat/completions", body=request)[1] == reply, len(request) > 2e7) == (True, True)
    assert provider.received[0].body == request
    tapped.settle()
    base = f"{tapped.path}exchanges/1/download"
    assert [tapped.owner.http.get(f"{base}/{name}/").content for name in ("request", "response")] == [request, reply]


@pytest.mark.parametrize("folder", [FAULTS, RECORDINGS], ids=lambda folder: folder.name)
def test_every_recorded_and_faulty_reply_passes_byte_for_byte(tapped, provider, folder):
    if not folder.exists():
        pytest.skip("../shared/recordings is not beside the checkout")
    paths = sorted(folder.glob("*/*/response.*"))
    assert paths
    for path in paths:
        case, body = json.loads(path.with_name("case.json").read_bytes()), path.read_bytes()
        asked = Conversation(messages=(Message(role="user", parts=(Text(text=path.parent.name),)),))
        sent, status = encode_request(asked, Target(case["dialect"], model="m")), case.get("status", 200)
        provider.scripts[:] = [Script([body[at : at + 700] for at in range(0, len(body), 700)], status)]
        response = tapped.app.post(tapped.address + sent.path, content=sent.content)
        assert (response.status_code, response.content) == (status, body), path
    assert [each["response_body"] for each in tapped.exchanges(len(paths))] == [path.read_bytes() for path in paths]


def test_a_tap_refuses_websockets_browsers_and_other_paths_clearly(tapped, provider):
    with pytest.raises(InvalidStatus) as refusal:
        connect(tapped.address.replace("http", "ws", 1) + "/realtime", proxy=None)
    assert (refusal.value.response.status_code, b"HTTP only" in refusal.value.response.body) == (501, True)
    from_pages = [
        {"origin": tapped.server.url},
        {"origin": "https://page.invalid"},
        {"sec-fetch-site": "none"},
        {"user-agent": "Mozilla/5.0"},
        {"cookie": "toolwire_login=abc"},
    ]
    assert {send_raw(tapped, "GET", "/models", headers)[0].status for headers in from_pages} == {403}
    assert {send_raw(tapped, "GET", path)[0].status for path in ("/../admin", "/%2e%2E/admin", "/a/..%2fb")} == {400}
    assert {send_raw(tapped, "GET", path)[0].status for path in ("x", "@other.invalid/")} == {404}
    assert provider.received == []
    provider.answer(b"ours")
    for path, headers in (("//other.invalid/", {}), ("/models", {"x-forwarded-host": "other.invalid"})):
        assert send_raw(tapped, "GET", path, headers)[1] == b"ours"


def test_a_tap_adds_no_stored_key_and_keeps_none_of_the_apps(start_server, provider):
    server = start_server(OPENAI_API_KEY="sk-of-the-server-0123456789")
    tapped = Tapped(server, provider.url, "openai")
    secrets = {"header": KEY, "query": "query-secret-5Yx8Wv2Ut", "gateway": "gateway-secret-7Qr4Sp1On"}
    provider.answer(json.dumps({"error": {"message": f"Wrong: {' '.join(secrets.values())}"}}).encode(), status=401)
    headers = {"authorization": f"Bearer {KEY}", "x-portkey-api-key": secrets["gateway"]}
    address = f"{tapped.address}/chat/completions"
    answer = tapped.app.post(address, params={"key": secrets["query"]}, headers=headers, json=chat(f"My key is {KEY}"))
    assert all(secret in answer.text for secret in secrets.values())
    tapped.app.get(f"{tapped.address}/models", params={"key": secrets["query"]})
    assert "authorization" not in provider.received[1].headers
    exported = repr(tapped.exchanges(1))
    tapped.settle()
    everything = server.read_rows() + server.log + exported + tapped.page() + tapped.page("?run=1")
    assert "did not accept the key" in everything
    assert [name for name, secret in secrets.items() if secret in everything] == []


def test_an_https_upstream_must_have_a_trusted_certificate(start_server, provider, tmp_path):
    context, certificate = self_signed(tmp_path)
    provider.socket = context.wrap_socket(provider.socket, server_side=True)
    provider.answer(REPLY)
    upstream = provider.url.replace("http", "https", 1)
    trusting = Tapped(start_server(SSL_CERT_FILE=str(certificate)), upstream)
    assert [trusting.call(chat("Hi")).content for _ in range(2)] == [REPLY] * 2
    trusting.address = trusting.add_tap(upstream.replace("127.0.0.1", "localhost"))
    refused = trusting.call(chat("Hi"))
    assert (refused.status_code, "certificate" in refused.text, len(provider.received)) == (502, True, 2)
