"""Runs a server as a child process, and carries its lines.

The SDK's own transport is not used: it buffers a line of any length, hides noise and standard error from its caller,
and leaves the child running if Toolwire is killed.
"""

import asyncio
import os
import shutil
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter
from pydantic import ValidationError

from playground.base.limits import MAX_MCP_BYTES
from playground.mcp.monitor import TOO_MUCH, Monitor
from playground.mcp.values import Server

GRACE_S = 1
_LOOK_S = 0.02
_IDLE_LOOK_S = 0.5
_LINES_AT_A_TIME = 50
# Its input closes when Toolwire ends, however that happens. The whole group goes, as `npx` and `uvx` start children.
_WATCHDOG = 'read _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"'


class ProgramEnded(Exception):
    pass


@asynccontextmanager
async def run_program(server: Server, monitor: Monitor) -> AsyncIterator[tuple[Any, Any]]:
    """Yield the two streams that the SDK's client takes."""
    incoming, to_read = anyio.create_memory_object_stream[SessionMessage](0)
    to_write, outgoing = anyio.create_memory_object_stream[SessionMessage](0)
    async with AsyncExitStack() as stack:
        for stream in (incoming, to_read, to_write, outgoing):
            stack.enter_context(stream)
        process = await _start(server)
        tasks: list[asyncio.Task[None]] = []
        watchdogs: list[Process] = []
        stack.push_async_callback(_stop, process, watchdogs, tasks)
        readers = [_read_stdout(process, monitor, incoming), _read_stderr(process, monitor)]
        tasks += map(asyncio.create_task, readers)
        tasks += map(asyncio.create_task, [_write(process, outgoing), _watch(process, monitor, *tasks)])
        if sys.platform != "win32":
            quiet: dict[str, Any] = {"stdout": DEVNULL, "stderr": DEVNULL, "env": {"PATH": os.defpath}}
            watch = ("/bin/sh", "-c", _WATCHDOG, "toolwire-watchdog", str(process.pid))
            watchdogs.append(await asyncio.create_subprocess_exec(*watch, stdin=PIPE, start_new_session=True, **quiet))
        yield to_read, to_write


async def _start(server: Server) -> Process:
    environment = get_default_environment() | dict(server.environment)
    program, *arguments = server.command
    if server.folder and not os.path.isdir(server.folder):  # noqa: PTH112
        raise ProgramEnded(f"Cannot start {server.place}: its folder {server.folder} does not exist.")
    if sys.platform == "win32":
        program = shutil.which(program, path=environment.get("PATH")) or program
    try:
        return await asyncio.create_subprocess_exec(
            program,
            *arguments,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=environment,
            cwd=server.folder,
            start_new_session=sys.platform != "win32",
            limit=MAX_MCP_BYTES,
        )
    except (OSError, ValueError) as error:
        reason = (
            "there is no such program" if isinstance(error, FileNotFoundError) else getattr(error, "strerror", error)
        )
        raise ProgramEnded(f"Cannot start {server.place}: {reason}.") from error


async def _write(process: Process, outgoing: MemoryObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    async for sent in outgoing:
        # Not drained, so that a program which has stopped reading cannot hold up a cancellation.
        if not process.stdin.is_closing():
            process.stdin.write(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")


async def _read_stdout(process: Process, monitor: Monitor, incoming: MemoryObjectSendStream[SessionMessage]) -> None:
    assert process.stdout
    line_count = 0
    while not monitor.ended.done():
        try:
            line = await process.stdout.readline()
        except ValueError:
            monitor.end(TOO_MUCH)
            return
        if not line:
            return
        if message := await _read_line(line, monitor):
            with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                await incoming.send(message)
        # Reading what is already buffered never gives other tasks a turn.
        if (line_count := line_count + 1) % _LINES_AT_A_TIME == 0:
            await asyncio.sleep(0)


async def _read_line(line: bytes, monitor: Monitor) -> SessionMessage | None:
    # Noise that has no line break of its own ends up in front of the next message.
    start = line.find(b"{")
    message = await monitor.received(line[start:]) if start >= 0 else None
    if message is None or start:
        monitor.heard_noise(line if message is None else line[:start])
    if message is None:
        return None
    try:
        return SessionMessage(jsonrpc_message_adapter.validate_python(message, by_name=False))
    except ValidationError:
        for call in [] if "method" in message else monitor.owner_of(message.get("id")):
            call.fail('The answer is not JSON-RPC: it needs "jsonrpc": "2.0", and an object as `result` or `error`.')
        return None


async def _read_stderr(process: Process, monitor: Monitor) -> None:
    assert process.stderr
    while chunk := await process.stderr.read(2**20):
        monitor.heard_stderr(chunk)
        await asyncio.sleep(0)


async def _watch(process: Process, monitor: Monitor, stdout: asyncio.Task[None], stderr: asyncio.Task[None]) -> None:
    """A child of the program may keep its pipes open after it has died, so they alone do not tell."""
    while process.returncode is None and not stdout.done():
        await asyncio.wait([stdout], timeout=_IDLE_LOOK_S)
    await _wait_for_exit(process)
    await asyncio.wait([stdout, stderr], timeout=GRACE_S)
    monitor.has_died = not monitor.ended.done()
    if (code := process.returncode) is None:
        monitor.end("The program closed its standard output.")
    else:
        monitor.end(
            f"The program was ended by signal {-code}." if code < 0 else f"The program exited with code {code}."
        )


async def _wait_for_exit(process: Process) -> None:
    """`Process.wait` also waits for the pipes."""
    for _ in range(round(GRACE_S / _LOOK_S)):
        if process.returncode is not None:
            return
        await asyncio.sleep(_LOOK_S)


async def _stop(process: Process, watchdogs: list[Process], tasks: list[asyncio.Task[None]]) -> None:
    """As MCP asks: close its input, then terminate it, then kill it."""
    assert process.stdin
    try:
        process.stdin.close()
        await _wait_for_exit(process)
        _signal(process, is_final=False)
        await _wait_for_exit(process)
    finally:
        for each in (process, *watchdogs):
            _signal(each, is_final=True)
        for task in tasks:
            task.cancel()
    for each in (process, *watchdogs):
        await _wait_for_exit(each)
        # Nothing public closes the pipes that were not read to their end.
        each._transport.close()  # type: ignore[attr-defined]


def _signal(process: Process, *, is_final: bool) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL if is_final else signal.SIGTERM)
