"""The record of what crossed the wire. Once an exchange has ended, nothing rewrites it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

from django.db import connection, models
from django.utils import timezone

from playground.base.endings import Ending
from playground.base.fields import ValueField
from playground.connections.failures import Failure, explain_ending, explain_reply, read_wait_s
from playground.costs.cost import Cost
from playground.mcp.values import Outcome
from playground.runs.progress import Block, Progress
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session
from playground.storage.cutting import AVERAGE_BYTES
from playground.storage.pieces import EMPTY, Holder
from playground.storage.values import Stored, StoringModel
from translators.conversation import Conversation
from translators.decoding import Decoder
from translators.findings import Finding
from translators.mcp_results import McpResult, read_server_result
from translators.reply import Reply
from translators.target import Target

# A board shows every lane's reply, so one of this size comes with its row and costs no query of its own.
USUAL_REPLY_BYTES = 16_000
# Every turn of an agent ends in a new piece, so smaller ones waste less.
RECORDED_PIECE_BYTES = 4_096


class Run(StoringModel):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    inputs: Stored[Draft] = Stored(Draft, Draft)
    stored_inputs = models.BinaryField(null=True)
    # Of its lanes, so that a list of runs need not read their inputs.
    model_names: ValueField[list[str]] = ValueField(list[str], default=list)
    # How many times each lane is tried: more than once in a repeat.
    trials = models.PositiveSmallIntegerField(default=1)
    # Of its inputs. With none, it sends their prompt.
    case_count = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="run_number_in_session")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    @property
    def holder(self) -> Holder:
        return holder_of(self.session)

    @property
    def is_tallied(self) -> bool:
        """Whether it is a repeat or a run of cases, whose first replies are counted and never answered."""
        return self.trials > 1 or self.case_count > 0

    @property
    def requests_in_lane(self) -> int:
        return self.trials * max(self.case_count, 1)


def holder_of(session: Session) -> Holder:
    return Holder(session.id, session.owner_id, RECORDED_PIECE_BYTES if session.is_recording else AVERAGE_BYTES)


class State(models.TextChoices):
    WAITING = "waiting"
    STREAMING = "streaming"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE_STATES = (State.WAITING, State.STREAMING)


@dataclass(frozen=True)
class Chunk:
    data: bytes
    # Since the request was sent. None in a capture, whose timings are unknown.
    at_ms: float | None


# A chunk's length and time.
Mark = tuple[int, float | None]


def split_body(body: bytes, marks: Iterable[Mark], offset: int = 0) -> Iterator[Chunk]:
    start = 0
    for length, at_ms in marks:
        if start >= offset:
            yield Chunk(body[start : start + length], at_ms)
        start += length


class Exchange(StoringModel):
    """One request and its response. A lane shows its newest exchange, after that one's ancestors."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="exchanges")
    lane_id = models.CharField(max_length=16)
    # Empty unless the run is one of cases. Trials are counted for each case.
    case_id = models.CharField(max_length=16, default="")
    trial = models.PositiveSmallIntegerField(default=0)
    # The exchange whose reply this one answers. A retry or a branch is a sibling.
    parent = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="+")

    lane: ValueField[Lane] = ValueField(Lane)
    connection_label = models.CharField(max_length=100, default="")
    # Captured elsewhere, by a paste, a HAR or a tap, so Toolwire did not write the request.
    is_pasted = models.BooleanField(default=False)
    target: ValueField[Target] = ValueField(Target)
    conversation: Stored[Conversation] = Stored(Conversation, Conversation)

    url = models.TextField(default="")
    # Credentials are replaced before these are recorded.
    request_headers: ValueField[dict[str, str]] = ValueField(dict[str, str], default=dict)
    request_body: Stored[bytes] = Stored(bytes, bytes)
    request_findings: Stored[list[Finding]] = Stored(list[Finding], list)

    state = models.CharField(max_length=12, choices=State, default=State.WAITING, db_index=True)
    started_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    status = models.PositiveSmallIntegerField(null=True)
    response_headers: ValueField[dict[str, str]] = ValueField(dict[str, str], default=dict)

    # While the exchange is active, these two are in its batches instead.
    response_body: Stored[bytes] = Stored(bytes, bytes)
    chunks: Stored[list[Mark]] = Stored(list[Mark], list)
    ending = models.CharField(max_length=12, choices=Ending, default="")
    ending_detail = models.TextField(default="")
    reply: Stored[Reply] = Stored(Reply, Reply, inline_up_to=USUAL_REPLY_BYTES)
    blocks: Stored[list[Block]] = Stored(list[Block], list, inline_up_to=USUAL_REPLY_BYTES)
    first_token_ms = models.FloatField(null=True)
    duration_ms = models.FloatField(null=True)
    # Says so when the reply came from a file, and is not what the file's own bytes decode to.
    mismatch = models.TextField(default="")
    # None if nothing was billed, and in exchanges from before costs were kept. Write all three with `set_cost`.
    cost: ValueField[Cost | None] = ValueField(Cost | None, null=True)
    cost_source = models.CharField(max_length=12, default="")
    cost_usd = models.FloatField(null=True)

    stored_conversation = models.BinaryField(null=True)
    stored_request_body = models.BinaryField(null=True)
    stored_request_findings = models.BinaryField(null=True)
    stored_response_body = models.BinaryField(null=True)
    stored_chunks = models.BinaryField(null=True)
    stored_reply = models.BinaryField(null=True)
    stored_blocks = models.BinaryField(null=True)

    class Meta:
        indexes = [
            # A page adds up thousands of exchanges from this alone, and never reads their wide rows.
            models.Index(fields=["run", "parent", "state", "cost_source", "cost_usd"], name="exchange_totals"),
            models.Index(fields=["run", "case_id", "lane_id", "parent"], name="exchange_cases"),
        ]

    def __str__(self) -> str:
        return f"Exchange {self.id}"

    def set_cost(self, cost: Cost | None) -> None:
        self.cost = cost
        self.cost_source, self.cost_usd = (cost.source, cost.dollars) if cost else ("", None)

    @property
    def holder(self) -> Holder:
        return self.run.holder

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def unpriced_id(self) -> int | None:
        """Its id, if a price is all that its cost lacks."""
        return self.id if self.cost and self.cost.lacks_price else None

    @property
    def may_be_shrunk(self) -> bool:
        """Whether its request was refused for what it holds, or was pasted with no answer."""
        is_refused = self.state == State.FAILED and self.ending == Ending.FINISHED and self.reply.error is not None
        is_about_request = is_refused and self.failure is not None and not self.failure.about_connection
        has_request = Exchange.request_body.reference(self) != EMPTY
        return has_request and (is_about_request or self.ending == Ending.NO_RESPONSE)

    @property
    def is_dated(self) -> bool:
        """Whether `started_at` is when it was sent, and not when it was pasted."""
        return not self.is_pasted or self.is_active or self.duration_ms is not None

    @property
    def progress(self) -> Progress:
        """What an ended exchange shows."""
        calls = {call.id: call for call in self.reply.tool_calls}
        return Progress({block.part: block for block in self.blocks}, calls, list(self.reply.findings))

    @property
    def wait_s(self) -> float | None:
        """How long the provider asked us to wait before trying again."""
        from_headers = read_wait_s(self.response_headers, self.started_at)
        return self.reply.error.retry_after_s if from_headers is None and self.reply.error else from_headers

    @property
    def failure(self) -> Failure | None:
        if self.ending == Ending.FINISHED:
            return explain_reply(self.reply, self.status or 200, self.wait_s)
        if self.ending in {"", Ending.NO_RESPONSE}:
            return None
        return explain_ending(Ending(self.ending), self.ending_detail)

    def new_decoder(self, *, keep_frames: bool = False) -> Decoder:
        conversation = self.conversation
        return Decoder(
            self.target,
            conversation.tools,
            self.status or 200,
            keep_frames=keep_frames,
            preview_leaks=True,
            # A stored exchange may date from before they were kept, so none means not known.
            server_tools=conversation.server_tools or None,
        )

    def read_body(self) -> bytes:
        return b"".join(chunk.data for chunk in self.read_chunks()) if self.is_active else self.response_body

    def read_chunks(self, offset: int = 0) -> Iterator[Chunk]:
        """What is stored so far. `offset` is where an earlier reading ended."""
        if not self.is_active:
            yield from split_body(self.response_body, self.chunks, offset)
            return
        for batch in self.batches.filter(offset__gte=offset).order_by("offset"):
            yield from split_body(bytes(batch.data), batch.marks)


class ChunkBatch(models.Model):
    """Consecutive chunks of a response that is still arriving. A row for each would cost too much."""

    exchange = models.ForeignKey(Exchange, on_delete=models.CASCADE, related_name="batches", db_index=False)
    # Where `data` starts in the body.
    offset = models.PositiveIntegerField()
    data = models.BinaryField()
    marks: ValueField[list[Mark]] = ValueField(list[Mark])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["exchange", "offset"], name="batch_offset_in_exchange")]

    def __str__(self) -> str:
        return f"Bytes from {self.offset} of exchange {self.exchange_id}"

    @classmethod
    def of(cls, exchange_id: int, offset: int, chunks: list[Chunk]) -> "ChunkBatch":
        marks = [(len(chunk.data), chunk.at_ms) for chunk in chunks]
        return cls(exchange_id=exchange_id, offset=offset, data=b"".join(chunk.data for chunk in chunks), marks=marks)

    @classmethod
    def insert(cls, batches: list["ChunkBatch"]) -> None:
        """One statement. `bulk_create` costs five times as much, and this runs at every tick."""
        if not batches:
            return
        prepare = cast(ValueField[Any], cls._meta.get_field("marks")).get_prep_value
        values = [(each.exchange_id, each.offset, bytes(each.data), prepare(each.marks)) for each in batches]
        rows = ", ".join(["(%s, %s, %s, %s)"] * len(values))
        with connection.cursor() as cursor:
            sql = f'INSERT INTO {cls._meta.db_table} (exchange_id, "offset", data, marks) VALUES {rows}'
            cursor.execute(sql, list(chain.from_iterable(values)))


class ToolRun(StoringModel):
    """One call to a tool on an MCP server: for a model's call, or tried by hand. Once ended, nothing rewrites it."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="tool_runs")
    # The exchange whose reply made the call, and the call's place among that reply's. None for a try by hand.
    exchange = models.ForeignKey(Exchange, null=True, on_delete=models.CASCADE, related_name="tool_runs")
    position = models.PositiveIntegerField(default=0)
    # The tool in the draft. Empty in a copy of the session.
    entry_id = models.CharField(max_length=16, default="")
    server_name: ValueField[str] = ValueField(str)
    tool_name: ValueField[str] = ValueField(str)
    started_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    # Empty while it runs.
    ending = models.CharField(max_length=12, choices=Ending, default="", db_index=True)
    duration_ms = models.FloatField(null=True)
    outcome: Stored[Outcome] = Stored(Outcome, Outcome)
    findings: ValueField[list[Finding]] = ValueField(list[Finding], default=list)

    stored_outcome = models.BinaryField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.tool_name} on {self.server_name}"

    @property
    def holder(self) -> Holder:
        return holder_of(self.session)

    @property
    def is_active(self) -> bool:
        return not self.ending

    @property
    def result(self) -> McpResult | None:
        """None unless the server answered with a result."""
        return None if self.outcome.result is None else read_server_result(self.outcome.result)
