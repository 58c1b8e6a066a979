import asyncio
from contextlib import suppress

from playground.base.bus import Bus


class StubbornLayer:
    """Its first read ignores a cancellation, as redis-py's can."""

    def __init__(self):
        self.is_reading = asyncio.Event()

    async def new_channel(self):
        return "channel"

    async def group_add(self, group, channel):
        pass

    async def receive(self, channel):
        self.is_reading.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()


async def test_stopping_leaves_no_task_behind_though_the_layer_ignores_a_cancellation(monkeypatch):
    layer, before = StubbornLayer(), asyncio.all_tasks()
    monkeypatch.setattr("playground.base.bus.get_channel_layer", lambda: layer)
    serving = asyncio.create_task(Bus().serve())
    await layer.is_reading.wait()
    serving.cancel()
    await asyncio.wait([serving])
    assert asyncio.all_tasks() == before
