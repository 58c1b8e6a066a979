"""The limit on each user's provider requests, over a sliding hour."""

from datetime import timedelta
from math import ceil

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from playground.accounts.models import ProviderRequest
from playground.base.refusal import Refusal

WINDOW = timedelta(hours=1)


@transaction.atomic
def spend_request(user_id: int) -> None:
    """Count one request, or raise `Refusal`. If the caller's transaction is rolled back, so is the count."""
    # The lock keeps two processes from both taking the last request.
    if not User.objects.select_for_update(no_key=True).filter(id=user_id, is_active=True).first():
        raise Refusal("This account has been deactivated.", status=403)
    now, limit = timezone.now(), settings.REQUESTS_PER_HOUR
    spent = ProviderRequest.objects.filter(user_id=user_id)
    spent.filter(made_at__lte=now - WINDOW).delete()
    if limit and (blocking := spent.order_by("-made_at")[limit - 1 : limit].first()):
        minutes = ceil((blocking.made_at + WINDOW - now).total_seconds() / 60)
        raise Refusal(
            f"That would pass your limit of {limit:,} provider requests an hour. More are free in {minutes} min. "
            "The simulator has no limit, and the operator can raise TOOLWIRE_REQUESTS_PER_HOUR.",
            status=429,
        )
    ProviderRequest.objects.create(user_id=user_id)
