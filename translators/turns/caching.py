"""Blames a change to the opening of the prompt, after which a provider's cache of it is no use."""

from collections.abc import Iterator
from typing import Any

from translators.findings import Finding
from translators.findings import app_codes as codes
from translators.pointers import is_within, join_pointer, split_pointer
from translators.profiles import issuer_of
from translators.request_codec.tool_shapes import entries_of, functions_of
from translators.turns.settings import compare_tools, describe_system_change, system_difference
from translators.turns.turn import Pair
from translators.untyped import as_object

# Marks and system text stand no deeper than on a block in a result in a message.
_DEPTH = 7
# Fewer tokens may be a host's own preamble: Cohere reported 512 cached for a request of some 20 words.
_LEAST_CACHED = 1024


def check_cache(pair: Pair) -> Iterator[Finding]:
    """Only the first change counts, and tools come before the system prompt."""
    if issuer_of(pair.earlier.target) != issuer_of(pair.later.target):
        return
    if changes := compare_tools(pair, only_in_prompt=True):
        yield _lost(pair, changes[0].sentence, _tool_pointer(pair, changes[0].name), has_mark=bool(_marks(pair)))
    elif (offset := system_difference(pair)) is not None:
        pointer, marks = _system_pointer(pair, offset), _marks(pair)
        # Text that varies is often put after the last mark on purpose.
        if not marks or any(_covers(pair, mark, pointer) for mark in marks):
            yield _lost(pair, describe_system_change(pair, offset), pointer, has_mark=bool(marks))


def _lost(pair: Pair, change: str, pointer: str, *, has_mark: bool) -> Finding:
    if (cached := pair.reply.usage.cached_tokens or 0) >= _LEAST_CACHED:
        effect = f"The prompt cache misses from that point on; the last turn read {cached:,} tokens from it."
    elif has_mark:
        effect = "The request asks for caching, but the cache misses from that point on."
    else:
        message = f"{change} If the provider caches this prompt, the cache misses from that point on."
        return codes.CACHE_LOST.found(message, pointer=pointer, severity="info")
    return codes.CACHE_LOST.found(f"{change} {effect}", pointer=pointer)


def _located(value: Any, pointer: str = "", depth: int = _DEPTH) -> Iterator[tuple[Any, str]]:
    yield value, pointer
    if depth and isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _located(item, join_pointer(pointer, step), depth - 1)


def _marks(pair: Pair) -> list[str]:
    """The pointers of the objects that bear a cache mark."""
    if pair.dialect.cache_mark is None:
        return []
    field, kind = pair.dialect.cache_mark
    return [at for value, at in _located(pair.body) if as_object(as_object(value).get(field)).get("type") == kind]


def _covers(pair: Pair, mark: str, pointer: str) -> bool:
    """A mark covers all before it. One on the request itself covers everything."""
    marked, changed = split_pointer(mark), split_pointer(pointer)
    if not marked or marked[0] != next(iter(changed), ""):
        return not marked or marked[0] == pair.dialect.parser.HISTORY_FIELD
    positions = [[int(step) for step in steps if step.isdecimal()] for steps in (marked, changed)]
    return is_within(pointer, mark) or positions[0] >= positions[1]


def _tool_pointer(pair: Pair, name: str) -> str:
    """That of the tool, or of the list if the tool is gone."""
    entries = list(entries_of(pair.body))
    named = (each.pointer for each in (*functions_of(pair.body), *entries) if each.name == name)
    return next(named, entries[0].pointer.rpartition("/")[0] if entries else "")


def _system_pointer(pair: Pair, offset: int) -> str:
    """That of the block that holds the character at `offset`, or of the last one."""
    text = ""
    for text in filter(None, pair.reader.system if pair.reader else ()):
        # The blocks are joined by a blank line.
        offset -= len(text) + 2
        if offset < -1:
            break
    history = f"/{pair.dialect.parser.HISTORY_FIELD}"
    found = [at for value, at in _located(pair.body) if text and value == text]
    return min(found, key=lambda at: is_within(at, history), default="")
