from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from playground.base.fields import ValueField
from playground.base.ids import new_id
from playground.sessions.draft import Draft

MAX_TITLE_LENGTH = 200


class Session(models.Model):
    id = models.CharField(primary_key=True, max_length=12, default=new_id)
    # None in local mode.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    title = models.CharField(max_length=MAX_TITLE_LENGTH)
    draft: ValueField[Draft] = ValueField(Draft, own_copy=Draft.editable_copy)
    # With `edited_by`, the browser tab that made it, this tells a stale tab from a current one.
    revision = models.PositiveIntegerField(default=1)
    edited_by = models.CharField(max_length=16, default="")
    # Set on the frozen copy behind a snapshot link. Such a copy opens through that link only.
    snapshot_of = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="snapshots")
    # Set while the session is being copied or deleted, which takes many steps. Nobody can open it meanwhile.
    hidden_at = models.DateTimeField(null=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["owner", "-updated_at"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.id])
