"""Reads a captured request into the inputs of a session, and checks it against its endpoint."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from playground.captures import codes
from playground.sessions.draft import CAPTURED, Lane
from translators.captures import Capture
from translators.conversation import Conversation
from translators.errors import InputError
from translators.findings import Finding
from translators.json_text import JsonError, load_json
from translators.limits import MAX_NESTING
from translators.providers import PROVIDERS
from translators.requests import check_request, detect_request_dialect, parse_request, parse_target
from translators.target import Target
from translators.values import JsonObject

# Room for the deepest schema in its envelope, and still within what a stored session can be read back from.
_MAX_DEPTH = 2 * MAX_NESTING


@dataclass(frozen=True)
class ReadRequest:
    connection: str
    target: Target
    conversation: Conversation
    findings: list[Finding]
    # Empty if it could not be read.
    body: JsonObject = field(default_factory=dict)

    def make_lane(self) -> Lane:
        settings = {name: value for name, value in asdict(self.target).items() if name != "host"}
        return Lane(connection=self.connection, **settings)


def read_request(capture: Capture, dialect: str) -> ReadRequest:
    """Never raises: a request that cannot be read is a finding, and its response still opens."""
    host, path = _host_and_path(capture.url)
    provider = PROVIDERS.get(capture.provider or "")
    # Anywhere else, the lane waits for the user to pick a connection: a capture never chooses where a key goes.
    is_at_home = provider is not None and host == urlsplit(provider.base_url).netloc
    connection = provider.id if provider and is_at_home else CAPTURED
    target = Target(
        dialect, capture.provider or ("custom" if host else None), capture.model, host="" if is_at_home else host
    )
    if not capture.request_body:
        return ReadRequest(connection, target, Conversation(), [])
    findings: list[Finding] = []
    try:
        body = _load(capture.request_body)
        findings += check_request(body, target, capture.request_headers)
        conversation, target = _parse(body, target, path, capture.request_headers)
    except InputError as error:
        unread = codes.REQUEST_UNREAD.found(f"The request's tools and prompt could not be read. {error}")
        return ReadRequest(connection, target, Conversation(), [*findings, unread])
    checked = {finding.message for finding in findings}
    findings += [finding for finding in conversation.findings if finding.message not in checked]
    return ReadRequest(connection, target, conversation.model_copy(update={"findings": ()}), findings, body)


def _host_and_path(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url if "//" in url else f"//{url}")
    except ValueError:
        return "", ""
    return parts.netloc.lower().removesuffix(":443"), parts.path


def _load(body: bytes) -> Any:
    try:
        # Half of a surrogate pair, left by cutting a string, cannot be stored as text. The request's bytes keep it.
        return load_json(body, max_nesting=_MAX_DEPTH, non_finite=float, surrogates="replace")
    except JsonError as error:
        if error.fault == "nesting":
            raise InputError(f"It is nested more than {_MAX_DEPTH} levels deep.") from error
        raise InputError(f"It is not JSON: {error.cause}, at line {error.line}, column {error.column}.") from error


def _parse(body: Any, target: Target, path: str, headers: dict[str, str]) -> tuple[Conversation, Target]:
    """A body that went to another dialect's endpoint is read as it was written, so that Run sends it properly."""
    written_for = replace(target, dialect=detect_request_dialect(body) or target.dialect)
    try:
        conversation = parse_request(body, target)
        if conversation.messages or written_for == target:
            return conversation, parse_target(body, target, path, headers)
    except InputError:
        if written_for == target:
            raise
    return parse_request(body, written_for), target
