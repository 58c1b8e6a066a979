"""What a tap costs an app, beside claude-tap and mitmproxy, which `uvx` installs. Linux only."""

import argparse
import asyncio
import http.client
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import uvloop

from benchmarks.harness import helper, percentile, print_machine, toolwire
from benchmarks.harness.provider import STAMP, now_us
from tests.support.agent import agent_draft
from tests.support.provider import chat_call, chat_frame
from tests.support.services import free_port
from tests.support.waiting import wait_until
from tests.taps.tapped import Tapped, called, chat
from translators import Target, encode_request

PAUSE_S = 0.1
# So that the 200 requests come to 103 MB.
RESULT_LINES = 80
PEERS = {
    "claude-tap": "claude-tap==0.1.146 --tap-no-launch --tap-no-live --tap-no-open --tap-host 127.0.0.1"
    " --tap-port {port} --tap-target {upstream}",
    "mitmproxy": "--from mitmproxy>=11 mitmdump -q --listen-host 127.0.0.1 -p {port} --mode reverse:{upstream}"
    " --set confdir={folder}/conf -w {folder}/flows",
}


def reply_with(name, arguments, call_id, text=""):
    frames = [chat_frame({"content": text}), *chat_call(name, arguments)]
    return b"".join(frames).replace(b"call_a", call_id.encode())


def agent_turns(count=200):
    """Each request with the reply that the next one repeats."""
    whole = agent_draft(count, result_lines=RESULT_LINES).conversation()
    for turn in range(count):
        asked = whole.model_copy(update={"messages": whole.messages[: 1 + 2 * turn]})
        text, call = whole.messages[1 + 2 * turn].parts
        reply = reply_with(call.name, call.arguments_text, call.id, text.text)
        yield encode_request(asked, Target("openai-chat", model="gpt-4o")).content, reply


def call_all(base_url, turns, pause_s=0):
    """Return the milliseconds to the first byte of each reply."""
    parts, times = urlsplit(base_url), []
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    for body, reply in turns:
        headers = {"content-type": "application/json", "x-stainless-reply": b64encode(reply)}
        began = time.perf_counter()
        connection.request("POST", f"{parts.path}/chat/completions", body, headers)
        response = connection.getresponse()
        first = response.read(1)
        times.append((time.perf_counter() - began) * 1000)
        assert first + response.read() == reply
        time.sleep(pause_s)
    return times


def megabytes_in(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def memory_mb(owner, field="VmHWM"):
    """Of the server and its helper processes together."""
    pids = [str(owner.server.process.pid)]
    pids += [pid for file in Path(f"/proc/{pids[0]}/task").glob("*/children") for pid in file.read_text().split()]
    lines = (line for pid in pids for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


@contextmanager
def peer(name, upstream):
    with tempfile.TemporaryDirectory() as folder:
        port, uvx = free_port(), shutil.which("uvx") or ".uv/bin/uvx"
        command = [uvx, *PEERS[name].format(port=port, upstream=upstream, folder=folder).split()]
        environment = os.environ | {"CLOUDTAP_DB": f"{folder}/traces.sqlite3"}
        with subprocess.Popen(
            command, env=environment, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:

            def is_listening():
                assert process.poll() is None, f"{name} did not start"
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    return True

            try:
                wait_until(is_listening, 300)
                yield f"http://127.0.0.1:{port}/v1", folder
            finally:
                process.terminate()


def agent():
    turns = list(agent_turns())
    print(f"{len(turns)} turns, {sum(len(body) for body, _ in turns) / 1e6:.0f} MB sent")
    with helper("echo") as port:
        upstream = f"http://127.0.0.1:{port}"
        direct = median(call_all(f"{upstream}/v1", turns, PAUSE_S))
        print(f"direct: {direct:.1f} ms to the first byte")

        def report(name, times, folder, more=""):
            added = f"median {median(times) - direct:.1f} ms added, p95 {percentile(times, 0.95) - direct:.1f}"
            print(f"{name}: {added}; {megabytes_in(folder):.1f} MB on disk{more}")

        with toolwire() as owner:
            tapped, empty = Tapped(owner.server, f"{upstream}/v1"), megabytes_in(owner.server.data_dir)
            times, ended_at = call_all(tapped.address, turns, PAUSE_S), time.monotonic()
            tapped.settle()
            late_s, rows, memory = time.monotonic() - ended_at, tapped.rows(), memory_mb(owner)
            assert rows[-1].startswith("1: 200 "), rows[-1]
            assert not tapped.rows("?finding=any")
            began = time.perf_counter()
            tapped.page("?run=1")
            more = f", {empty:.1f} of them before; stored {late_s:.1f} s after the last call; {memory:.0f} MB of memory"
            report("Toolwire", times, owner.server.data_dir, more)
            print(f"  its transcript opens in {(time.perf_counter() - began) * 1000:.0f} ms")
        for name in PEERS:
            with peer(name, upstream) as (url, folder):
                report(name, call_all(url, turns, PAUSE_S), folder)


async def stream_delays(base_url, streams=50, deltas=500):
    """The milliseconds from each delta's writing to its reading."""
    parts, delays = urlsplit(base_url), []

    async def stream(number):
        await asyncio.sleep(number / streams)
        body = json.dumps(chat(f"Stream {number}", model=f"count={deltas},rate=50")).encode()
        reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
        head = f"POST {parts.path}/chat/completions HTTP/1.1\r\nhost: {parts.netloc}\r\nconnection: close\r\n"
        writer.write(f"{head}content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body)
        while line := await reader.readline():
            delays.extend((now_us() - int(stamp[3])) / 1000 for stamp in STAMP.finditer(line.decode()))
        writer.close()

    await asyncio.gather(*map(stream, range(streams)))
    assert len(delays) == streams * deltas
    return delays


def streams():
    def report(name, url):
        delays = uvloop.run(stream_delays(url))
        print(f"{name}: p50 {median(delays):.1f} ms, p99 {percentile(delays, 0.99):.1f} ms")

    with helper("provider") as port:
        upstream = f"http://127.0.0.1:{port}"
        report("direct", f"{upstream}/v1")
        with toolwire() as owner:
            tapped = Tapped(owner.server, f"{upstream}/v1")
            with owner.watch(tapped.session) as page:
                threading.Thread(target=list, args=[page], daemon=True).start()
                report("Toolwire, with the page open", tapped.address)
            tapped.settle()
            memory = memory_mb(owner)
            stored = sum(len(STAMP.findall(each["response_body"].decode())) for each in tapped.exchanges(50))
            print(f"  {stored:,} deltas stored; {memory:.0f} MB of memory")
        with peer("claude-tap", upstream) as (url, _):
            report("claude-tap", url)


def short_conversations(first, count):
    """Of five turns each."""
    for number in range(first, first + count // 5):
        messages = [f"Question {number}"]
        for turn in range(5):
            arguments, call_id = json.dumps({"n": number, "turn": turn}), f"call_{number}_{turn}"
            yield json.dumps(chat(*messages)).encode(), reply_with("get_weather", arguments, call_id)
            messages += called(arguments, call_id)


def many():
    def page_ms(query=""):
        times = []
        for _ in range(7):
            began = time.perf_counter()
            tapped.page(query)
            times.append((time.perf_counter() - began) * 1000)
        return f"{median(times):.0f} ms"

    with helper("echo") as port, toolwire() as owner:
        tapped, sent = Tapped(owner.server, f"http://127.0.0.1:{port}/v1"), 0
        for goal in (100, 2_500, 5_000, 7_500, 9_900, 12_500):
            began, before = time.monotonic(), sent
            while sent < goal:
                call_all(tapped.address, short_conversations(sent, 100))
                tapped.settle()
                sent += 100
            rate, [(kept,)] = (
                (sent - before) / (time.monotonic() - began),
                owner.query("SELECT count(*) FROM traffic_summary"),
            )
            print(
                f"{sent:,} sent at {rate:.0f} a second, {kept:,} kept: page {page_ms()}, "
                f"search {page_ms('?q=absent')}, {memory_mb(owner, 'VmRSS'):.0f} MB of memory, "
                f"{megabytes_in(owner.server.data_dir):.0f} MB on disk"
            )


def har():
    def entry(body, reply):
        request = {"method": "POST", "url": "https://api.openai.com/v1/chat/completions"}
        return {
            "request": request | {"postData": {"text": body.decode()}},
            "response": {"status": 200, "content": {"text": reply.decode()}},
        }

    data = json.dumps({"log": {"entries": [entry(*turn) for turn in agent_turns()]}}).encode()
    began = time.monotonic()
    json.loads(data)
    print(f"{len(data) / 1e6:.0f} MB; json.loads takes {time.monotonic() - began:.1f} s")
    with toolwire() as owner:
        owner.http.timeout, began = 600, time.monotonic()
        assert owner.upload(data, "/inspect/open/")
        print(f"Toolwire opens it in {time.monotonic() - began:.0f} s, with {memory_mb(owner):.0f} MB of memory")


if __name__ == "__main__":
    loads = {load.__name__: load for load in (agent, streams, many, har)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("load", choices=loads)
    chosen = parser.parse_args().load
    print_machine()
    loads[chosen]()
