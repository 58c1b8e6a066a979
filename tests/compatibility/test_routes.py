"""A released address still has a route of its own. `test_databases.py` asks a server for each."""

from tests.compatibility.releases import each_release, surface
from tests.compatibility.routes import fill, list_patterns


def shape_of(pattern):
    return fill(pattern, lambda _: "*")


@each_release
def test_every_released_pattern_is_routed(release):
    shapes = set(map(shape_of, list_patterns()))
    assert [pattern for pattern in surface(release)["routes"] if shape_of(pattern) not in shapes] == []
