"""Where a search's requests go, and the exchange for each. Only the user chooses the place: a record never does."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from playground import simulator
from playground.base.endings import Ending
from playground.base.refusal import Refusal
from playground.captures.request import read_request
from playground.connections.endpoints import Endpoint
from playground.connections.outbound import COMMON_HEADERS
from playground.runs.models import Exchange
from playground.sessions.draft import Lane
from translators.captures import Capture
from translators.conversation import Conversation
from translators.errors import InputError
from translators.json_text import load_json
from translators.providers import request_url
from translators.registry import DIALECTS
from translators.requests import SentRequest, encode_request
from translators.shrinking import Response, Shrinker
from translators.target import Target

_HEADER_VALUE = re.compile(r"[ -~]{1,2000}")


@dataclass(frozen=True)
class Refused:
    """A request as it was sent, with the answer that it got if that is known."""

    content: bytes
    headers: dict[str, str]
    lane: Lane
    answer: Response | None

    @classmethod
    def of(cls, exchange: Exchange) -> "Refused":
        answer = Response(exchange.status, exchange.response_body) if exchange.status else None
        return cls(exchange.request_body, exchange.request_headers, exchange.lane, answer)

    @cached_property
    def body(self) -> Any:
        try:
            return load_json(self.content, non_finite=float, surrogates="keep")
        except InputError as error:
            raise Refusal(
                f"The request is not JSON, so it cannot be shrunk, and that may be the cause. {error}"
            ) from None


@dataclass(frozen=True)
class Destination:
    refused: Refused
    endpoint: Endpoint

    @cached_property
    def lane(self) -> Lane:
        lane, provider = self.refused.lane, self.endpoint.provider
        changes = {"connection": self.endpoint.reference, "provider": provider.id if provider else lane.provider}
        return lane.model_copy(update=changes | {"origin": None})

    @cached_property
    def target(self) -> Target:
        return self.endpoint.target_for(self.lane)

    @cached_property
    def url(self) -> str:
        return request_url(self.endpoint.base_url, self._envelope.path, self.target)

    def new_shrinker(self, max_requests: int) -> Shrinker:
        try:
            return Shrinker(self.refused.body, self.target, max_requests, self.refused.answer)
        except InputError as error:
            raise Refusal(f"The request cannot be shrunk. {error}") from None

    def exchange_for(self, content: bytes) -> Exchange:
        target = self.target
        capture = Capture(self.url, self._headers, content, provider=target.provider, model=target.model)
        request = read_request(capture, target.dialect)
        exchange = Exchange(
            lane_id=self.lane.id,
            lane=self.lane,
            connection_label=self.endpoint.label,
            is_pasted=True,
            target=target,
            url=self.url,
            request_headers=self._headers,
        )
        return exchange.with_values(
            conversation=request.conversation, request_body=content, request_findings=request.findings
        )

    @cached_property
    def _envelope(self) -> SentRequest:
        """The path and the headers that a lane would use. Its body is not sent."""
        return encode_request(Conversation(), replace(self.target, extra_body={}))

    @cached_property
    def _headers(self) -> dict[str, str]:
        """Of the refused request's own, only those that choose the API's version and features."""
        dialect = DIALECTS[self.target.dialect]
        named = {name: self.refused.headers.get(name, "") for name in (dialect.beta_header, dialect.version_header)}
        kept = {name: value for name, value in named.items() if name and _HEADER_VALUE.fullmatch(value)}
        if self.lane.simulated and self.lane.model in simulator.SCENARIOS:
            kept[simulator.SCENARIO_HEADER] = self.lane.model
        return COMMON_HEADERS | dict(self._envelope.headers) | kept | self.endpoint.headers(self.target, hidden=True)


def response_of(exchange: Exchange) -> Response:
    """An answer that broke off says nothing about the request."""
    is_answered = exchange.ending in (Ending.FINISHED, Ending.CANCELLED)
    return Response(exchange.status if is_answered else None, exchange.response_body)
