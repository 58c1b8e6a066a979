"""In a process of its own, since it changes how the interpreter collects garbage."""

import subprocess
import sys

import pytest

from tests.support.server import ROOT

PROGRAM = """
import gc, weakref
from playground.base import collecting

class Cycle:
    def __init__(self):
        self.itself = self

collecting.start_collecting()
collecting.MAX_SET_ASIDE_S = {patience_s}
cycle = Cycle()
watched = weakref.ref(cycle)
gc.collect()
del cycle
gc.collect()
print(watched() is not None)
collecting.collect_set_aside(is_idle={is_idle})
print(watched() is not None)
"""


@pytest.mark.parametrize(
    ("is_idle", "patience_s", "stays"), [(False, 600, True), (True, 600, False), (False, -1, False)]
)
def test_a_cycle_that_was_set_aside_goes_when_the_server_is_idle_or_has_waited_too_long(is_idle, patience_s, stays):
    program = PROGRAM.format(is_idle=is_idle, patience_s=patience_s)
    printed = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["True", str(stays)]
