import re

import httpx

from playground.base.assets import static_url


def test_the_address_changes_with_any_file(tmp_path):
    (tmp_path / "js").mkdir()
    addresses = []
    for text in ("one", "two", "one"):
        (tmp_path / "js/app.js").write_text(text)
        addresses.append(static_url(tmp_path))
    assert addresses[0] == addresses[2] != addresses[1]


def test_a_pages_files_may_be_kept_for_good(server):
    paths = re.findall(r'(?:src|href)="(/static/[^"#]+)', httpx.get(f"{server.url}/sessions/", timeout=60).text)
    assert {"immutable" in httpx.get(server.url + path).headers["cache-control"] for path in paths} == {True}
