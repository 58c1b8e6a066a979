"""Bounds of the playground. Those on schemas, imports and replies are in `translators.limits`."""

MAX_TITLE_LENGTH = 200
MAX_LANES = 8
MAX_TURNS = 50
MAX_REPEATS = 100
# Requests at once in one lane of a repeat.
MAX_CONCURRENCY = 8
DEFAULT_CONCURRENCY = 3
# Of one run: its cases, times its repeats, times its lanes.
MAX_RUN_REQUESTS = 50_000
# Of one search for the cause of a refusal.
MAX_PROBES = 200
# Of one recording. Past it, the oldest go.
MAX_RECORDED_EXCHANGES = 10_000
# Of all that an MCP server sends for one call or one listing.
MAX_MCP_BYTES = 10_000_000
# Of one call. Past it, only the answer is kept.
MAX_MCP_MESSAGES = 1_000
