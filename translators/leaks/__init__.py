"""Recovers tool calls that a model wrote into its text, in its own markup."""

from translators.leaks.results import LeakedCall, LeakedFragment, Scanned
from translators.leaks.scanner import LeakScanner

__all__ = ["LeakScanner", "LeakedCall", "LeakedFragment", "Scanned"]
