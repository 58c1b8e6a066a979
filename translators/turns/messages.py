"""Which messages of a request are new, and what became of the earlier ones."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from translators.parts import ToolResult
from translators.turns.history import History
from translators.turns.turn import Pair
from translators.turns.wording import were


def compare_messages(pair: Pair, *, has_faulty_calls: bool) -> tuple[list[int], list[str]]:
    """The positions of the new messages, and sentences about the others."""
    entries, start = pair.after.entries, pair.start
    if pair.is_repeat:
        return [], ["The same messages were sent again."]
    is_echoed = pair.resembles_reply or has_faulty_calls
    newer = [] if start is None else entries[start + len(pair.step) * is_echoed :]
    added = {entry.place[0] for entry in newer}
    changes: list[str] = []
    if (start is None or start != pair.end) and not pair.is_stored:
        count = len(pair.after.messages) if start is None else entries[start].place[0]
        inserted, changes = _compare_older(pair.before, pair.after, count)
        added.update(inserted)
    if pair.reply.parts and not pair.is_stored and not (pair.step and is_echoed):
        changes.append(f"The last reply was {'rewritten' if pair.step else 'left out'}.")
    return sorted(added), changes


def _compare_older(before: History, after: History, count: int) -> tuple[list[int], list[str]]:
    """Compare the earlier history with the first `count` messages of the later one."""
    (old_keys, old), (new_keys, new) = _describe(before), _describe(after)
    matches = _align(old_keys, new_keys[:count])
    changed = [at for old_at, at in matches if old[old_at] != new[at]]
    inserted: list[int] = []
    dropped = 0
    for (old_from, new_from), (old_to, new_to) in pairwise([(-1, -1), *matches, (len(old), count)]):
        gone, come = range(old_from + 1, old_to), range(new_from + 1, new_to)
        if [before.messages[at].role for at in gone] == [after.messages[at].role for at in come]:
            changed += [at for old_at, at in zip(gone, come, strict=True) if old[old_at] != new[at]]
        else:
            dropped += len(gone)
            inserted += come
    changes = [f"{dropped:,} earlier {'message was' if dropped == 1 else 'messages were'} dropped."] if dropped else []
    if changed:
        changes.append(were("Message", [str(at + 1) for at in sorted(changed)], "changed"))
    return inserted, changes


def _describe(history: History) -> tuple[list[Hashable], list[list[str]]]:
    """For each message, what it is known by even when its results are blanked, and what it says."""
    calls = {result: history.pairing.calls[call] for call, result in history.pairing.answers.items()}
    keys: list[list[str]] = [[] for _ in history.messages]
    contents: list[list[str]] = [[] for _ in history.messages]
    for entry in history.entries:
        if entry.content:
            call = calls.get(entry.place) if isinstance(entry.part, ToolResult) else None
            keys[entry.place[0]].append((call and call.provider_id) or entry.shape + entry.call_id)
            contents[entry.place[0]].append(entry.content)
    return [tuple(key) for key in keys], contents


def _align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Positions that match, in order. After the common start it works back from the end, as apps drop the oldest."""
    shared = 0
    while shared < min(len(old), len(new)) and old[shared] == new[shared]:
        shared += 1
    places: dict[Hashable, list[int]] = defaultdict(list)
    for at in range(shared, len(old)):
        places[old[at]].append(at)
    matches, limit = [], len(old)
    for at in reversed(range(shared, len(new))):
        if found := bisect_left(places[new[at]], limit):
            limit = places[new[at]][found - 1]
            matches.append((limit, at))
    return [(at, at) for at in range(shared)] + matches[::-1]
