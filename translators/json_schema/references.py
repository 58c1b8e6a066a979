"""Resolves `$ref` within one schema, and sizes the result without building it. Nothing is ever fetched."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from translators.json_schema.keywords import DEFINITIONS, all_schemas, compact, excerpt, is_schema, subschemas
from translators.limits import MAX_INLINED_SCHEMA_BYTES, MAX_NESTING, MEGABYTE, nests_too_deep
from translators.pointers import join_pointer, resolve_pointer, split_pointer
from translators.values import JsonObject

TOO_DEEP = f"The schema nests deeper than the limit of {MAX_NESTING} levels."
TOO_LARGE = f"With its references inlined, the schema is past the limit of {MAX_INLINED_SCHEMA_BYTES // MEGABYTE} MB."


@dataclass
class _Target:
    size: int
    # One entry for each reference that it holds.
    refers_to: list[str] = field(default_factory=list)
    # Those that no value can avoid, since only required properties lead to them.
    always_refers_to: list[str] = field(default_factory=list)


class References:
    def __init__(self, root: JsonObject) -> None:
        self.root = root
        self._resolved: dict[str, str | None] = {}

    def resolve(self, reference: Any) -> str | None:
        """The pointer of the schema that `reference` names, or None if it names none in this document."""
        if not isinstance(reference, str):
            return None
        if reference not in self._resolved:
            self._resolved[reference] = self._look_up(reference)
        return self._resolved[reference]

    def schema_at(self, pointer: str) -> Any:
        return resolve_pointer(self.root, pointer)

    def size_of(self, pointer: str) -> int:
        target = self._targets.get(pointer)
        return target.size if target else len(compact(self.schema_at(pointer)))

    @cached_property
    def recursive(self) -> set[str]:
        """The targets that lead into a cycle, and so can never be inlined in full."""
        return self._targets.keys() - set(self._inlinable)

    @cached_property
    def endless(self) -> set[str]:
        """The targets that no finite value satisfies."""
        edges = {pointer: target.always_refers_to for pointer, target in self._targets.items()}
        return edges.keys() - set(_leaves_first(edges))

    @cached_property
    def limit_passed(self) -> str | None:
        """Name the limit that the schema is past, if any. Ask this before anything that walks the schema."""
        if nests_too_deep(self.root):
            return TOO_DEEP
        if len(compact(self.root).encode(errors="replace")) > MAX_INLINED_SCHEMA_BYTES:
            return TOO_LARGE
        sizes: dict[str, int] = {}
        hops: dict[str, int] = {}
        for pointer in (*self._inlinable, *sorted(self.recursive)):
            target = self._targets[pointer]
            sizes[pointer] = target.size + sum(sizes.get(other, 0) for other in target.refers_to if other in hops)
            if pointer not in self.recursive:
                hops[pointer] = 1 + max((hops[other] for other in target.refers_to), default=0)
            if sizes[pointer] > MAX_INLINED_SCHEMA_BYTES:
                return TOO_LARGE
            if hops.get(pointer, 0) > MAX_NESTING:
                return TOO_DEEP
        return None

    def unrolls_past_limit(self) -> bool:
        """Whether it is too large with each recursion inlined until it repeats. Dense cycles grow as a factorial."""
        size = 0
        pending = [("", frozenset([""]))]
        while pending and size <= MAX_INLINED_SCHEMA_BYTES:
            pointer, path = pending.pop()
            target = self._targets[pointer]
            size += target.size
            if len(path) <= MAX_NESTING:
                pending += ((other, path | {other}) for other in target.refers_to if other not in path)
        return size > MAX_INLINED_SCHEMA_BYTES

    def _look_up(self, reference: str) -> str | None:
        address, _, fragment = reference.partition("#")
        fragment = unquote(fragment)
        if fragment and not fragment.startswith("/"):
            return self._named.get("#" + fragment) if not address or address in self._named else None
        base = self._named.get(address) if address else ""
        if base is None:
            return None
        pointer = join_pointer(base, *split_pointer(fragment))
        try:
            return pointer if is_schema(self.schema_at(pointer)) else None
        except (LookupError, ValueError):
            return None

    @cached_property
    def _named(self) -> dict[str, str]:
        named: dict[str, str] = {}
        for schema, pointer in all_schemas(self.root):
            for keyword, prefix in (("$id", ""), ("$anchor", "#")):
                if isinstance(schema.get(keyword), str):
                    named.setdefault(prefix + schema[keyword].removesuffix("#"), pointer)
        return named

    @cached_property
    def _inlinable(self) -> list[str]:
        return list(_leaves_first({pointer: target.refers_to for pointer, target in self._targets.items()}))

    @cached_property
    def _targets(self) -> dict[str, _Target]:
        """The root, and each schema that its references reach."""
        targets: dict[str, _Target] = {}
        pending = [""]
        while pending:
            pointer = pending.pop()
            if pointer not in targets:
                targets[pointer] = self._survey(self.schema_at(pointer))
                pending += targets[pointer].refers_to
        return targets

    def _survey(self, schema: Any) -> _Target:
        if not isinstance(schema, dict):
            return _Target(len(compact(schema)))
        target = _Target(len(compact({key: value for key, value in schema.items() if key not in DEFINITIONS})))
        pending = [(schema, True)]
        while pending:
            schema, unavoidable = pending.pop()
            if (other := self.resolve(schema.get("$ref"))) is not None:
                target.refers_to.append(other)
                if unavoidable:
                    target.always_refers_to.append(other)
            needed = {join_pointer("/properties", name) for name in required_names(schema)}
            can_be_avoided = schema.get("type", "object") != "object"
            for keyword, value, place in subschemas(schema, ""):
                if keyword not in DEFINITIONS and isinstance(value, dict):
                    is_needed = keyword == "allOf" or (place in needed and not can_be_avoided)
                    pending.append((value, unavoidable and is_needed))
        return target


def required_names(schema: JsonObject) -> list[str]:
    names = schema.get("required")
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def why_unresolved(reference: str) -> str:
    if reference.startswith("#"):
        return f"`$ref` points at {excerpt(reference)}, but no schema is there"
    return f"`$ref` points outside the schema, at {excerpt(reference)}, and references are never fetched"


def _leaves_first(edges: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """Yield each vertex after those it refers to. One that leads into a cycle is never yielded."""
    waiting = {vertex: set(others) for vertex, others in edges.items()}
    referrers = defaultdict(list)
    for vertex, others in waiting.items():
        for other in others:
            referrers[other].append(vertex)
    ready = [vertex for vertex, others in waiting.items() if not others]
    while ready:
        done = ready.pop()
        yield done
        for vertex in referrers[done]:
            waiting[vertex].remove(done)
            if not waiting[vertex]:
                ready.append(vertex)
