"""Walks the whole site over a session that is full of markup and echoed keys."""

import pytest
from websockets.exceptions import ConnectionClosed

from playground.pages.live.viewer import ACCESS_ENDED
from tests.support.cluster import read_until
from tests.support.owner import Owner
from tests.support.tainted import HEADER_SECRET, KEY, Page, is_page
from tests.translators.redaction.samples import NOISE

PIECES = {secret[start : start + 12] for secret in (KEY, HEADER_SECRET) for start in range(len(secret) - 11)}


def holds_a_secret(text):
    return any(piece in text for piece in PIECES)


def test_keys_appear_nowhere_and_markup_stays_text(tainted, provider):
    tainted.run()
    tainted.run()
    assert {request.headers["authorization"] for request in provider.received} == {f"Bearer {KEY}"}

    responses = {str(response.url): response for response in tainted.walk()}
    assert [url for url, response in responses.items() if response.is_server_error] == []
    pages = {url: Page(response.text) for url, response in responses.items() if is_page(response)}
    pages["socket"] = Page(tainted.frames)
    assert [url for url, page in pages.items() if page.has_live_markup] == []
    other_types = {response.headers.get("content-type", "") for response in responses.values() if not is_page(response)}
    assert {kind.partition(";")[0] for kind in other_types} <= {
        "",
        "text/plain",
        "text/csv",
        "application/jsonl",
        "application/json",
        "application/octet-stream",
    }
    assert {response.headers["x-content-type-options"] for response in responses.values()} == {"nosniff"}

    tainted.server.stop()
    texts = {url: f"{response.headers.items()} {response.text}" for url, response in responses.items()}
    # Highlighting may cut a key into several elements.
    texts |= {f"text of {url}": page.text for url, page in pages.items()}
    texts |= {"socket": tainted.frames, "log": tainted.server.log, "database": tainted.server.read_rows()}
    texts |= {str(path): path.read_text("latin-1") for path in tainted.server.data_dir.iterdir() if path.is_file()}
    assert [place for place, text in texts.items() if holds_a_secret(text)] == []

    # The walk did reach the places where the key and the markup would have been.
    mask = "*" * len(KEY)
    for place in ("socket", "database", "/export/", "/download/response/", "/download/archive/", "/bug-report/"):
        assert any(mask in text for name, text in texts.items() if name.endswith(place)), place
    assert sum("<x-mark>" in page.text for page in pages.values()) > 20
    assert "status 401" in texts["log"]


def test_a_viewers_socket_closes_before_a_typed_token_reaches_it(start_server, provider):
    owner, token = Owner(start_server()), "ghp_" + NOISE
    [session_id] = owner.make_sessions(provider.url, [["m"]])
    with owner.watch(session_id) as own, owner.watch(owner.share(session_id)) as shared:
        received = [read_until(socket, "data-lane") for socket in (own, shared)][1:]
        owner.post(f"/s/{session_id}/rename/", title=token).raise_for_status()
        with pytest.raises(ConnectionClosed) as closing:
            received += iter(lambda: shared.recv(timeout=30), None)
        assert "A viewer was turned away" in read_until(own, "turned away")
    assert closing.value.rcvd.code == ACCESS_ENDED
    assert NOISE not in "".join(received)
