"""Which of a recording's exchanges a page shows. It is all in the page's address."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self
from urllib.parse import urlencode

from django.db.models import Q, QuerySet
from django.http import QueryDict

from playground.base.raw_text import fold_case
from playground.pages.board.board import read_run_number
from playground.runs.models import State
from playground.sessions.models import Session
from playground.traffic.models import Summary

# In place of a finding's code.
ANY_PROBLEM = "any"
# An exchange that a crash cut short has failed, though nobody was left to write that in its summary.
HAS_PROBLEM = Q(has_problem=True) | Q(answer=None, exchange__state=State.FAILED)
_MAX_CHARACTERS = 200


@dataclass(frozen=True)
class Selection:
    q: str = ""
    tool: str = ""
    model: str = ""
    finding: str = ""
    # One conversation, as a transcript.
    run: int | None = None
    # The id of the last exchange to show. None follows the newest.
    until: int | None = None

    @classmethod
    def of(cls, query: QueryDict) -> Self:
        q, tool, model, finding = (
            query.get(name, "").replace("\0", "").strip()[:_MAX_CHARACTERS]
            for name in ("q", "tool", "model", "finding")
        )
        return cls(q, tool, model, finding, read_run_number(query), read_run_number(query, "until"))

    @property
    def is_filtered(self) -> bool:
        return bool(self.q or self.tool or self.model or self.finding)

    def query(self, **changes: Any) -> str:
        return urlencode({name: value for name, value in asdict(replace(self, **changes)).items() if value})

    def matches_in(self, session: Session) -> QuerySet[Summary]:
        """On all pages."""
        found = Summary.objects.filter(session=session)
        if self.run is not None:
            found = found.filter(exchange__run__in=session.runs.filter(number=self.run))
        if self.tool:
            found = found.filter(tools__contains=f"\n{self.tool}\n")
        if self.model:
            found = found.filter(model=self.model)
        if self.finding:
            found = found.filter(
                HAS_PROBLEM if self.finding == ANY_PROBLEM else Q(codes__contains=f"\n{self.finding}\n")
            )
        if self.q:
            names = Q(tools__icontains=self.q) | Q(model__icontains=self.q) | Q(codes__icontains=self.q)
            found = found.filter(names | Q(words__contains=fold_case(self.q)))
        return found
