from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from playground.base.ids import new_id
from playground.sessions.models import Session

# Five random bits each.
TOKEN_LENGTH = 32


def new_token() -> str:
    return new_id(TOKEN_LENGTH)


class Link(models.Model):
    """Read-only access for whoever knows the token. Revoking a link deletes it."""

    # Not the primary key, so that revoking never puts a token in a URL other than the link's own.
    token = models.CharField(max_length=TOKEN_LENGTH, unique=True, default=new_token)
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="links")
    # None for a live link.
    snapshot = models.OneToOneField(Session, null=True, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    # The fingerprints, with spaces between, of the credentials that its owner has chosen to show.
    allowed_credentials = models.TextField(default="")
    # Names the state of the session that was last found to hold no others. Searching a long one takes seconds.
    cleared_state = models.CharField(max_length=64, default="")

    def __str__(self) -> str:
        return "Snapshot" if self.snapshot_id else "Live link"

    @classmethod
    def active(cls) -> QuerySet["Link"]:
        # A disabled account could not revoke its links.
        links = cls.objects.exclude(session__owner__is_active=False)
        return links.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()))
