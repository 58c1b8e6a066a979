"""Turns Gemini's path-wise partial arguments into fragments of JSON text."""

import json
import re
from typing import Any

from translators.limits import MAX_NESTING

Path = tuple[str | int, ...]

_STEP = re.compile(r"""\.([^.\[]+)|\[(\d{1,9})\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]""")


def parse_path(text: str) -> Path | None:
    """Read a path such as `$.a[0]['b c']`. Return None if it is not one, or does not lead into an object."""
    steps: list[str | int] = []
    text, at = text[1:] if text.startswith("$") else f".{text}", 0
    while at < len(text) and len(steps) < MAX_NESTING and (step := _STEP.match(text, at)):
        quoted = re.sub(r"\\(.)", r"\1", step[3] or step[4] or "")
        steps.append(int(step[2]) if step[2] else step[1] or quoted)
        at = step.end()
    return tuple(steps) if at == len(text) and steps and isinstance(steps[0], str) else None


class PathWriter:
    """While values come in document order, the fragments joined are the JSON. `value` is right in any order."""

    def __init__(self) -> None:
        self.is_in_order = True
        self._root: dict[str | int, Any] = {}
        self._path: Path = ()
        self._open_string: list[str] | None = None
        self._continuing: set[Path] = set()

    def write(self, path: Path, value: Any, *, continues: bool) -> str:
        is_continuation = path in self._continuing and isinstance(value, str)
        pieces = self._store(path, value, is_continuation=is_continuation)
        if continues and pieces is not None:
            self._continuing.add(path)
        else:
            self._continuing.discard(path)
        text = json.dumps(value, ensure_ascii=False)
        if is_continuation and path == self._path and self._open_string is not None:
            text = text[1:]
        else:
            self.is_in_order = self.is_in_order and not is_continuation
            text = self._move_to(path) + text
        self._open_string = pieces if continues else None
        return text if self._open_string is None else text[:-1]

    def finish(self) -> str:
        return self._close_down_to(0) if self._path else ""

    def whole_text(self) -> str:
        return json.dumps(_assemble(self._root), ensure_ascii=False)

    def _store(self, path: Path, value: Any, *, is_continuation: bool) -> list[str] | None:
        """Arrays are kept as maps by position, so a huge index costs nothing. A string is its list of pieces."""
        node, shared = self._root, self._shared_steps(path)
        for depth, step in enumerate(path):
            is_next = step == len(node) if isinstance(step, int) else step not in node
            is_alike = not node or type(next(iter(node))) is type(step)
            if (depth >= shared and not is_next) or not is_alike:
                self.is_in_order = False
            if depth < len(path) - 1:
                if not isinstance(node.get(step), dict):
                    self.is_in_order = self.is_in_order and step not in node
                    node[step] = {}
                node = node[step]
        last = path[-1]
        if is_continuation and isinstance(node.get(last), list):
            node[last].append(value)
        else:
            self.is_in_order = self.is_in_order and last not in node
            node[last] = [value] if isinstance(value, str) else value
        return node[last] if isinstance(value, str) else None

    def _shared_steps(self, path: Path) -> int:
        pairs = enumerate(zip(self._path, path, strict=False))
        return next((depth for depth, (old, new) in pairs if old != new), min(len(path), len(self._path)))

    def _move_to(self, path: Path) -> str:
        shared = min(self._shared_steps(path), len(path) - 1)
        text = self._close_down_to(shared + 1) + "," if self._path else "{"
        for depth, step in enumerate(path[shared:]):
            opening = "" if depth == 0 else "[" if isinstance(step, int) else "{"
            text += opening if isinstance(step, int) else f"{opening}{json.dumps(step, ensure_ascii=False)}:"
        self._path = path
        return text

    def _close_down_to(self, depth: int) -> str:
        quote = "" if self._open_string is None else '"'
        return quote + "".join("]" if isinstance(step, int) else "}" for step in reversed(self._path[depth:]))


def _assemble(node: Any) -> Any:
    if isinstance(node, list):
        return "".join(node)
    if not isinstance(node, dict):
        return node
    if node and all(isinstance(step, int) for step in node):
        return [_assemble(node[step]) for step in sorted(node)]
    return {str(step): _assemble(child) for step, child in node.items()}
