"""The main job in Firefox, where that is installed."""

import httpx
import pytest

from tests.support.firefox import PROGRAM, firefox

ENTER, ESCAPE = "\ue007", "\ue00c"

pytestmark = pytest.mark.skipif(not PROGRAM, reason="install firefox-esr to run the main job in Firefox")


def test_the_main_job(server, tmp_path):
    with firefox(tmp_path) as page:
        page.go(server.url)
        page.click("#run")
        page.find("#verdict", "2 of 4 agree")
        page.click('[aria-label="Inspect lane D"]')
        page.find("#sent-request", "functionDeclarations")
        page.click("#inspector-tab-frames")
        page.click(".frame-row")
        page.find("#frame-bytes", "candidates")
        page.type(ESCAPE)

        page.click("#tools button", "Add")
        page.find("#tool-name")
        page.type("ring_bell")
        page.click("#prompt-system")
        page.type("Be brief.")
        page.click("#run")
        page.find("#run-bar", "Run 2")
        page.find("#verdict", "2 of 4 agree")
        page.click('[aria-label="Inspect lane A"]')
        page.find("#sent-request", "ring_bell")
        page.find("#sent-request", "Be brief.")
        page.type(ESCAPE)

        page.click("#show-cases")
        page.click("#source-text")
        page.type(f"Weather in Rome?{ENTER}Search the docs")
        page.click("#cases-preview button", "Add 2 cases")
        page.click("#run-listed-cases")
        page.click("#dialog button", "Start")
        page.find("#trial-bar", "8 of 8")
        page.find(".tally-rate", "100%")

        session = httpx.get(server.url, follow_redirects=True).url
        (file := tmp_path / "session.html").write_bytes(httpx.get(f"{session}export/?format=html", timeout=60).content)
        page.go(file.as_uri())
        server.stop()
        page.click('#matrix [data-outcome="fail"] a')
        page.find(".miss", "leaked as text")
        assert page.errors == []
