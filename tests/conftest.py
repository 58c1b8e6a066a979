import signal

import pytest
from channels.layers import channel_layers

pytest_plugins = [
    "tests.support.browser",
    "tests.support.engine",
    "tests.support.provider",
    # A plugin must come before those that import it.
    "tests.support.services",
    "tests.support.server",
    "tests.support.sessions",
    "tests.support.accounts",
    "tests.support.cluster",
    "tests.support.tainted",
    "tests.support.mcp",
    "tests.browser.editing",
    "tests.taps.tapped",
]

# A shell's background job ignores Ctrl+C. The commands that tests interrupt would inherit that, and never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_channel_layer():
    """A layer's locks belong to one event loop, and each test has its own."""
    channel_layers.backends.clear()
