from collections.abc import Mapping

from translators.leaks.results import Scanned
from translators.tool import Tool


class LeakScanner:
    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = tools

    def feed(self, text: str, frame: int = 0) -> list[Scanned]:
        return [text]

    def flush(self) -> list[Scanned]:
        return []
