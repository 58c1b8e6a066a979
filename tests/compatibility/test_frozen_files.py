"""Released migrations have run on users' databases, and release fixtures stand for users' data. Neither may change."""

from tests.compatibility.digests import digest_of, migration_digests
from tests.compatibility.releases import RELEASES, each_release, recorded, surface


@each_release
def test_released_migrations_are_unchanged(release):
    then, now = surface(release)["migrations"], migration_digests()
    assert {name: now.get(name) for name in then} == then


@each_release
def test_release_fixtures_are_unchanged(release):
    then = recorded(f"{release}.digests.json")
    assert {name: digest_of(RELEASES / name) for name in then} == then
