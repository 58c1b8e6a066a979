"""Recovers tool calls that a model wrote into its text, in its own markup."""

from translators.leaks.results import LeakedCall, LeakedFragment, LeakFailed, LeakGrew, Scanned
from translators.leaks.scanner import THOUGHT_CLOSERS, THOUGHT_OPENERS, LeakScanner

__all__ = [
    "THOUGHT_CLOSERS",
    "THOUGHT_OPENERS",
    "LeakFailed",
    "LeakGrew",
    "LeakScanner",
    "LeakedCall",
    "LeakedFragment",
    "Scanned",
]
