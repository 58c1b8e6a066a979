"""Counts that every process must agree on."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class PasswordAttempt(models.Model):
    """A guess that was wrong, or is still being checked."""

    # Hashed, since people sometimes type a password where the name goes.
    name_digest = models.CharField(max_length=64)
    source = models.CharField(max_length=64)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Attempt from {self.source}"


class ProviderRequest(models.Model):
    """Kept apart from exchanges, so that deleting a session gives nothing back."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Request at {self.made_at}"
