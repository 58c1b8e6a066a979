"""Fills a database, for the page benchmark and the test of query counts."""

from copy import copy

from django.db import transaction

from playground.runs.models import Exchange, Run
from playground.sessions.models import Session


@transaction.atomic
def crowd(session_id, sessions, runs):
    """Bring the database to this many sessions, and the given one, which has had one run, to this many runs."""
    session = Session.objects.get(id=session_id)
    Session.objects.bulk_create(Session(title=f"Weather {n}", draft=session.draft) for n in range(1, sessions))
    first = session.runs.get()
    exchanges = list(first.exchanges.all())
    later = (Run(session=session, number=n, stored_inputs=first.stored_inputs) for n in range(2, runs + 1))
    for run in Run.objects.bulk_create(later):
        copies = [copy(exchange) for exchange in exchanges]
        for exchange in copies:
            exchange.id, exchange.run = None, run
        Exchange.objects.bulk_create(copies)
