"""A run of a tool as pages show it, and the offer to run one."""

from dataclasses import dataclass
from functools import cached_property

from playground.base.endings import Ending
from playground.engine.tool_running import doubt_about
from playground.mcp.models import Source
from playground.mcp.values import Message
from playground.pages.support.showing import Shown, show_bytes
from playground.runs.models import Exchange, ToolRun
from translators.json_text import load_json
from translators.parts import ToolCall
from translators.untyped import as_object
from translators.values import JsonObject

MAX_SHOWN_MESSAGES = 50
MAX_PRETTY_CHARACTERS = 20_000


@dataclass(frozen=True)
class RunRecord:
    row: ToolRun

    @cached_property
    def verdict(self) -> tuple[str, str]:
        """A label and its tone."""
        if self.row.is_active:
            return "running", "live"
        if self.row.ending != Ending.FINISHED:
            return Ending(self.row.ending).label.lower(), "plain"
        if any(finding.severity == "error" for finding in self.row.findings):
            return "failed" if self.has_failed else "faulty result", "error"
        return "ran", "ok"

    @property
    def address(self) -> str:
        """Relative to the session, so that the markup serves every viewer."""
        return f"exchanges/{self.row.exchange_id}/tool-runs/"

    @property
    def has_failed(self) -> bool:
        return any(finding.code == "server-failed" for finding in self.row.findings)

    @property
    def has_result(self) -> bool:
        return self.row.ending == Ending.FINISHED and not self.has_failed

    @property
    def arguments(self) -> JsonObject:
        sent = (as_object(load_json(each.text)) for each in self.row.outcome.messages if each.direction == "sent")
        call = next((each for each in sent if each.get("method") == "tools/call"), {})
        return as_object(as_object(call.get("params")).get("arguments"))

    @property
    def messages(self) -> list[tuple[Message, Shown]]:
        """The first, and the last, which is the answer. Between them a server may send much progress."""
        messages = self.row.outcome.messages
        shown = (*messages[: MAX_SHOWN_MESSAGES - 1], *messages[MAX_SHOWN_MESSAGES - 1 :][-1:])
        return [(each, _show(each.text)) for each in shown]

    @property
    def hidden_messages(self) -> int:
        return max(0, len(self.row.outcome.messages) - MAX_SHOWN_MESSAGES)


def _show(text: str) -> Shown:
    if len(text) <= MAX_PRETTY_CHARACTERS:
        return show_bytes(text.encode(), "pretty")
    note = f"The first {MAX_PRETTY_CHARACTERS:,} of {len(text):,} characters."
    return Shown("raw", show_bytes(text[:MAX_PRETTY_CHARACTERS].encode(), "raw").html, note)


@dataclass(frozen=True)
class RunOffer:
    source: Source
    position: int
    doubt: str
    is_possible: bool

    @classmethod
    def of(cls, exchange: Exchange, call: ToolCall, source: Source) -> "RunOffer":
        position = exchange.reply.tool_calls.index(call)
        return cls(source, position, doubt_about(exchange, call), is_possible=call.arguments is not None)
