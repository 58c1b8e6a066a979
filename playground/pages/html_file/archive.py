"""The answers that a file holds in place of a server, by address. Each distinct line is written once."""

import gzip
import json
from base64 import b64encode
from typing import Any


class Archive:
    def __init__(self) -> None:
        self._lines: dict[str, int] = {}
        self._texts: dict[tuple[int, ...], int] = {}
        self._answers: dict[str, list[int]] = {}

    def keep(self, text: str) -> int:
        """The number by which answers name this text."""
        lines = tuple(self._lines.setdefault(line, len(self._lines)) for line in text.split("\n"))
        return self._texts.setdefault(lines, len(self._texts))

    def answer(self, address: str, *texts: int) -> None:
        self._answers[address] = list(texts)

    def answer_with_data(self, address: str, value: Any) -> None:
        self.answer(address, self.keep(json.dumps(value, separators=(",", ":"))))

    def write(self) -> str:
        """JSON, gzipped, in Base64. `static/js/html-file-archive.js` reads it."""
        document = {"lines": list(self._lines), "texts": list(self._texts), "answers": self._answers}
        data = json.dumps(document, separators=(",", ":")).encode()
        return b64encode(gzip.compress(data, compresslevel=4, mtime=0)).decode()
