"""What a block's template shows, worked out from a reply's progress."""

import json
from dataclasses import dataclass
from itertools import islice
from typing import Any

from playground.base.json_values import flatten
from playground.pages.conversations.results import ResultBox
from playground.pages.tool_runs.record import RunOffer, RunRecord
from playground.runs.models import Exchange
from playground.runs.progress import Block, Progress
from translators.decoding.partial_json import parse_prefix
from translators.findings import Finding
from translators.parts import ToolCall

# Past this, the value so far would not change in the rows that are shown, so it is not parsed again.
PREVIEW_CHARACTERS = 8_000
MAX_ROWS = 24
MAX_VALUE_CHARACTERS = 160

# The first code that a call has decides its label.
_VERDICTS = {
    "unknown-tool": ("unknown tool", "error"),
    "malformed-arguments": ("not JSON", "error"),
    "schema-violation": ("breaks schema", "error"),
}


@dataclass(frozen=True)
class ValueRow:
    pointer: str
    text: str
    is_wrong: bool


@dataclass(frozen=True)
class Card:
    # Unique in the page; the ids of the card's elements start with it.
    id: str
    exchange_id: int
    block: Block
    call: ToolCall | None = None
    findings: tuple[Finding, ...] = ()
    # False when the request's tools are unknown, as in a pasted response.
    is_checked: bool = True
    # True for a stored reply that is not what its bytes say.
    is_mismatched: bool = False
    # Set on a call that is waiting for its result.
    result: ResultBox | None = None
    # For a call to an MCP server's tool: its latest run, and the offer of one.
    tool_run: RunRecord | None = None
    offer: RunOffer | None = None

    @property
    def has_text(self) -> bool:
        return self.block.kind != "native"

    @property
    def verdict(self) -> tuple[str, str]:
        """A call's label and its tone."""
        if self.call is None:
            return "streaming", "live"
        codes = {finding.code for finding in self.findings}
        if verdict := next((verdict for code, verdict in _VERDICTS.items() if code in codes), None):
            return verdict
        if self.call.arguments is None:
            return "cut off", "error"
        if any(finding.severity == "error" and finding.code != "leaked-call" for finding in self.findings):
            return "faulty", "error"
        if self.is_mismatched:
            return "unverified", "warning"
        if self.call.is_free_form:
            return "free text", "plain"
        if "arguments-unchecked" in codes:
            return "unchecked", "plain"
        return ("valid", "ok") if self.is_checked else ("parsed", "plain")

    @property
    def rows(self) -> list[ValueRow]:
        """The value so far, one row for each leaf, and one more than is shown if there are more."""
        value = self.call.arguments if self.call else None
        if value is None:
            value = parse_prefix(self.block.text[:PREVIEW_CHARACTERS])
        wrong = {finding.pointer for finding in self.findings if finding.severity == "error"}
        leaves = islice(flatten(value), MAX_ROWS + 1) if value else ()
        return [ValueRow(pointer, clip_json(leaf), pointer in wrong) for pointer, leaf in leaves]


def cards_of(progress: Progress, exchange: Exchange, prefix: str = "x", *, has_tools: bool | None = None) -> list[Card]:
    """A second view of an exchange on the same page needs a prefix of its own.

    With `has_tools`, the request is not read.
    """
    is_checked = bool(exchange.conversation.tools) if has_tools is None else has_tools
    by_call: dict[str | None, list[Finding]] = {}
    for finding in progress.findings:
        by_call.setdefault(finding.call_id, []).append(finding)
    return [
        Card(
            id=f"{prefix}{exchange.id}-{part}",
            exchange_id=exchange.id,
            block=block,
            call=progress.calls.get(block.call_id),
            findings=tuple(by_call.get(block.call_id, ())),
            is_checked=is_checked,
        )
        for part, block in progress.blocks.items()
    ]


def clip_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= MAX_VALUE_CHARACTERS else f"{text[:MAX_VALUE_CHARACTERS]}…"
