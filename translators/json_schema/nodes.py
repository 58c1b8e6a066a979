"""The working copy of a schema. Each node and keyword remembers where it was authored, wherever it moves."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from translators.json_schema.keywords import HOLDS_LIST, HOLDS_MAP, HOLDS_SCHEMA, listed_types
from translators.pointers import join_pointer


@dataclass(slots=True, eq=False)
class Node:
    origin: str
    # Subschemas are nodes. Other values are shared with the authored schema: replace them, never edit them.
    keywords: dict[str, Any] = field(default_factory=dict)
    # Where a keyword was authored. One that is missing here was supplied by a rewrite.
    origins: dict[str, str] = field(default_factory=dict)
    # Set for the schemas `true` and `false`.
    boolean: bool | None = None
    # The references that were inlined on the way here.
    via: tuple[str, ...] = ()
    # Rules to append to the description.
    notes: list[str] = field(default_factory=list)

    def __contains__(self, keyword: str) -> bool:
        return keyword in self.keywords

    def __getitem__(self, keyword: str) -> Any:
        return self.keywords[keyword]

    def __setitem__(self, keyword: str, value: Any) -> None:
        self.keywords[keyword] = value

    def get(self, keyword: str, default: Any = None) -> Any:
        return self.keywords.get(keyword, default)

    def pop(self, keyword: str) -> Any:
        return self.keywords.pop(keyword, None)

    def origin_of(self, keyword: str) -> str:
        return self.origins.get(keyword, self.origin)

    def rename(self, old: str, new: str, value: Any) -> None:
        """Put `new` in the place of `old`, so that the key order holds."""
        self.keywords = {new if key == old else key: held for key, held in self.keywords.items() if key != new}
        self.keywords[new] = value
        self.origins[new] = self.origin_of(old)

    def take(self, other: "Node", keyword: str) -> None:
        self.keywords[keyword] = other.pop(keyword)
        self.origins[keyword] = other.origin_of(keyword)

    def beside(self, keywords: dict[str, Any]) -> "Node":
        """A new node that stands for the same authored place."""
        return Node(self.origin, keywords, via=self.via)

    @property
    def types(self) -> list[str]:
        return listed_types(self.keywords.get("type"))

    @property
    def is_unconstrained(self) -> bool:
        return self.boolean is not False and not self.keywords

    def children(self) -> Iterator[tuple[str, "Node"]]:
        for keyword, value in self.keywords.items():
            if isinstance(value, Node):
                yield keyword, value
            elif keyword in HOLDS_MAP:
                yield from ((keyword, child) for child in value.values())
            elif keyword in HOLDS_LIST:
                yield from ((keyword, child) for child in value)

    def render(self, pointer: str = "", origins: dict[str, str] | None = None) -> Any:
        """Return plain JSON, filling `origins` with the authored pointer of each rendered place."""
        if origins is not None:
            origins[pointer] = self.origin
        if self.boolean is not None:
            return self.boolean
        schema = {keyword: self.render_keyword(keyword, pointer, origins) for keyword in self.keywords}
        if self.notes:
            rules = f"(Rules: {'; '.join(self.notes)})"
            schema["description"] = f"{schema['description']} {rules}" if schema.get("description") else rules
        return schema

    def render_keyword(self, keyword: str, pointer: str = "", origins: dict[str, str] | None = None) -> Any:
        value = self.keywords[keyword]
        if origins is not None:
            pointer = join_pointer(pointer, keyword)
            origins[pointer] = self.origin_of(keyword)
        if keyword in HOLDS_SCHEMA and isinstance(value, Node):
            return value.render(pointer, origins)
        if keyword in HOLDS_MAP:
            return {name: child.render(join_pointer(pointer, name), origins) for name, child in value.items()}
        if keyword in HOLDS_LIST:
            return [child.render(f"{pointer}/{index}", origins) for index, child in enumerate(value)]
        return value
