"""Who may run a tool, and what is kept of a run."""

import json

import httpx
import pytest

from tests.support.mcp import AWKWARD, session_with_tool, write_config
from tests.support.owner import Owner
from tests.support.waiting import wait_until

STRICT = {"type": "object", "properties": {"unit": {"enum": ["c", "f"]}}, "required": ["unit"]}
TOOLS = [
    {"name": "echo", "inputSchema": STRICT, "annotations": {"readOnlyHint": True}},
    {"name": "pid", "inputSchema": STRICT, "outputSchema": {"type": "object"}},
    *({"name": name, "inputSchema": STRICT} for name in ("slow", "die", "fail", "malformed")),
]


class Bench:
    def __init__(self, server, config):
        self.server, self.config, self.owner = server, config, Owner(server)

    def session(self, tool, *, is_allowed=False, **options):
        key = session_with_tool(self.server, self.config, "awkward", tool, **options)
        if is_allowed:
            self.owner.post(f"/s/{key}/tools/{self.entry(key)}/allow/", allowed="on", source=self.source(key)[0])
        return key

    def source(self, key):
        return self.owner.query("SELECT id, entry_id FROM mcp_source WHERE session_id = ?", key)[0]

    def entry(self, key):
        return self.source(key)[1]

    def exchanges(self, key):
        sql = "SELECT e.id, e.ending FROM runs_exchange e JOIN runs_run r ON r.id = run_id WHERE session_id = ?"
        return self.owner.query(f"{sql} ORDER BY e.id", key)

    def settle(self, key, count):
        wait_until(lambda: [bool(ending) for _, ending in self.exchanges(key)] == [True] * count)
        return self.exchanges(key)[-1][0]

    def run(self, key, count=2):
        self.owner.run(key)
        return self.settle(key, count)

    def endings(self, key):
        return [each for (each,) in self.owner.query("SELECT ending FROM runs_toolrun WHERE session_id = ?", key)]

    def page(self, key, path=""):
        return self.owner.http.get(f"/s/{key}/{path}", headers={"HX-Request": "true"} if path else {}).text

    def call(self, key, exchange_id, **data):
        return self.owner.post(f"/s/{key}/turns/{exchange_id}/calls/0/run/", **data)


@pytest.fixture
def bench(start_server, tmp_path):
    (tools := tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    config = write_config(tmp_path, awkward=(*AWKWARD, "--tools", str(tools)))
    return Bench(start_server("--mcp-config", config, DATABASE_URL="", REDIS_URL=""), config)


def test_no_viewer_fork_file_repeat_or_web_page_runs_a_tool(bench):
    key, owner = bench.session("echo", is_allowed=True, auto_continue=True), bench.owner
    bench.run(key, 4)
    assert bench.endings(key) == ["finished"] * 2
    entry, token = bench.entry(key), owner.share(key)
    assert "tools/call" in bench.page(token, f"exchanges/{bench.exchanges(key)[0][0]}/tool-runs/")
    for path in (f"tools/{entry}/run/start/", f"tools/{entry}/allow/", "turns/1/calls/0/run/"):
        assert owner.post(f"/s/{token}/{path}").status_code in (403, 404)
        assert httpx.post(f"{bench.server.url}/s/{key}/{path}").status_code == 403

    owner.post(f"/s/{key}/repeat/start/", trials=2, concurrency=2)
    assert bench.call(key, bench.settle(key, 8)).status_code == 400
    assert len(bench.endings(key)) == 2

    fork = owner.post(f"/s/{token}/fork/").headers["HX-Redirect"].split("/")[2]
    imported = owner.upload(owner.http.get(f"/s/{key}/export/").content)
    for copy in (fork, imported):
        before, kept = len(bench.exchanges(copy)), bench.endings(copy)
        assert bench.call(copy, bench.run(copy, before + 2)).status_code == 409
        assert owner.post(f"/s/{copy}/tools/{entry}/run/start/").status_code == 409
        assert bench.endings(copy) == kept
    assert "tools/call" in bench.page(imported, f"exchanges/{bench.exchanges(imported)[0][0]}/tool-runs/")


def test_nothing_doubtful_runs_unasked(bench):
    cases = [
        ("single-call", False, "is not allowed to run by itself"),
        ("wrong-arguments", True, "its arguments break the schema"),
        ("cut-off-arguments", True, "its arguments are cut off"),
        ("leaked-xml", True, "the call came as text"),
    ]
    for model, is_allowed, reason in cases:
        key = bench.session("echo", is_allowed=is_allowed, model=model, auto_continue=True)
        last = bench.run(key)
        assert (reason in bench.page(key), bench.endings(key)) == (True, [])
        if is_allowed:
            assert bench.call(key, last).status_code == 400
            assert bench.call(key, last, anyway=1).status_code == (400 if model == "cut-off-arguments" else 204)


def test_a_failure_stops_the_loop_and_a_tools_own_error_goes_to_the_model(bench):
    died = bench.session("die", is_allowed=True, auto_continue=True)
    bench.run(died)
    wait_until(lambda: bench.page(died).count("die gave no result.") == 2)
    for tool, shown in (
        ("fail", "It went wrong."),
        ("pid", "has no <code>structuredC"),
        ("malformed", "no list named"),
    ):
        key = bench.session(tool, is_allowed=True, auto_continue=True)
        bench.run(key, 4)
        assert shown in bench.page(key)


def test_a_running_tool_runs_once_holds_its_lane_and_is_swept_after_a_crash(bench):
    key = bench.session("slow")
    last = bench.run(key)
    assert [bench.call(key, last).status_code for _ in range(2)] == [204, 409]
    assert bench.owner.post(f"/s/{key}/turns/{last}/continue/").status_code == 409
    bench.owner.post(f"/s/{key}/stop/")
    wait_until(lambda: bench.endings(key) == ["cancelled"])
    bench.call(key, last)
    bench.server.kill()
    bench.server.run_python("from playground.engine.sweeping import sweep; sweep(0)")
    assert bench.endings(key) == ["cancelled", "interrupted"]


def test_a_credential_in_a_result_is_masked_in_a_file_and_deleted_with_the_session(bench):
    key, secret = bench.session("echo"), "sk-ant-api03-" + "q7Zx" * 24
    last = bench.run(key)
    bench.call(key, last)
    wait_until(lambda: bench.endings(key) == ["finished"])
    bench.server.run_python(
        "from playground.runs.models import ToolRun; row = ToolRun.objects.get()\n"
        f"row.outcome = row.outcome.model_copy(update={{'stderr': 'key {secret}'}}); row.save()"
    )
    exported = bench.owner.http.get(f"/s/{key}/export/").text
    assert ("tools/call" in exported, secret in exported) == (True, False)
    bench.owner.post(f"/s/{key}/delete/")
    assert bench.endings(key) == []
