"""Finds the values in text that is more than data: a script, a command, a log or printed objects. Nothing is run."""

from translators.reading.pastes.forms import learn_credentials, read_paste, values_in_string
from translators.reading.pastes.values import BrokenError, Call, Found, Gap, Paste, Record, kind_of, settle

__all__ = [
    "BrokenError",
    "Call",
    "Found",
    "Gap",
    "Paste",
    "Record",
    "kind_of",
    "learn_credentials",
    "read_paste",
    "settle",
    "values_in_string",
]
