"""The real engine on a loop of its own, for tests that use Django's test client."""

import asyncio
import threading

import pytest

from tests.support.waiting import wait_until


@pytest.fixture
def engine(transactional_db):
    from playground.engine.engine import engine

    started, stop = threading.Event(), threading.Event()

    async def serve():
        async with engine.running():
            started.set()
            await asyncio.to_thread(stop.wait)

    thread = threading.Thread(target=asyncio.run, args=(serve(),))
    thread.start()
    assert started.wait(60)
    yield engine
    stop.set()
    thread.join()


def settle(engine):
    """Wait until no lane has work in flight."""

    async def is_idle():
        return engine.is_idle

    wait_until(lambda: engine.wait_for(is_idle()))
