"""A script written against a release's commands and variables keeps working."""

import json

import pytest

from tests.compatibility.commands import COMMANDS, USES, execute, flags_of, outcome_of
from tests.compatibility.releases import each_release, surface
from translators import PROVIDERS

# Each variable, a value for it, and the name in `playground.settings` whose value then shows it.
VARIABLES = {
    "DATABASE_URL": ("postgres://127.0.0.1/chosen", "DATABASES", "'NAME': 'chosen'"),
    "REDIS_URL": ("redis://127.0.0.1/7", "CHANNEL_LAYERS", "redis://127.0.0.1/7"),
    "TOOLWIRE_ALLOW_PRIVATE": ("localhost, 10.1.0.0/24", "ALLOWED_PRIVATE", "10.1.0.0/24"),
    "TOOLWIRE_DATA_DIR": ("chosen", "DATA_DIR", "chosen"),
    "TOOLWIRE_HOST": ("inner.invalid", "ALLOWED_HOSTS", "inner.invalid"),
    "TOOLWIRE_LOG": ("info", "LOGGING", "INFO"),
    "TOOLWIRE_PUBLIC_URL": ("https://outer.invalid", "PUBLIC_URL", "https://outer.invalid"),
    "TOOLWIRE_REQUESTS_PER_HOUR": ("17", "REQUESTS_PER_HOUR", "17"),
    "TOOLWIRE_SECRET_KEY": ("s" * 50, "SECRET_KEY", "s" * 50),
    "TOOLWIRE_SIMULATOR_PACE": ("2.5", "SIMULATOR_PACE", "2.5"),
    "TOOLWIRE_STALL_TIMEOUT": ("3.5", "PROVIDER_STALL_TIMEOUT_S", "3.5"),
    "TOOLWIRE_TOTAL_TIMEOUT": ("4.5", "PROVIDER_TOTAL_TIMEOUT_S", "4.5"),
    "TOOLWIRE_TRUSTED_PROXIES": ("10.2.0.0/24", "TRUSTED_PROXIES", "10.2.0.0/24"),
}
PRINT_SETTINGS = "import json, playground.settings as s; print(json.dumps({k: str(v) for k, v in vars(s).items()}))"


@each_release
@pytest.mark.parametrize("command", COMMANDS)
def test_released_flags_are_offered(release, command, tmp_path):
    assert set(surface(release)["flags"].get(command, ())) <= set(flags_of(command, tmp_path))


@each_release
@pytest.mark.parametrize("use", USES)
def test_a_released_use_has_the_same_exit_code_and_fields(release, use, tmp_path):
    assert set(surface(release)["uses"].get(use, ())) <= set(outcome_of(use, tmp_path))


def test_released_variables_take_effect(tmp_path):
    result = execute(["-c", PRINT_SETTINGS], tmp_path, **{name: value for name, (value, *_) in VARIABLES.items()})
    assert result.returncode == 0, result.stderr
    settings = json.loads(result.stdout)
    assert [name for name, (_, setting, shown) in VARIABLES.items() if shown not in settings[setting]] == []


@each_release
def test_keys_come_from_the_released_variables(release):
    then = surface(release)["key variables"]
    assert {each: [name for name in PROVIDERS[each].key_variables if name in then[each]] for each in then} == then
