"""Bounds on untrusted input. Past one, refuse quickly and name it."""

MEGABYTE = 1_000_000

MAX_TOOLS = 1_000
MAX_NESTING = 64
MAX_INLINED_SCHEMA_BYTES = 2 * MEGABYTE
MAX_IMPORT_BYTES = 50 * MEGABYTE
# Parsed, a tiny value takes a hundred times its text, so bytes alone do not bound memory.
MAX_IMPORT_VALUES = 2_000_000
MAX_REPLY_BYTES = 50 * MEGABYTE
# Read as a stream, so only one entry is in memory at a time.
MAX_HAR_BYTES = 500 * MEGABYTE
MAX_HAR_ENTRY_BYTES = 100 * MEGABYTE


def nests_too_deep(value: object, limit: int = MAX_NESTING) -> bool:
    """Whether arrays and objects nest past `limit`. Safe on any depth, and on a value that holds itself."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limit):
        if not level:
            return False
        members = (item for held in level for item in (held.values() if isinstance(held, dict) else held))
        level = list({id(item): item for item in members if isinstance(item, dict | list)}.values())
    return bool(level)
