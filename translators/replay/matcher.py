"""Gives each request the next reply that was recorded for an equal one. A match is one look-up in a hash table."""

import shlex
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from translators.captures.capture import Capture
from translators.captures.redacting import redact_capture
from translators.redaction import REMOVED
from translators.replay.content import Content, Part, content_of, read_ignored, route_of, value_of
from translators.replay.differences import find_differences

Reply = TypeVar("Reply")
_LISTED_ROUTES = 5


@dataclass(frozen=True)
class Miss:
    """The message quotes the request only with its credentials removed."""

    message: str
    # The first place that differs from the nearest recording. None where no place is to blame.
    pointer: str | None = None


@dataclass
class _Recorded(Generic[Reply]):
    """A request, with the replies to it that are left."""

    content: Content
    name: str
    count: int = 0
    left: deque[tuple[str, Reply]] = field(default_factory=deque)


class Matcher(Generic[Reply]):
    """`ignore` holds JSON pointers into a request's body, in which `*` stands for any index or key."""

    def __init__(self, ignore: Sequence[str] = ()) -> None:
        self._ignored = read_ignored(ignore)
        self._recorded: dict[Content, _Recorded[Reply]] = {}
        self._by_route: dict[str, list[_Recorded[Reply]]] = {}
        # Those that had a credential removed, by route and number of parts.
        self._with_removals: dict[tuple[str, int], list[_Recorded[Reply]]] = {}
        # An agent sends its whole history on every turn, and each message is kept once.
        self._parts: dict[Part, Part] = {}
        self._texts: dict[str, str] = {}
        self._parts_with_removals: set[Part] = set()

    def add(self, url: str, body: bytes, reply: Reply, name: str) -> None:
        """In the order of recording. `name` tells the user which one is meant."""
        content = content_of(url, body, self._ignored)
        if (recorded := self._recorded.get(content)) is None:
            content = Content(content.route, tuple(map(self._shared, content.parts)))
            recorded = self._recorded[content] = _Recorded(content, name)
            self._by_route.setdefault(content.route, []).append(recorded)
            if not self._parts_with_removals.isdisjoint(content.parts):
                self._with_removals.setdefault((content.route, len(content.parts)), []).append(recorded)
        recorded.count += 1
        recorded.left.append((name, reply))

    def take(self, url: str, body: bytes, headers: Mapping[str, str] | None = None) -> Reply | Miss:
        """Each reply is given once. `headers` are not matched: they tell which key the body may repeat."""
        spent = None
        for content, recorded in self._equals(url, body, dict(headers or {})):  # noqa: B007
            if recorded and recorded.left:
                return recorded.left.popleft()[1]
            spent = spent or recorded
        return _ran_out(spent) if spent else self._explain(content)

    def has_route(self, url: str) -> bool:
        return route_of(url)[0] in self._by_route

    @property
    def unused(self) -> list[str]:
        return [name for recorded in self._recorded.values() for name, _ in recorded.left]

    def _shared(self, part: Part) -> Part:
        if (shared := self._parts.get(part)) is None:
            shared = part[0], self._texts.setdefault(part[1], part[1])
            self._parts[shared] = shared
            if REMOVED in part[1]:
                self._parts_with_removals.add(shared)
        return shared

    def _equals(
        self, url: str, body: bytes, headers: dict[str, str]
    ) -> Iterator[tuple[Content, _Recorded[Reply] | None]]:
        """The request as it came, then as it would have been recorded, each with the recordings that equal it."""
        content = content_of(url, body, self._ignored)
        yield content, self._recorded.get(content)
        redacted = redact_capture(Capture(url=url, request_headers=headers, request_body=body))
        content = content_of(redacted.url, redacted.request_body or b"", self._ignored)
        yield content, self._recorded.get(content)
        for recorded in self._with_removals.get((content.route, len(content.parts)), ()):
            if all(map(self._is_alike, content.parts, recorded.content.parts)):
                yield content, recorded

    def _is_alike(self, sent: Part, recorded: Part) -> bool:
        if sent == recorded or sent[0] != recorded[0] or recorded not in self._parts_with_removals:
            return sent == recorded
        return not any(find_differences(value_of(sent), value_of(recorded)))

    def _explain(self, content: Content) -> Miss:
        if not (candidates := self._by_route.get(content.route)):
            routes = ", ".join(list(self._by_route)[:_LISTED_ROUTES])
            return Miss(f"No request to {content.route} was recorded. The recorded ones went to {routes}.")
        parts = {self._parts.get(part, part) for part in content.parts}
        pointers = {pointer for pointer, _ in parts}

        def distance(recorded: _Recorded[Reply]) -> tuple[int, int, bool]:
            theirs = recorded.content.parts
            unlike = len(pointers.union(dict(theirs))) - len(parts.intersection(theirs))
            return unlike, abs(len(parts) - len(theirs)), not recorded.left

        nearest = min(candidates, key=distance)
        differences = find_differences(content.document(), nearest.content.document())
        first, others = next(differences), sum(1 for _ in differences)
        opening = f"No recording matches this request. The nearest is {nearest.name}"
        if not first.pointer:
            return Miss(f"{opening}, whose body differs: {first}.", "")
        more = f" It differs in {others:,} more {'place' if others == 1 else 'places'}." if others else ""
        advice = f"If that may vary, add --ignore {shlex.quote(first.pointer)}"
        return Miss(f"{opening}, which first differs at {first.pointer}: {first}.{more} {advice}", first.pointer)


def _ran_out(recorded: _Recorded[Reply]) -> Miss:
    times = "once" if recorded.count == 1 else f"{recorded.count:,} times"
    return Miss(
        f"This request equals {recorded.name}, but no reply is left for it: it was recorded {times}, "
        "and has now been sent more often. Record it again."
    )
