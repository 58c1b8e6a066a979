"""Runs the user's command beside a server of ours, so that it behaves as if it had been started alone."""

import argparse
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from playground.base.environment import SettingError
from playground.commands.terminal import say, show

CANNOT_RUN, NOT_FOUND = 126, 127
_LOOPBACK = ("127.0.0.1", "localhost")
_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
_LOOK_S = 0.01
_SHUTDOWN_S = 3


def add_command_argument(parser: argparse.ArgumentParser) -> None:
    """The command line puts all that follows `--` in `options.child`, untouched."""
    parser.set_defaults(child=[])
    parser.usage = f"{parser.format_usage().removeprefix('usage: ').rstrip()} [-- COMMAND ...]"


def run_or_wait(command: list[str], variables: Mapping[str, str | None]) -> int:
    """With no command, print the variables, for the user to start the app with."""
    if command:
        return run_child(command, variables)
    say("Start your app with these variables. Press Ctrl+C here when it is done.")
    for name, value in variables.items():
        show(f"  export {name}={value}" if value else f"  unset {name}", sys.stderr)
    wait_for_interrupt()
    return 0


def run_child(command: list[str], variables: Mapping[str, str | None]) -> int:
    """Run it with these variables, None for unset, and return its exit code as a shell would. For the main thread."""
    environment = {name: value for name, value in {**os.environ, **variables}.items() if value is not None}
    child: subprocess.Popen[bytes] | None = None
    early: list[int] = []

    def forward(number: int) -> None:
        if child is None:
            early.append(number)
        else:
            child.send_signal(number)

    with _handling(forward):
        try:
            # It shares our process group, and so the terminal. Descriptors that we were given, it gets too.
            child = subprocess.Popen(command, env=environment | _without_proxy(environment), close_fds=False)
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError)
            reason = "there is no such program" if is_missing else error.strerror
            say(f"cannot run {command[0]}: {reason}.")
            return NOT_FOUND if is_missing else CANNOT_RUN
        for number in early:
            forward(number)
        code = _wait_for(child)
    return 128 - code if code < 0 else code


def wait_for_interrupt() -> None:
    """Return on Ctrl+C, or on any other signal that asks us to stop."""
    received: list[int] = []
    with _handling(received.append):
        while not received:
            time.sleep(10 * _LOOK_S)


def _wait_for(child: subprocess.Popen[bytes]) -> int:
    """A terminal sends its keys' signals to the child as well. Only the sender of a signal tells those from others."""
    if sys.platform != "linux":
        keys = [number for number in _STOPPING if number.name in ("SIGINT", "SIGQUIT")]
        with _handling(lambda number: None if _has_terminal() else child.send_signal(number), keys):
            return child.wait()
    awaited = {signal.SIGCHLD, *_heeded(_STOPPING)}
    with _blocking(awaited):
        while (code := child.poll()) is None:
            # The timeout is for a SIGCHLD that went to a thread which was running before.
            caught = signal.sigtimedwait(awaited, 20 * _LOOK_S)
            if caught and caught.si_signo != signal.SIGCHLD and not _reached_child(caught, child):
                child.send_signal(caught.si_signo)
    return code


def _reached_child(caught: "signal.struct_siginfo", child: subprocess.Popen[bytes]) -> bool:
    # A code above zero means that the kernel sent it. A hang-up goes to a session's leader alone, which we may be.
    is_from_key = caught.si_code > 0 and caught.si_signo != signal.SIGHUP
    return is_from_key and os.getpgid(child.pid) == os.getpgrp()


def _has_terminal() -> bool:
    if sys.platform == "win32":
        return True
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _heeded(numbers: Sequence[signal.Signals]) -> list[signal.Signals]:
    """What we were told to ignore, as by `nohup`, the child ignores too."""
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def _handling(handle: Callable[[int], None], numbers: Sequence[signal.Signals] = _STOPPING) -> Iterator[None]:
    before = {number: signal.signal(number, lambda number, frame: handle(number)) for number in _heeded(numbers)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _blocking(numbers: set[signal.Signals]) -> Iterator[None]:
    """For this thread, and those that it starts meanwhile."""
    if sys.platform != "linux":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _without_proxy(environment: dict[str, str]) -> dict[str, str]:
    """Programs differ in which spelling they read, so each keeps its own list, or else takes the other's."""
    changed = {}
    for name in ("NO_PROXY", "no_proxy"):
        listed = environment.get(name) or environment.get(name.swapcase(), "")
        # A star means every host only while it stands alone.
        changed[name] = listed if listed.strip() == "*" else ",".join(filter(None, (listed, *_LOOPBACK)))
    return changed


@contextmanager
def serving(app: Any, listener: socket.socket, **options: Any) -> Iterator[None]:
    """Serve an ASGI app, or its import path, from a thread. `options` are uvicorn's."""
    import uvicorn

    usual: dict[str, Any] = {"log_config": None, "access_log": False, "timeout_graceful_shutdown": _SHUTDOWN_S}
    usual |= {"server_header": False, "date_header": False}
    server = uvicorn.Server(uvicorn.Config(app, **usual | options))
    thread = threading.Thread(target=server.run, args=([listener],), name="toolwire-server", daemon=True)
    # Signals then all go to the main thread, which can tell who sent them.
    with _blocking({*_STOPPING, getattr(signal, "SIGCHLD", signal.SIGINT)}):
        thread.start()
    try:
        while thread.is_alive() and not server.started:
            time.sleep(_LOOK_S)
        if not server.started:
            raise SettingError("Toolwire's server did not start. The lines above say why.")
        yield
    finally:
        server.should_exit = True
        thread.join()
