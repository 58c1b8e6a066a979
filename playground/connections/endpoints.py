"""Everything a lane can be pointed at. A key stays bound to the host that it was given for."""

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.crypto import salted_hmac

from playground import simulator
from playground.accounts.roles import is_admin
from playground.connections.models import Connection, Credentials
from playground.sessions.draft import CAPTURED, SIMULATOR, Lane, Origin
from translators.providers import PROVIDERS, Provider, key_header
from translators.registry import DIALECTS
from translators.target import Target

SAVED = "saved:"
HIDDEN = "[hidden]"
WRONG_KEY = "toolwire-test-with-a-wrong-key"
# Any other extra header may be a gateway's credential, so its value is treated like a key.
_PUBLIC_HEADERS = frozenset(
    {"anthropic-beta", "anthropic-version", "http-referer", "openai-beta", "user-agent", "x-title"}
)
_HEADER_VALUE = re.compile(r"[ -~]*")


@dataclass(frozen=True)
class Endpoint:
    # What a lane stores as its `connection`.
    reference: str
    label: str
    # None for the simulator, which plays each dialect's own vendor.
    provider: Provider | None
    base_url: str
    credentials: Credentials = field(default_factory=Credentials, repr=False)
    # The environment variable that the key came from, if it did.
    key_variable: str = ""
    # Why nothing can be sent here; empty when all is well.
    problem: str = ""

    @property
    def dialects(self) -> tuple[str, ...]:
        return self.provider.dialects if self.provider else tuple(DIALECTS)

    @property
    def is_set_up(self) -> bool:
        """Whether the user has done something to make this endpoint usable: saved it, or set its key."""
        return not self.problem and bool(self.key_variable or self.reference.startswith(SAVED))

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def origin(self) -> Origin:
        mark = salted_hmac(__name__, self.reference, algorithm="sha256").hexdigest()[:16]
        return Origin(name=self.label, base_url=self.base_url, mark=mark if self.reference.startswith(SAVED) else "")

    @property
    def secrets(self) -> list[str]:
        private = [value for name, value in self.credentials.headers.items() if name not in _PUBLIC_HEADERS]
        return [secret.removeprefix("Bearer ") for secret in (self.credentials.key, *private) if secret]

    def with_wrong_key(self) -> "Endpoint":
        """Where there is no key, the extra headers are the credential, and are made wrong in its place."""
        headers = self.credentials.headers
        if self.credentials.key:
            return replace(self, credentials=Credentials(key=WRONG_KEY, headers=headers))
        wrong = {name: WRONG_KEY for name in headers if name not in _PUBLIC_HEADERS}
        return replace(self, credentials=Credentials(headers={**headers, **wrong}))

    def target_for(self, lane: Lane) -> Target:
        at_usual_host = self.provider is not None and self.host == urlsplit(self.provider.base_url).netloc
        return lane.target(host="" if at_usual_host else self.host)

    def headers(self, target: Target, *, hidden: bool = False) -> dict[str, str]:
        """The headers that this endpoint adds to a request; with `hidden`, as they are recorded."""
        headers = {}
        if self.credentials.key:
            name, prefix = key_header(target)
            headers[name] = prefix + (HIDDEN if hidden else self.credentials.key)
        for name, value in self.credentials.headers.items():
            headers[name] = HIDDEN if hidden and name not in _PUBLIC_HEADERS else value
        return headers


def usable_connections(user: User | None) -> QuerySet[Connection]:
    return Connection.objects.filter(Q(owner=user) | Q(is_team=True)).select_related("owner")


def editable_connections(user: User | None) -> QuerySet[Connection]:
    return usable_connections(user) if is_admin(user) else usable_connections(user).filter(is_team=False)


def list_endpoints(user: User | None) -> dict[str, Endpoint]:
    """By reference: the simulator, the user's and the team's connections, then each provider at its usual address."""
    saved = [open_connection(row) for row in usable_connections(user)]
    usual = [_at_usual_address(row) for row in PROVIDERS.values() if row.base_url and "{" not in row.base_url]
    endpoints = [Endpoint(SIMULATOR, "Simulator", None, simulator.BASE_URL), *saved, *usual]
    return {endpoint.reference: endpoint for endpoint in endpoints}


def endpoint_of(lane: Lane, endpoints: dict[str, Endpoint]) -> Endpoint:
    if endpoint := endpoints.get(lane.connection):
        return endpoint
    provider = PROVIDERS.get(lane.provider or "", PROVIDERS["custom"])
    if lane.connection == CAPTURED:
        label, problem = provider.label, "This lane has no connection yet. Choose one in the lane's settings."
        if origin := lane.origin:
            label, address = origin.name, f" at {origin.base_url}" if origin.base_url else ""
            problem = f"This lane used {origin.name}{address}. Choose one of your connections in the lane's settings."
    else:
        label = f"{provider.label} (missing)"
        problem = "This lane's connection no longer exists. Choose another in the lane's settings."
    return Endpoint(lane.connection, label, provider, "", problem=problem)


def open_connection(connection: Connection) -> Endpoint:
    provider = PROVIDERS[connection.provider]
    reference, credentials = SAVED + connection.id, connection.read_credentials()
    if credentials is None:
        problem = f"The key of {connection.name} was saved under another secret and cannot be read. Enter it again."
        return Endpoint(reference, connection.name, provider, connection.base_url, problem=problem)
    # Anyone can own a host such as NAME.openai.azure.com, and at any host the path decides what a key does.
    is_trusted = connection.owner is None or is_admin(connection.owner)
    return _with_key(reference, connection.name, provider, connection.base_url, credentials, is_trusted=is_trusted)


def _at_usual_address(provider: Provider) -> Endpoint:
    return _with_key(provider.id, provider.label, provider, provider.base_url, Credentials(), is_trusted=True)


def _with_key(
    reference: str, label: str, provider: Provider, base_url: str, credentials: Credentials, *, is_trusted: bool
) -> Endpoint:
    variable = problem = ""
    may_use_environment = is_trusted and provider.owns(base_url)
    if not credentials.key and may_use_environment:
        variable = next((name for name in provider.key_variables if os.environ.get(name, "").strip()), "")
        credentials = Credentials(key=os.environ.get(variable, "").strip(), headers=credentials.headers)
    if not _HEADER_VALUE.fullmatch(credentials.key):
        problem = f"{variable} holds characters that no key has, such as a line break. Set it again and restart."
    elif provider.needs_key and not credentials.key and not credentials.headers:
        problem = f"There is no key for {label}. Add one under Connections"
        problem += f", or set {provider.key_variables[0]} and restart." if may_use_environment else "."
    return Endpoint(reference, label, provider, base_url, credentials, variable, problem)
