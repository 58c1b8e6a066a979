"""An MCP result as a person reads it: its text, its files and its faults. `_mcp_preview.html` draws it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from playground.base.json_values import looks_like_json
from playground.runs.files import MAX_SHOWN_FILES, ShownFile, is_picture
from playground.runs.lines import clip
from translators.findings import Finding
from translators.mcp_results import McpResult
from translators.parts import Media
from translators.request_codec.wire import as_text

MAX_PREVIEW_CHARACTERS = 4_000


@dataclass(frozen=True)
class McpPreview:
    text: str
    # How much more text is sent than is shown.
    more_characters: int
    files: tuple[ShownFile, ...]
    more_files: int
    is_error: bool
    # Whether it has `structuredContent` that the model is not sent, because it has text too.
    has_unsent_structure: bool
    findings: tuple[Finding, ...]

    @classmethod
    def of(
        cls, result: McpResult, address_of: Callable[[Media], str], findings: Iterable[Finding] = ()
    ) -> "McpPreview":
        """`address_of` says where a raster image loads from. `findings` are shown after the result's own."""
        text, shown = as_text(result.content), result.media[:MAX_SHOWN_FILES]
        return cls(
            text=clip(text, MAX_PREVIEW_CHARACTERS),
            more_characters=max(len(text) - MAX_PREVIEW_CHARACTERS, 0),
            files=tuple(ShownFile.of(media, address_of(media) if is_picture(media) else "") for media in shown),
            more_files=len(result.media) - len(shown),
            is_error=result.is_error,
            has_unsent_structure=result.structured is not None and not text.startswith(as_text(result.structured)),
            findings=(*result.findings, *findings),
        )

    @property
    def is_json(self) -> bool:
        return looks_like_json(self.text)
