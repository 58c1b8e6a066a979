from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from playground.base.fields import ValueField
from playground.base.ids import new_id
from playground.base.limits import MAX_TITLE_LENGTH
from playground.sessions.draft import Draft
from playground.sessions.search import Search

EarlierModels = dict[str, dict[str, tuple[str, str]]]


class Kind(models.TextChoices):
    PLAYGROUND = "playground"
    # Filled by taps or by a HAR. Each of its runs is one of an app's conversations.
    RECORDING = "recording"
    SEARCH = "search", "Search for a cause"


class Session(models.Model):
    id = models.CharField(primary_key=True, max_length=12, default=new_id)
    # None in local mode.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.CASCADE, related_name="+")
    title = models.CharField(max_length=MAX_TITLE_LENGTH)
    draft: ValueField[Draft] = ValueField(Draft, own_copy=Draft.editable_copy)
    # What the editor calls each of the draft's messages, wherever it is moved. Empty while that is its index.
    entry_keys: ValueField[list[int]] = ValueField(list[int], default=list)
    # By lane, then by connection: the dialect and the model that the lane had when it left that connection.
    earlier_models: ValueField[EarlierModels] = ValueField(EarlierModels, default=dict)
    revision = models.PositiveIntegerField(default=1)
    # The `X-Tab` header of the last edit, which only clients that post whole forms send.
    edited_by = models.CharField(max_length=16, default="")
    # Set when a link is revoked or expires. Opening Share then makes no other unasked.
    has_had_link = models.BooleanField(default=False)
    kind = models.CharField(max_length=12, choices=Kind, default=Kind.PLAYGROUND)
    # Of a recording: what was skipped or converted as its file was read.
    notes: ValueField[list[str]] = ValueField(list[str], default=list)
    # Of a search: the session whose request was refused.
    started_from = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="searches")
    search: ValueField[Search | None] = ValueField(Search | None, null=True)
    # Set on the frozen copy behind a snapshot link. Such a copy opens through that link only.
    snapshot_of = models.ForeignKey("self", null=True, on_delete=models.CASCADE, related_name="snapshots")
    # Set while the session is being copied or deleted, which takes many steps. Nobody can open it meanwhile.
    hidden_at = models.DateTimeField(null=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    # Whether this object's revision is one that was made through it.
    is_edited = False

    class Meta:
        indexes = [models.Index(fields=["owner", "-updated_at"])]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.id])

    @property
    def is_playground(self) -> bool:
        """Any other kind is a record, with no inputs to edit or run."""
        return self.kind == Kind.PLAYGROUND

    @property
    def is_recording(self) -> bool:
        return self.kind == Kind.RECORDING
