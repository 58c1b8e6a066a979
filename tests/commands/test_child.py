import json
import os
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from playground.commands.child import run_child, serving

PARENT = """
import socket, sys
from playground.commands.child import run_child, serving, wait_for_interrupt
if sys.stdin.isatty():
    import fcntl, termios
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
async def app(scope, receive, send): ...
with serving(app, socket.create_server(("127.0.0.1", 0)), lifespan="off"):
    sys.exit(run_child([sys.executable, "-c", sys.argv[1]], {}))
"""
# It tells each signal with its sender, until it gets SIGTERM.
LISTENER = """
import os, signal, sys
awaited = {signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM}
assert not signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready", os.isatty(0), flush=True)
while (caught := signal.sigwaitinfo(awaited)).si_signo != signal.SIGTERM:
    print(signal.Signals(caught.si_signo).name, "forwarded" if caught.si_pid else "typed", flush=True)
sys.exit(7)
"""


def python(code):
    return [sys.executable, "-c", code]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells who sent a signal")
def test_signals_reach_the_child_once_whether_typed_or_sent():
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        [*python(PARENT), LISTENER],
        stdin=terminal,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell makes its background jobs ignore these.
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (1, 2, 3)],
    ) as parent:
        heard = [parent.stdout.readline()]
        for step in (signal.SIGHUP, b"\x03", signal.SIGQUIT, signal.SIGINT, b"\x1c"):
            os.write(keyboard, step) if isinstance(step, bytes) else parent.send_signal(step)
            heard.append(parent.stdout.readline())
        parent.terminate()
        heard += parent.stdout
    os.close(keyboard)
    os.close(terminal)
    assert "".join(heard).splitlines() == [
        "ready True", "SIGHUP forwarded", "SIGINT typed", "SIGQUIT forwarded", "SIGINT forwarded", "SIGQUIT typed",
    ]  # fmt: skip
    assert parent.returncode == 7


def test_the_exit_code_is_a_shells(tmp_path, capfd):
    (tmp_path / "notes.txt").write_text("")
    commands = [python("exit(3)"), python("import os; os.kill(os.getpid(), 9)"), ["no-such"], [f"{tmp_path}/notes.txt"]]
    assert [run_child(command, {}) for command in commands] == [3, 137, 127, 126]
    assert capfd.readouterr().err.splitlines() == [
        "toolwire: cannot run no-such: there is no such program.",
        f"toolwire: cannot run {tmp_path}/notes.txt: Permission denied.",
    ]


@pytest.mark.parametrize(
    ("listed", "passed"), [("", "127.0.0.1,localhost"), (".corp", ".corp,127.0.0.1,localhost"), ("*", "*")]
)
def test_the_child_gets_the_variables_and_no_proxy_for_loopback(monkeypatch, capfd, listed, passed):
    monkeypatch.setenv("NO_PROXY", listed)
    monkeypatch.delenv("no_proxy", raising=False)
    run_child(python("import json, os; print(json.dumps(dict(os.environ)))"), {"GIVEN": "yes"})
    seen = json.loads(capfd.readouterr().out)
    assert (seen["GIVEN"], seen["NO_PROXY"], seen["no_proxy"]) == ("yes", passed, passed)


def test_the_server_adds_no_header_of_its_own():
    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"0")]})
        await send({"type": "http.response.body"})

    listener = socket.create_server(("127.0.0.1", 0))
    with serving(app, listener, lifespan="off"):
        response = httpx.get(f"http://127.0.0.1:{listener.getsockname()[1]}/", trust_env=False)
    assert dict(response.headers) == {"content-length": "0"}
