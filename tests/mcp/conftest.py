import pytest

from playground.mcp.client import close_all


@pytest.fixture
async def closing():
    yield
    await close_all()
