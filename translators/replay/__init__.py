"""Finds the recording that answers a request, or says how the request differs from the nearest one."""

from translators.replay.content import dialect_at
from translators.replay.matcher import Matcher, Miss

__all__ = ["Matcher", "Miss", "dialect_at"]
