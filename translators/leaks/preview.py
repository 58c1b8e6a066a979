"""What is known of a leaked call before its markup ends. It is for showing: the markup may yet hold no call."""

import json
import re
from typing import Any

from translators.leaks.cursor import Cursor, NoCallError, Reading

_ENVELOPE_HEAD = re.compile(r'"(?:tool_)?name"\s*:\s*"([\w.:/-]+)"\s*,\s*"(?:arguments|parameters)"\s*:\s*(?=\{)')
_LONGEST_HEAD = 400


class Preview:
    def __init__(self) -> None:
        self.name = ""
        self.family = ""
        self.is_announced = False
        self._unsent: list[str] = []

    def begin(self, name: str, family: str = "") -> None:
        self.name, self.family = name, family

    def write(self, arguments_text: str) -> None:
        self._unsent.append(arguments_text)

    def take(self) -> str:
        """Return what was written since the last time."""
        text, self._unsent = "".join(self._unsent), []
        return text


class EnvelopeWatch:
    """Previews the first call of `{"name": …, "arguments": {…}}` while its text goes by."""

    def __init__(self, preview: Preview) -> None:
        self._preview = preview
        self._head = ""
        self._arguments = Cursor()
        self._reading: Reading[str] | None = None

    def write(self, text: str) -> None:
        if not self._preview.name and len(self._head) < _LONGEST_HEAD:
            self._head += text
            if match := _ENVELOPE_HEAD.search(self._head, 0, _LONGEST_HEAD):
                self._preview.begin(match[1])
                self._reading, text = self._arguments.bracketed(watch=self._preview.write), self._head[match.end() :]
        if self._reading:
            self._arguments.extend(text)
            try:
                next(self._reading)
            except (StopIteration, NoCallError):
                self._reading = None


class Members:
    """Writes values that come one tag at a time as a JSON object. A repeated key stays repeated, to be reported."""

    def __init__(self, preview: Preview) -> None:
        self._preview = preview
        self._members: list[str] = []
        self._key = ""
        self._shown: list[str] = []
        self._is_padded = False
        self._waiting = ""

    def __bool__(self) -> bool:
        return bool(self._members)

    @property
    def text(self) -> str:
        return "{" + ", ".join(self._members) + "}"

    def open(self, key: str, *, is_padded: bool = False) -> None:
        self._key, self._shown, self._is_padded, self._waiting = _dump(key), [], is_padded, ""
        self._preview.write(f"{', ' if self._members else '{'}{self._key}: ")

    def write_string(self, piece: str) -> None:
        """Show more of a string. A line break at either end waits, as it may be only padding."""
        text = self._waiting + piece
        ready = text.removesuffix("\n").removesuffix("\r")
        self._waiting = text[len(ready) :]
        if ready and not self._shown:
            self._show('"')
            ready = without_first_break(ready) if self._is_padded else ready
        if ready:
            self._show(_dump(ready)[1:-1])

    def close(self, value: Any) -> None:
        whole, shown = _dump(value), "".join(self._shown)
        self._members.append(f"{self._key}: {whole}")
        self._preview.write(whole[len(shown) :] if whole.startswith(shown) else '"')

    def _show(self, text: str) -> None:
        self._shown.append(text)
        self._preview.write(text)


def without_first_break(text: str) -> str:
    return text[2:] if text.startswith("\r\n") else text.removeprefix("\n")


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
