"""Follows the docs' links, and runs their `python` blocks and their `translate` and `decode` commands.

A `text` block straight after a `python` one is what it prints. A mere fragment opens with `python notest`.
"""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.commands.running import toolwire

ROOT = Path(__file__).parent.parent
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\s*^```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in ALL_PAGES if EXAMPLE.search(page.read_text("utf-8"))]
COMMAND = re.compile(r"^(?:.*\| )?toolwire ((?:translate|decode) [^|>\n]*)", re.MULTILINE)
COMMANDS = [command.strip() for page in ALL_PAGES for command in COMMAND.findall(page.read_text("utf-8"))]
RECORDING = ROOT / "tests/fixtures/recorded/llamacpp/openai-chat/call"


def test_the_library_page_is_among_those_run():
    assert ROOT / "docs/library.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_says(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        # Padded, so that a traceback gives the page's own line numbers.
        code = "\n" * text.count("\n", 0, example.start(1)) + example[1]
        exec(compile(code, str(page), "exec", dont_inherit=True), names)
        printed = capsys.readouterr().out
        assert example[2] in (None, printed)


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_run_on_a_recorded_exchange(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    request, response = (RECORDING / "request.json").read_text("utf-8"), (RECORDING / "response.sse").read_text("utf-8")
    function = json.loads(request)["tools"][0]["function"]
    entry = {
        "request": {"method": "POST", "url": "https://host.test/v1/chat/completions", "postData": {"text": request}},
        "response": {"status": 200, "content": {"text": response}},
    }
    for name, text in {
        "request.json": request,
        "stream.sse": response,
        "mcp-tools.json": json.dumps({"tools": [{"name": function["name"], "inputSchema": function["parameters"]}]}),
        "session.har": json.dumps({"log": {"entries": [entry]}}),
    }.items():
        Path(name).write_text(text, "utf-8")
    outcome = toolwire(*shlex.split(command), stdin=(response if command.startswith("decode") else request).encode())
    assert outcome.code == 0, outcome.err
    assert "get_weather" in outcome.out


def test_both_commands_are_among_those_run():
    assert {command.split()[0] for command in COMMANDS} == {"translate", "decode"}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    text = page.read_text("utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
    named = re.findall(r"`((?:tests|translators|playground|scripts|benchmarks|static|templates)/[\w./-]+)`", text)
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8")))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}
