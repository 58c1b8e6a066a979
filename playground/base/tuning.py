"""Interpreter settings that keep pauses out of the streams, whose chunks are time-stamped as they arrive."""

import ctypes
import platform
import sys
from importlib import import_module

from django.conf import settings

from playground.base.collecting import start_collecting

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def tune_interpreter() -> None:
    # Pages render in threads, and meanwhile the event loop waits this long for the GIL after each socket read.
    sys.setswitchinterval(0.0002)
    # Code lives for good. With it in sight, a full collection would stop every lane for tens of milliseconds.
    import_module(settings.ROOT_URLCONF)
    start_collecting()
    _return_large_blocks()


def _return_large_blocks() -> None:
    """glibc would keep freed megabytes in a heap for each thread, and every request has a thread of its own."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 512 * 1024)
        libc.mallopt(_M_ARENA_MAX, 2)
