"""The tool form in Chromium, on a real server."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_saved
from tests.support.server import Server
from translators import Tool


@pytest.fixture(scope="module")
def tools_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server")).start()
    yield server
    server.stop()
    assert "Traceback" not in server.log


def open_session(page, server, tools):
    """Go to a new session that has these tools. The id of each is `t` and its position."""
    file = server.data_dir / "tools.json"
    file.write_text(json.dumps([{"id": f"t{index}", "tool": tool.model_dump()} for index, tool in enumerate(tools)]))
    key = server.run_python(
        "import json, pathlib\n"
        "from playground.sessions.draft import Draft, Lane\n"
        "from playground.sessions.examples import user_says\n"
        "from playground.sessions.models import Session\n"
        f"tools = json.loads(pathlib.Path({str(file)!r}).read_text())\n"
        "draft = Draft(tools=tools, messages=user_says('Go'), lanes=[Lane(model='single-call')])\n"
        "print(Session.objects.create(title='Tools', draft=draft).id)"
    )
    page.goto(f"{server.url}/s/{key}/")


def open_tool(page, position):
    page.locator(f"#tool-link-t{position}").click()
    expect(page.locator(f'#tool-form[data-entry="t{position}"] .source-line').first).to_be_attached()


def stored_tools(page):
    expect_saved(page)
    exported = json.loads(page.request.get(page.url.partition("?")[0] + "tools/export/download/?scope=all").body())
    return [
        Tool(name=each.pop("name"), description=each.pop("description"), parameters=each.pop("parameters"), hints=each)
        for each in exported
    ]


def row(page, *labels):
    """The row at the end of a path of labels, from the top."""
    found = page.locator(".param-root")
    for label in labels:
        found = found.locator(f'> .param-groups > .param-group > ul > [aria-label="{label}"]')
    return found


def control(page, *labels_and_name):
    """A control of a row itself, not of those nested in it."""
    *labels, name = labels_and_name
    own = row(page, *labels).locator("> :is(.param-line, .param-details)")
    return own.get_by_label(name, exact=True).or_(own.get_by_role("button", name=name, exact=True))
