from django.conf import settings
from django.db import models

from playground.base.fields import ValueField
from playground.base.ids import new_id
from playground.connections.base_urls import MAX_URL_LENGTH
from playground.connections.models import HoldsCredentials
from playground.sessions.models import Session
from translators.values import JsonObject


class SavedServer(HoldsCredentials):
    """A Streamable HTTP server. No row can name a program."""

    id = models.CharField(primary_key=True, max_length=12, default=new_id)
    # None in local mode.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=80)
    url = models.CharField(max_length=MAX_URL_LENGTH)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name


class Source(models.Model):
    """Where one of a session's tools came from. It is apart from the draft, so that no fork or file carries it."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="tool_sources")
    # The row outlives a tool that is deleted, since Undo brings the tool back under the same id.
    entry_id = models.CharField(max_length=16)
    server_key = models.CharField(max_length=40)
    server_name = models.TextField()
    # As last loaded.
    definition: ValueField[JsonObject] = ValueField(JsonObject)
    # Whether its calls may run without being approved one by one.
    is_allowed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "entry_id"], name="one_source_for_a_tool")]

    def __str__(self) -> str:
        return f"{self.remote_name} of {self.server_name}"

    @property
    def remote_name(self) -> str:
        return str(self.definition.get("name", ""))


class Offer(models.Model):
    """The names that a server listed when a session last loaded it. They tell a new tool from one that was left out."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="+")
    server_key = models.CharField(max_length=40)
    names: ValueField[list[str]] = ValueField(list[str])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "server_key"], name="one_offer_for_a_server")]

    def __str__(self) -> str:
        return self.server_key
