"""The official SDKs and Node print these pastes. Each must read as the bytes behind it do."""

import json
import logging
import shutil
import subprocess
import traceback

import pytest

from tests.simulator.exchanges import calls_of, decode, loopback_simulator
from tests.support.dialects import WITH_SDK
from tests.translators.captures import paste_samples as samples
from tests.translators.captures.sdk_objects import PRINTERS, objects_of
from translators import Target, read_tools
from translators.captures import read_capture
from translators.errors import InputError


@pytest.fixture(scope="module")
def server():
    with loopback_simulator() as running:
        yield running


def reply_in(text):
    (capture,) = read_capture(text.encode())
    return capture, decode(capture.response_body, Target(capture.dialect), status=capture.status or 200)


@pytest.mark.parametrize("dialect", WITH_SDK)
@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("scenario", ["text-then-call", "reasoning"])
def test_printed_objects_read_as_their_bytes_do(server, dialect, stream, scenario):
    url, served = server
    objects = objects_of(dialect, url, scenario, stream)
    expected = decode(served[-1].response.content, Target(dialect))
    for name, show in PRINTERS.items():
        text = show(objects)
        if "Max depth" in text:
            with pytest.raises(InputError, match="shortened it here"):
                reply_in(text)
            continue
        capture, reply = reply_in(text)
        assert (capture.dialect, calls_of(reply), reply.text) == (dialect, calls_of(expected), expected.text), name
        assert (reply.usage, reply.stop_reason, reply.findings) == (expected.usage, "tool_calls", ()), name


@pytest.mark.parametrize("dialect", WITH_SDK)
def test_a_traceback_reads_as_the_error_body_does(server, dialect):
    url, served = server
    with pytest.raises(Exception, match="are scenarios") as caught:
        objects_of(dialect, url, "other", False)
    expected = decode(served[-1].response.content, Target(dialect), status=404)
    capture, reply = reply_in("".join(traceback.format_exception(caught.value)))
    assert (capture.status, reply.error.message) == (404, expected.error.message)


@pytest.mark.parametrize("dialect", ["anthropic", "bedrock-converse"])
def test_a_debug_log_gives_the_request_that_was_sent(server, dialect, caplog):
    url, served = server
    with caplog.at_level(logging.DEBUG):
        objects_of(dialect, url, "single-call", False)
    (capture,) = read_capture(caplog.text.encode())
    assert (capture.dialect, json.loads(capture.request_body)) == (dialect, json.loads(served[-1].body))
    assert [tool.name for tool in read_tools(caplog.text)] == ["get_weather"]


def with_node(value, options):
    program = f"console.log('Got:', require('util').inspect({json.dumps(value)}, {options}))"
    return subprocess.run(["node", "-e", program], capture_output=True, encoding="utf-8", check=True).stdout


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_nodes_output_is_read_unless_node_left_the_call_out():
    words = 'It\'s a "long" line, which Node splits after each line break.\n' * 3 + "`é`"
    reply = samples.REPLY | {"choices": [samples.CHOICE | {"message": samples.MESSAGE | {"content": words}}]}
    text = with_node(reply, "{depth: null, colors: true}")
    decoded = reply_in(text)[1]
    assert " +\n" in text
    assert (decoded.text, calls_of(decoded)) == (words, [("book_kiln", samples.ARGUMENTS)])
    assert read_tools(with_node(samples.TOOLS, "{depth: null}"))[0].parameters == samples.SCHEMA
    for read, value in ((read_capture, reply), (read_tools, samples.TOOLS)):
        with pytest.raises(InputError, match=r"shortened it here.*JSON\.stringify"):
            read(with_node(value, "{}").encode())
