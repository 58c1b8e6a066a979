"""Where a hand-off or a branch goes: one of the session's lanes, or a new one."""

from dataclasses import dataclass
from string import ascii_uppercase

from django.http import QueryDict

from playground.base.ids import new_short_id
from playground.base.limits import MAX_LANES
from playground.base.refusal import Refusal
from playground.connections.endpoints import Endpoint, endpoint_of
from playground.connections.lanes import known_models, point_at
from playground.sessions.draft import Draft, Lane
from translators.registry import DIALECTS
from translators.specification import Dialect

NEW = "new"
_MAX_MODEL_CHARACTERS = 300


@dataclass(frozen=True)
class Destination:
    lane: Lane
    draft: Draft
    endpoints: dict[str, Endpoint]

    @property
    def is_new(self) -> bool:
        return self.draft.find_lane(self.lane.id) is None

    @property
    def endpoint(self) -> Endpoint:
        return endpoint_of(self.lane, self.endpoints)

    @property
    def shape(self) -> str:
        """The fields are drawn again when this changes."""
        return self.lane.connection if self.is_new else ""

    @property
    def has_room(self) -> bool:
        return len(self.draft.lanes) < MAX_LANES

    @property
    def lanes(self) -> list[tuple[str, Lane]]:
        return list(zip(ascii_uppercase, self.draft.lanes, strict=False))

    @property
    def connections(self) -> list[Endpoint]:
        """Those that are ready come first."""
        return sorted(self.endpoints.values(), key=lambda each: bool(each.provider) and not each.is_set_up)

    @property
    def dialects(self) -> list[Dialect]:
        return sorted(DIALECTS.values(), key=lambda dialect: dialect.id not in self.endpoint.dialects)

    @property
    def models(self) -> list[str]:
        return list(known_models(self.endpoint))


def read_destination(data: QueryDict, source: Lane, draft: Draft, endpoints: dict[str, Endpoint]) -> Destination:
    """With nothing posted: a new lane like the source, or the source itself when there is no room for one."""
    wanted = data.get("lane", NEW if len(draft.lanes) < MAX_LANES else source.id)
    if wanted == NEW:
        return Destination(_new_lane(data, source, endpoints), draft, endpoints)
    lane = draft.find_lane(wanted)
    if lane is None:
        raise Refusal("That lane has been removed. Choose another.")
    return Destination(lane, draft, endpoints)


def _new_lane(data: QueryDict, source: Lane, endpoints: dict[str, Endpoint]) -> Lane:
    connection, dialect = data.get("connection", source.connection), data.get("dialect", source.dialect)
    if dialect not in DIALECTS or connection not in {*endpoints, source.connection}:
        raise Refusal("That connection or dialect does not exist. Choose another.")
    model = data.get("model", source.model).strip()
    if len(model) > max(_MAX_MODEL_CHARACTERS, len(source.model)):
        raise Refusal(f"A model’s name can have up to {_MAX_MODEL_CHARACTERS} characters.")
    if (connection, dialect) == (source.connection, source.dialect):
        lane = source.model_copy(update={"id": new_short_id(), "model": model})
    else:
        # The other settings, such as extra JSON, were written for another target.
        provider = endpoints[connection].provider if connection in endpoints else None
        lane = Lane(connection=connection, provider=provider.id if provider else None, dialect=dialect, model=model)
    if data.get("shape", connection) in ("", connection) or connection not in endpoints:
        return lane
    # The connection was just changed, so the dialect and the model on the form are still those of the last one.
    last = endpoints.get(data.get("shape", ""))
    is_same_provider = last is not None and last.provider == endpoints[connection].provider
    return point_at(lane if is_same_provider else lane.model_copy(update={"model": ""}), endpoints[connection])
