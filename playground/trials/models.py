from datetime import timedelta

from django.db import models
from django.utils import timezone

from playground.engine.sweeping import ORPHANED_AFTER_S
from playground.runs.models import Run


class Series(models.Model):
    """One lane's repeat, or a search, while it is under way. Each request is an ordinary exchange, saved as it ends."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="series")
    lane_id = models.CharField(max_length=16)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    paused_until = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Repeat of lane {self.lane_id}"

    @classmethod
    def alive(cls) -> models.QuerySet["Series"]:
        """A row whose process died stops counting once its heartbeat is old."""
        return cls.objects.filter(heartbeat_at__gt=timezone.now() - timedelta(seconds=ORPHANED_AFTER_S))

    @classmethod
    def under_way(cls, run: Run) -> dict[str, "Series"]:
        """By lane."""
        return {series.lane_id: series for series in cls.alive().filter(run=run)}

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and self.paused_until > timezone.now()
