"""What the traffic page shows of an exchange, so that listing one never reads its request."""

from dataclasses import dataclass

from django.db import models

from playground.base.fields import ValueField
from playground.runs.lines import Line
from playground.runs.models import Exchange
from playground.sessions.models import Session
from translators.turns import Answer, Outline


@dataclass(frozen=True)
class Problem:
    severity: str
    blame: str
    message: str
    # The inspector's tab that shows it, relative to the exchange.
    address: str


class Summary(models.Model):
    """All of it follows from the recording's exchanges, so a file does not hold it."""

    exchange = models.OneToOneField(Exchange, primary_key=True, on_delete=models.CASCADE, related_name="summary")
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="+", db_index=False)
    turn = models.PositiveIntegerField(default=1)
    # The same turn was asked before: this is a retry or a branch.
    is_again = models.BooleanField(default=False)
    # Whether a later exchange continues or repeats it.
    is_followed = models.BooleanField(default=False)
    has_tools = models.BooleanField(default=False)
    has_problem = models.BooleanField(default=False)
    input_tokens = models.PositiveBigIntegerField(null=True)
    output_tokens = models.PositiveBigIntegerField(null=True)
    model = models.TextField(default="")
    # These two have a line break before and after each name, so that a filter can match a whole one.
    tools = models.TextField(default="")
    codes = models.TextField(default="")
    problem: ValueField[Problem | None] = ValueField(Problem | None, null=True)
    newest: ValueField[Line | None] = ValueField(Line | None, null=True)
    outline: ValueField[Outline] = ValueField(Outline, default=Outline)
    answer: ValueField[Answer | None] = ValueField(Answer | None, null=True)
    changes: ValueField[list[str]] = ValueField(list[str], default=list)
    # The last lines of the messages that are new in this turn, and how many come before those.
    omitted_lines = models.PositiveIntegerField(default=0)
    lines: ValueField[list[Line]] = ValueField(list[Line], default=list)
    # The new messages and the reply, case-folded. It comes last, so that SQLite need not read past it.
    words = models.TextField(default="")

    class Meta:
        indexes = [
            models.Index(fields=["session", "exchange"]),
            models.Index(fields=["session", "has_problem", "exchange"]),
            models.Index(fields=["session", "is_followed", "exchange"]),
        ]

    def __str__(self) -> str:
        return f"Summary of exchange {self.exchange_id}"
