"""What each release recorded in `tests/fixtures/releases`, and how it is compared with what this tree does."""

import json
from pathlib import Path

import pytest

RELEASES = Path(__file__).parents[1] / "fixtures" / "releases"
VERSIONS = sorted(path.stem for path in RELEASES.glob("*[0-9].sql"))
each_release = pytest.mark.parametrize("release", VERSIONS)


def recorded(name):
    return json.loads((RELEASES / name).read_bytes())


def surface(release):
    return recorded(f"{release}.surface.json")


def assert_holds_all_of(exported, then):
    """A later release may add fields and raise the version, but loses and changes nothing else."""
    now = json.loads(exported)
    assert now.pop("version") >= then.pop("version")
    assert list(_differences(now, then, "")) == []


def _differences(now, then, pointer):
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            if name not in now:
                yield f"{pointer}/{name} is lost"
            else:
                yield from _differences(now[name], value, f"{pointer}/{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        for index, value in enumerate(then):
            yield from _differences(now[index], value, f"{pointer}/{index}")
    elif now != then:
        yield f"{pointer} was {then!r:.200}, and is {now!r:.200}"
