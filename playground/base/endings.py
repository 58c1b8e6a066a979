"""How an exchange can end. A broken connection is a different thing from an HTTP error, which is `FINISHED`."""

from django.db import models


class Ending(models.TextChoices):
    FINISHED = "finished", "Finished"
    NO_RESPONSE = "no-response", "Request only"
    UNSENT = "unsent", "Not sent"
    UNREACHABLE = "unreachable", "No connection"
    TIMED_OUT = "timed-out", "Timed out"
    BROKEN = "broken", "Connection broke"
    TOO_LARGE = "too-large", "Reply too large"
    CANCELLED = "cancelled", "Stopped"
    INTERRUPTED = "interrupted", "Interrupted"


class ExchangeEnded(Exception):
    def __init__(self, ending: Ending, detail: str) -> None:
        super().__init__(detail)
        self.ending = ending
        self.detail = detail
