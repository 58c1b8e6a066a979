"""Time from a provider's write to a websocket client, through Toolwire and through a bare relay.

python -m benchmarks.live [one-lane] [many-lanes] [spectators]
"""

import asyncio
import gc
import json
import re
import sys
from statistics import median

import uvloop
from websockets.asyncio.client import connect

from benchmarks.harness import helper, percentile, print_machine, toolwire
from benchmarks.harness.provider import STAMP, now_us

DELTAS = 1000
STEADY = f"count={DELTAS},rate=50,wait=0.3"
SETTLE_US = 2_000_000
ENDED_LANE = re.compile(r'data-lane="(\w+)" data-state="(?:done|failed)"')


class Viewer:
    """Only notes when each message came. Reading them waits until the load is over."""

    @classmethod
    async def join(cls, url):
        viewer = cls()
        viewer.socket = await connect(url, max_size=None, max_queue=None, compression=None, proxy=None, open_timeout=60)
        await viewer.socket.recv()
        return viewer

    async def watch(self, lanes):
        self.messages, ended = [], set()
        while len(ended) < lanes:
            message = await self.socket.recv()
            self.messages.append((now_us(), message))
            if message == "ended":
                return
            if "data-state" in message:
                ended.update(ENDED_LANE.findall(message))

    def delays_ms(self):
        """By lane, number and time of writing, how long each delta took to arrive."""
        delays = {}
        for arrived_us, message in self.messages:
            for lane, number, written_us in STAMP.findall(message):
                delays.setdefault((lane, int(number), int(written_us)), (arrived_us - int(written_us)) / 1000)
        return delays


async def measure(rooms, start, viewers_each=1, times=1):
    """`rooms` maps a socket's address to its lanes' models. Yield the viewers after each run."""
    audiences = {url: await asyncio.gather(*(Viewer.join(url) for _ in range(viewers_each))) for url in rooms}
    everyone = [viewer for audience in audiences.values() for viewer in audience]
    gc.disable()
    for _ in range(times):
        await asyncio.sleep(0.3)
        async with asyncio.timeout(120), asyncio.TaskGroup() as tasks:
            for url, audience in audiences.items():
                tasks.create_task(start(url, audience[0]))
                for viewer in audience:
                    tasks.create_task(viewer.watch(len(rooms[url])))
        yield everyone
    gc.enable()
    await asyncio.gather(*(viewer.socket.close() for viewer in everyone))


def through_toolwire(owner, port, sessions, *, by_link=False, **options):
    ids = owner.make_sessions(f"http://127.0.0.1:{port}/v1", sessions)
    keys = [owner.share(each) if by_link else each for each in ids]
    session_at = {owner.socket_url(key): each for key, each in zip(keys, ids, strict=True)}
    rooms = dict(zip(session_at, sessions, strict=True))
    return measure(rooms, lambda url, _: asyncio.to_thread(owner.run, session_at[url]), **options)


def through_relay(port, sessions, **options):
    rooms = {f"ws://127.0.0.1:{port}/{number}": models for number, models in enumerate(sessions)}
    return measure(rooms, lambda url, viewer: viewer.socket.send(json.dumps(rooms[url])), **options)


async def one_lane(owner, provider, relay):
    sessions, medians = [["count=5,rate=50,wait=0.2"]], {}
    for name, runs in (
        ("toolwire", through_toolwire(owner, provider, sessions, times=30)),
        ("relay", through_relay(relay, sessions, times=30)),
    ):
        firsts = [min(viewer.delays_ms().items())[1] async for [viewer] in runs]
        medians[name] = median(firsts)
        print(f"  {name:9} first delta: median {medians[name]:.1f} ms, p90 {percentile(firsts, 0.9):.1f} ms")
    rows = owner.stored("(exchange.first_token_ms, exchange.reply.model_dump_json())")
    errors = [abs(recorded - float(re.search(r"W([\d.]+);", reply)[1])) for recorded, reply in rows]
    print(f"  added: {medians['toolwire'] - medians['relay']:.1f} ms")
    print(
        f"  error in recorded time to first token: median {median(errors):.1f} ms, p90 {percentile(errors, 0.9):.1f} ms"
    )


def steady_part(delays):
    """The deltas from 2 s after the last lane began until the first one ended."""
    start = max(written for _, number, written in delays if number == 0) + SETTLE_US
    end = min(written for _, number, written in delays if number == DELTAS - 1)
    return [delay for (_, _, written), delay in delays.items() if start <= written < end]


async def report(name, runs, streams):
    async for viewers in runs:
        seen = [viewer.delays_ms() for viewer in viewers]
        delays = [delay for each in seen for delay in each.values()]
        line = f"  {name:9} p50 {median(delays):.1f} ms, p99 {percentile(delays, 0.99):.1f} ms"
        if len(lanes := {key: delay for each in seen for key, delay in each.items()}) > DELTAS:
            line += f" (once all lanes are under way, {percentile(steady_part(lanes), 0.99):.1f} ms)"
        print(f"{line}, lost {streams * DELTAS - len(delays)}")
    return viewers


async def many_lanes(owner, provider, relay):
    sessions = [[STEADY] * 8] * 6 + [[STEADY] * 2]
    await report("toolwire", through_toolwire(owner, provider, sessions), 50)
    await report("relay", through_relay(relay, sessions), 50)
    print(f"  peak memory: {owner.memory_mb('VmHWM'):.0f} MB")


async def spectators(owner, provider, relay):
    runs = through_toolwire(owner, provider, [[STEADY]], by_link=True, viewers_each=500)
    viewers = await report("toolwire", runs, 500)
    await report("relay", through_relay(relay, [[STEADY]], viewers_each=500), 500)
    contents = {
        hash("".join(message for _, message in viewer.messages).partition("data-state")[2]) for viewer in viewers
    }
    print(f"  distinct contents among the viewers: {len(contents)}; peak memory: {owner.memory_mb('VmHWM'):.0f} MB")


LOADS = {"one-lane": one_lane, "many-lanes": many_lanes, "spectators": spectators}

if __name__ == "__main__":
    print_machine()
    for load in sys.argv[1:] or LOADS:
        print(load)
        with helper("provider") as provider, helper("relay", provider) as relay, toolwire() as owner:
            uvloop.run(LOADS[load](owner, provider, relay))
