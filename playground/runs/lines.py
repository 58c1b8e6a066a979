"""Messages as the lines of a transcript."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from playground.base.json_values import looks_like_json
from playground.runs.files import MAX_SHOWN_FILES, ShownFile
from translators.conversation import Message
from translators.parts import Media, Native, Part, Text, ToolCall, ToolResult
from translators.request_codec.wire import as_text
from translators.requests.signatures import is_signed

# The inspector has the whole of it.
MAX_LINE_CHARACTERS = 600


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    # The tool, for a call or a result.
    name: str = ""
    is_error: bool = False
    files: tuple[ShownFile, ...] = ()
    more_files: int = 0

    @property
    def is_file(self) -> bool:
        return bool(self.files) and self.label not in ("result", "error")

    @property
    def is_json(self) -> bool:
        return bool(self.name) and looks_like_json(self.text)


def text_of(part: Part) -> str:
    if isinstance(part, ToolCall):
        return part.arguments_text or ("" if part.arguments is None else as_text(part.arguments))
    if isinstance(part, ToolResult):
        return as_text(part.content)
    return "" if isinstance(part, Native | Media) else part.text


def names_of_calls(messages: Sequence[Message]) -> dict[str, str]:
    return {part.id: part.name for message in messages for part in message.parts if isinstance(part, ToolCall)}


def lines_of(messages: Iterable[Message], names: dict[str, str]) -> list[Line]:
    return [_line(message.role, part, names) for message in messages for part in message.parts]


def clip(text: str, length: int = MAX_LINE_CHARACTERS) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _line(role: str, part: Part, names: dict[str, str]) -> Line:
    if isinstance(part, ToolResult):
        name = names.get(part.call_id) or part.name or part.call_id
        label, files = "error" if part.is_error else "result", tuple(map(ShownFile.of, part.media[:MAX_SHOWN_FILES]))
        return Line(label, clip(text_of(part)), clip(name), part.is_error, files, len(part.media) - len(files))
    if isinstance(part, ToolCall):
        return Line("call", clip(text_of(part)), clip(part.name))
    if isinstance(part, Native):
        return Line(role, "", clip(part.kind))
    if isinstance(part, Media):
        return Line(role, "", clip(part.label), files=(ShownFile.of(part),))
    if isinstance(part, Text):
        return Line(role, clip(part.text))
    return Line("signed reasoning" if is_signed(part) else "reasoning", clip(part.text))
