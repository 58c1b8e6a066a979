"""Settings are read once, so each case reads them afresh."""

import os
import re
import runpy
import socket
import subprocess
import sys

import pytest

from playground.base import environment
from playground.base.environment import SETTING_NAMES, SettingError
from playground.cli import main
from tests.support.server import ROOT


@pytest.fixture
def read_settings(monkeypatch):
    def read(**variables):
        for name, value in ({"DATABASE_URL": "", "REDIS_URL": ""} | variables).items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(ROOT / "playground/settings.py"))

    return read


def manage(*arguments, **variables):
    variables = (
        os.environ | {"DJANGO_SETTINGS_MODULE": "playground.settings", "DATABASE_URL": "", "REDIS_URL": ""} | variables
    )
    command = [sys.executable, ROOT / "manage.py", *arguments]
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120, check=False)


def test_the_code_and_the_page_name_the_same_settings():
    source = "".join(path.read_text() for path in (ROOT / "playground").rglob("*.py") if path.name != "environment.py")
    read = set(re.findall(r'read_\w+\("([A-Z_]+)"', source + (ROOT / "playground/base/environment.py").read_text()))
    documented = set(re.findall(r"(?m)^\| `([A-Z_]+)` \|", (ROOT / "docs/settings.md").read_text()))
    # Any program reads these, so they are no settings of ours.
    assert read == {*SETTING_NAMES, "SSL_CERT_FILE"}
    assert documented == read | {"ALL_PROXY", "NO_PROXY"}
    assert set(re.findall(r"TOOLWIRE_[A-Z_]+", source)) <= documented


@pytest.mark.parametrize(
    ("variables", "is_team"),
    [
        ({}, False),
        ({"TOOLWIRE_HOST": "::1"}, False),
        ({"TOOLWIRE_HOST": "127.0.0.2", "TOOLWIRE_PORT": "tcp://10.0.0.1:8765"}, False),
        ({"TOOLWIRE_HOST": "0.0.0.0"}, True),
        ({"TOOLWIRE_HOST": "::"}, True),
        ({"TOOLWIRE_HOST": "workstation"}, True),
        ({"TOOLWIRE_PUBLIC_URL": "http://127.0.0.1:8765"}, True),
    ],
)
def test_what_turns_team_mode_on(read_settings, variables, is_team):
    assert read_settings(**variables)["TEAM_MODE"] is is_team


def test_the_public_url_is_spelled_as_a_browser_would(read_settings):
    assert read_settings(TOOLWIRE_PUBLIC_URL=" HTTPS://Wire.Example:443/")["PUBLIC_URL"] == "https://wire.example"


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("TOOLWIRE_PUBLICURL", "https://wire.example", "Did you mean TOOLWIRE_PUBLIC_URL?"),
        ("TOOLWIRE_DATABASE_URL", "postgres://db/toolwire", "Did you mean DATABASE_URL?"),
        ("TOOLWIRE_PUBLIC_URL", "wire.example", "https://"),
        ("TOOLWIRE_PUBLIC_URL", "https://wire.example/toolwire", "no path"),
        ("TOOLWIRE_PUBLIC_URL", "https://me:hunter2@wire.example", "a scheme and a host"),
        ("TOOLWIRE_REQUESTS_PER_HOUR", "1.5", "whole number"),
        ("TOOLWIRE_ALLOW_PRIVATE", "10.0.0.0/33", "networks such as"),
        ("TOOLWIRE_ALLOW_PRIVATE", "http://gpu:11434", "host names"),
        ("TOOLWIRE_ALLOW_PRIVATE", "10.0.0", "host names"),
        ("TOOLWIRE_TRUSTED_PROXIES", "proxy", "list addresses"),
        ("TOOLWIRE_SECRET_KEY", "hunter2", "too short"),
        ("TOOLWIRE_LOG", "loud", "one of"),
        ("DATABASE_URL", "mysql://me:hunter2@db/toolwire", "postgres://"),
        ("DATABASE_URL", "postgres://me:hunter2@db", "names no database"),
        ("REDIS_URL", "redis://:hunter2@cache:port", "redis://"),
    ],
)
def test_a_mistake_is_named_without_repeating_a_secret(read_settings, name, value, advice):
    with pytest.raises(SettingError, match=f"^{name} .*{re.escape(advice)}") as raised:
        read_settings(**{name: value})
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "value", "extra"), [("DATABASE_URL", "postgres://db/a", "postgres"), ("REDIS_URL", "redis://a", "redis")]
)
def test_a_missing_driver_is_named(read_settings, monkeypatch, name, value, extra):
    monkeypatch.setattr(environment, "find_spec", lambda module: None)
    with pytest.raises(SettingError, match=rf"Install toolwire\[{extra}\]"):
        read_settings(**{name: value})


def test_workers_need_both_services(monkeypatch, capsys):
    monkeypatch.setenv("DATABASE_URL", "postgres://db/toolwire")
    monkeypatch.delenv("REDIS_URL", raising=False)
    assert main(["serve", "--workers", "2"]) == 2
    assert re.fullmatch(r"toolwire: --workers 2 needs both .* Set REDIS_URL\.\n", capsys.readouterr().err)


@pytest.mark.parametrize(("name", "scheme"), [("DATABASE_URL", "postgres"), ("REDIS_URL", "redis")])
def test_a_service_that_is_down_gives_one_line(name, scheme, tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"{scheme}://me:hunter2@127.0.0.1:{not_listening.getsockname()[1]}/0"
        done = manage("serve", "--port", "0", TOOLWIRE_DATA_DIR=str(tmp_path), **{name: url})
    assert re.fullmatch(rf"toolwire: Cannot .*{name}.*refused\.?\n", done.stderr)
    assert (done.returncode, "hunter2" in done.stderr) == (2, False)


def test_the_deployment_check_is_clean_with_an_https_address():
    done = manage("check", "--deploy", TOOLWIRE_PUBLIC_URL="https://wire.example")
    assert (done.stdout, done.stderr) == ("System check identified no issues (0 silenced).\n", "")
