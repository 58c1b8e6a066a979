"""Finds runs and exchanges inside the session that a visitor has opened, and never outside it."""

from django.shortcuts import get_object_or_404

from playground.access.sessions import Access
from playground.runs.models import Exchange, Run


def find_run(access: Access, number: int) -> Run:
    return get_object_or_404(access.session.runs, number=number)


def find_exchange(access: Access, exchange_id: int) -> Exchange:
    return get_object_or_404(Exchange, id=exchange_id, run__session=access.session)
