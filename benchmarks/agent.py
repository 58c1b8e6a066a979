"""What each action on a coding agent's conversation costs, and how long it holds up another session's stream.

python -m benchmarks.agent [--turns 200] [--toolwire PATH]

It uses HTTP alone, so `--toolwire` can name another installation's command as the baseline. Linux only.
"""

import argparse
import os
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from benchmarks.harness import helper, print_machine, toolwire
from benchmarks.harness.provider import STAMP, now_us
from playground.sessions.draft import Lane
from playground.sessions.examples import weather_demo
from tests.support.agent import agent_draft, as_file
from tests.support.waiting import wait_until
from translators import encode_request

MARKER = "a-prompt-that-must-be-gone"
TRIALS = 20
EXCHANGES_OF_SESSION = "runs_exchange e JOIN runs_run r ON r.id = run_id WHERE session_id = ?"


@contextmanager
def watching(owner, session_id, on_message=lambda message: None):
    """An open page's websocket."""

    def read():
        with suppress(ConnectionClosed):
            for message in socket:
                on_message(message)

    with owner.watch(session_id) as socket:
        reader = threading.Thread(target=read)
        reader.start()
        yield
    reader.join()


class Bench:
    """Measures actions while a bystander's session streams 50 deltas a second."""

    def __init__(self, owner, port):
        self.owner, self.process = owner, Path(f"/proc/{owner.server.process.pid}")
        owner.http.timeout = 1800
        owner.post("/connections/new/", provider="custom", base_url=f"http://127.0.0.1:{port}/v1").raise_for_status()
        lanes = [Lane(connection="provider", provider="custom", model="count=99999,rate=50")]
        self.bystander = owner.upload(as_file(weather_demo().model_copy(update={"lanes": lanes})))
        self.runs = 0
        print(f"{'':34}{'seconds':>8}{'CPU s':>8}{'disk MB':>9}{'peak MB':>9}{'worst delay ms':>16}")

    def disk_mb(self):
        """The database as it is once its log is written into it."""
        [(pages, size)] = self.owner.query("SELECT * FROM pragma_page_count, pragma_page_size")
        return pages * size / 1e6

    def cpu_s(self):
        ticks = (self.process / "stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def wait_for_exchanges(self, session_id, count):
        ended = f"SELECT count(*) FROM {EXCHANGES_OF_SESSION} AND ending != ''"
        deadline = time.monotonic() + 900
        while self.owner.query(ended, session_id)[0][0] < count and time.monotonic() < deadline:
            time.sleep(0.5)

    @contextmanager
    def measure(self, name):
        """Yield a list, to which the action adds its remarks."""
        owner, delays_ms, remarks = self.owner, {}, []

        def note(message):
            for _, number, written_us in STAMP.findall(message):
                delays_ms.setdefault((int(written_us), number), (now_us() - int(written_us)) / 1000)

        with watching(owner, self.bystander, note):
            started_us = now_us()
            owner.run(self.bystander)
            self.runs += 1
            wait_until(lambda: sum(written_us > started_us for written_us, _ in list(delays_ms)) > 20)
            (self.process / "clear_refs").write_text("5")
            disk_mb, cpu_s, began_us = self.disk_mb(), self.cpu_s(), now_us()
            yield remarks
            ended_us, cpu_s, peak_mb = now_us(), self.cpu_s() - cpu_s, owner.memory_mb("VmHWM")
            disk_mb = self.disk_mb() - disk_mb
            # A stream that was held up has caught up once it brings something written after the action.
            try:
                wait_until(lambda: max(list(delays_ms))[0] > ended_us + 500_000, 15)
            except AssertionError:
                remarks.append("the other stream ended")
        owner.post(f"/s/{self.bystander}/runs/{self.runs}/stop/")
        self.wait_for_exchanges(self.bystander, self.runs)
        worst_ms = max((delay for (written_us, _), delay in delays_ms.items() if written_us > began_us), default=0)
        figures = f"{(ended_us - began_us) / 1e6:8.1f}{cpu_s:8.1f}{disk_mb:+9.1f}{peak_mb:9.0f}{worst_ms:16.0f}"
        print(f"{name:34}{figures}  {', '.join(remarks)}", flush=True)


def the_conversation(bench, turns):
    owner, draft = bench.owner, agent_draft(turns)
    draft.system += MARKER
    data, pasted = as_file(draft), encode_request(draft.conversation(), draft.lanes[0].target()).content
    with bench.measure("Nothing"):
        time.sleep(3)
    with bench.measure("Import the conversation") as remarks:
        sessions = [session := owner.upload(data)]
        remarks.append(f"{len(data) / 1e6:.1f} MB")
    with bench.measure("Open it, and save an edit"), watching(owner, session):
        owner.http.get(f"/s/{session}/").raise_for_status()
        owner.post(f"/s/{session}/rename/", title="Edited").raise_for_status()
    with bench.measure(f"Repeat {TRIALS} times in 8 lanes"), watching(owner, session):
        owner.post(f"/s/{session}/repeat/start/", trials=TRIALS, concurrency=3).raise_for_status()
        bench.wait_for_exchanges(session, TRIALS * 8)
    [(exchange,)] = owner.query(f"SELECT min(e.id) FROM {EXCHANGES_OF_SESSION}", session)
    with bench.measure("Inspect a request"):
        owner.http.get(f"/s/{session}/exchanges/{exchange}/request/", headers={"HX-Request": "true"}).raise_for_status()
    with bench.measure("Export") as remarks:
        exported = owner.http.get(f"/s/{session}/export/")
        remarks.append(f"{len(exported.content) / 1e6:.1f} MB" if exported.is_success else "refused")
    if exported.is_success:
        with bench.measure("Import that") as remarks:
            sessions.append(owner.upload(exported.content))
            remarks.append("imported" if sessions[-1] else "refused")
    with bench.measure("Snapshot"):
        owner.post(f"/s/{session}/links/", kind="snapshot").raise_for_status()
    with bench.measure("Paste its request"):
        sessions.append(owner.upload(pasted, "/inspect/open/"))
    with bench.measure("Delete them all") as remarks:
        for each in filter(None, sessions):
            owner.post(f"/s/{each}/delete/").raise_for_status()
    stored = owner.database_bytes()
    fate = "still there" if MARKER.encode() in stored else "gone"
    print(f"  left: {len(stored) / 1e6:.1f} MB of files; the prompt is {fate}")


def many_tools(bench):
    draft = agent_draft(1, tools=1000)
    for lane in draft.lanes:
        lane.strict = True
    session = bench.owner.upload(as_file(draft))
    with bench.measure("Run 1,000 tools in 8 strict lanes"), watching(bench.owner, session):
        bench.owner.run(session)
        bench.wait_for_exchanges(session, 8)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--toolwire", help="the command of another installation")
    options = parser.parse_args()
    print_machine()
    with helper("provider") as port, toolwire(options.toolwire) as owner:
        bench = Bench(owner, port)
        the_conversation(bench, options.turns)
        many_tools(bench)


if __name__ == "__main__":
    main()
