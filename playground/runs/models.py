"""The record of what crossed the wire. Once an exchange has ended, nothing rewrites it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

from django.db import connection, models
from django.utils import timezone

from playground.base.endings import Ending
from playground.base.fields import ValueField
from playground.connections.failures import Failure, explain_ending, explain_reply, read_wait_s
from playground.runs.progress import Block, Progress
from playground.sessions.draft import Draft, Lane
from playground.sessions.models import Session
from translators.conversation import Conversation
from translators.decoding import Decoder
from translators.findings import Finding
from translators.reply import Reply
from translators.target import Target


class Run(models.Model):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    inputs: ValueField[Draft] = ValueField(Draft)
    # How many times each lane is tried: more than once in a repeat.
    trials = models.PositiveSmallIntegerField(default=1)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "number"], name="run_number_in_session")]

    def __str__(self) -> str:
        return f"Run {self.number}"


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


class Exchange(models.Model):
    """One request and its response. A lane shows its newest exchange, after that one's ancestors."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="exchanges")
    lane_id = models.CharField(max_length=16)
    trial = models.PositiveSmallIntegerField(default=0)
    # The exchange whose reply this one answers. A retry or a branch is a sibling.
    parent = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="+")

    lane: ValueField[Lane] = ValueField(Lane)
    connection_label = models.CharField(max_length=100, default="")
    # Captured elsewhere, so Toolwire neither wrote the request nor timed the response.
    is_pasted = models.BooleanField(default=False)
    target: ValueField[Target] = ValueField(Target)
    conversation: ValueField[Conversation] = ValueField(Conversation)

    url = models.TextField(default="")
    # Credentials are replaced before these are recorded.
    request_headers: ValueField[dict[str, str]] = ValueField(dict[str, str], default=dict)
    request_body = models.BinaryField(default=b"")
    request_findings: ValueField[list[Finding]] = ValueField(list[Finding], default=list)

    state = models.CharField(max_length=12, choices=State, default=State.WAITING, db_index=True)
    started_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    status = models.PositiveSmallIntegerField(null=True)
    response_headers: ValueField[dict[str, str]] = ValueField(dict[str, str], default=dict)

    ending = models.CharField(max_length=12, choices=Ending, default="")
    ending_detail = models.TextField(default="")
    reply: ValueField[Reply] = ValueField(Reply, default=Reply)
    blocks: ValueField[list[Block]] = ValueField(list[Block], default=list)
    first_token_ms = models.FloatField(null=True)
    duration_ms = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Exchange {self.id}"

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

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
        tools, status = self.conversation.tools, self.status or 200
        return Decoder(self.target, tools, status, keep_frames=keep_frames, preview_leaks=True)

    def read_body(self) -> bytes:
        return b"".join(self.batches.order_by("offset").values_list("data", flat=True))

    def read_chunks(self) -> Iterator[Chunk]:
        for batch in self.batches.order_by("offset"):
            data, start = bytes(batch.data), 0
            for length, at_ms in batch.marks:
                yield Chunk(data[start : start + length], at_ms)
                start += length


class ChunkBatch(models.Model):
    """Consecutive chunks of a response body, stored together because a row for each would cost too much."""

    exchange = models.ForeignKey(Exchange, on_delete=models.CASCADE, related_name="batches", db_index=False)
    # Where `data` starts in the body.
    offset = models.PositiveIntegerField()
    data = models.BinaryField()
    # Each chunk's length and time.
    marks: ValueField[list[tuple[int, float | None]]] = ValueField(list[tuple[int, float | None]])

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
