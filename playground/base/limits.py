"""Bounds of the playground. Those on schemas, imports and replies are in `translators.limits`."""

MAX_LANES = 8
MAX_TURNS = 50
MAX_REPEATS = 100
