"""A base URL of ours that forwards to one upstream, and records into one session."""

from django.conf import settings
from django.db import models

from playground.base.ids import new_id
from playground.connections.base_urls import MAX_URL_LENGTH
from playground.sessions.models import Session

PREFIX = "/tap/"
TOKEN_LENGTH = 32


def new_token() -> str:
    return new_id(TOKEN_LENGTH)


class Tap(models.Model):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="taps")
    token = models.CharField(max_length=TOKEN_LENGTH, unique=True, default=new_token)
    provider = models.CharField(max_length=40)
    # The tap's address stands for exactly this.
    upstream = models.CharField(max_length=MAX_URL_LENGTH)
    # Set when the simulator answers in place of the upstream.
    scenario = models.CharField(max_length=40, default="")
    # A paused tap forwards and does not record.
    is_paused = models.BooleanField(default=False)
    # A closed tap answers nothing. It is kept for its counts.
    is_closed = models.BooleanField(default=False)
    # Requests that were no call to a model, and the last of them.
    other_count = models.PositiveIntegerField(default=0)
    last_other = models.TextField(default="")
    # Calls that were forwarded but could not be recorded, and the last reason.
    missed_count = models.PositiveIntegerField(default=0)
    last_miss = models.TextField(default="")

    def __str__(self) -> str:
        return f"Tap to {self.upstream}"

    @property
    def path(self) -> str:
        return PREFIX + self.token

    @classmethod
    def find_open(cls, token: str) -> "Tap | None":
        owners = {"session__owner__is_active": True} if settings.TEAM_MODE else {"session__owner": None}
        taps = cls.objects.filter(token=token, is_closed=False, session__hidden_at=None, **owners)
        return taps.select_related("session").first()
