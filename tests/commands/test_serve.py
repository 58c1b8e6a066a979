import os
import socket
import subprocess
import sys

import pytest

from tests.commands.running import toolwire
from tests.support.server import ROOT


def refusal(tmp_path, *arguments, **variables):
    environment = {"PATH": os.environ["PATH"], "TOOLWIRE_DATA_DIR": str(tmp_path)} | variables
    command = [sys.executable, ROOT / "manage.py", "serve", "--port", "0", *map(str, arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    return line


def test_a_busy_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1:{port}: Address already in use" in refusal(tmp_path, "--port", port)
    assert not (tmp_path / "toolwire.sqlite3").exists()


def test_a_data_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    line = refusal(tmp_path, TOOLWIRE_DATA_DIR=str(tmp_path / "file/data"))
    assert "file/data" in line
    assert "TOOLWIRE_DATA_DIR" in line


def test_a_damaged_database(tmp_path):
    (tmp_path / "toolwire.sqlite3").write_text("not a database" * 100)
    assert "not a database" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [("TOOLWIRE_DATADIR", "x", "TOOLWIRE_DATA_DIR"), ("TOOLWIRE_STALL_TIMEOUT", "soon", "a number")],
)
def test_a_mistyped_setting(tmp_path, name, value, advice):
    line = refusal(tmp_path, **{name: value})
    assert name in line
    assert advice in line


def test_an_unknown_command_points_to_the_help():
    assert toolwire("serv").err == "toolwire: there is no command 'serv'. See `toolwire --help`.\n"
