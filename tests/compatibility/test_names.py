"""A program written against a release's Python names keeps working."""

import pytest

from tests.compatibility.names import breaks, describe, finding_codes
from tests.compatibility.releases import each_release, surface


@each_release
def test_released_names_take_the_same_arguments_and_have_the_same_members(release):
    then = surface(release)
    assert list(breaks(then["names"], describe(then["public names"]))) == []


@each_release
def test_released_finding_codes_are_known(release):
    assert set(surface(release)["finding codes"]) <= set(finding_codes())


@pytest.mark.parametrize(
    ("now", "is_break"),
    [
        ("a b=1 * c=None", False),
        ("a b=1 d=2 * e=3 c=None", False),
        ("a=0 b=1 c=None", False),
        ("a b=1", True),
        ("x b=1 * c=None", True),
        ("a d=2 b=1 * c=None", True),
        ("a * b=1 c=None", True),
        ("a b * c=None", True),
        ("a b=2 * c=None", True),
        ("a b=1 * c=None d", True),
    ],
)
def test_a_signature_may_only_gain_what_is_optional(now, is_break):
    assert any(breaks({"f": ["a", "b=1", "*", "c=None"]}, {"f": now.split()})) == is_break
