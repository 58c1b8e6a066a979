"""Interpreter settings that keep pauses out of the streams, whose chunks are time-stamped as they arrive."""

import gc
import sys
from importlib import import_module

from django.conf import settings


def tune_interpreter() -> None:
    # Pages render in threads, and meanwhile the event loop waits this long for the GIL after each socket read.
    sys.setswitchinterval(0.0002)
    # Code lives for good. With it in sight, a full collection would stop every lane for tens of milliseconds.
    import_module(settings.ROOT_URLCONF)
    gc.freeze()
    gc.set_threshold(5_000)
    gc.enable()
