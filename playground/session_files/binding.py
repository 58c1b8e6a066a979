"""Which of the reader's connections each lane of a copied session gets. Where that is not clear, it gets none."""

from django.contrib.auth.models import User

from playground.connections.endpoints import SAVED, Endpoint, list_endpoints, usable_connections
from playground.session_files.format import FileLane, SessionFile
from playground.session_files.packing import recast
from playground.sessions.draft import CAPTURED, SIMULATOR, Lane, Origin
from translators.providers import provider_of


class Binding:
    """This one binds no lane, so that changing a connection changes nothing in a snapshot."""

    def bind(self, lane: FileLane) -> Lane:
        if lane.simulated:
            return recast(lane, Lane, connection=SIMULATOR)
        if endpoint := self._choose(lane):
            return recast(lane, Lane, connection=endpoint.reference, origin=None)
        return recast(lane, Lane, connection=CAPTURED, origin=self._origin_of(lane))

    def _choose(self, lane: FileLane) -> Endpoint | None:
        return None

    def _origin_of(self, lane: FileLane) -> Origin | None:
        return lane.origin


class ByProvider(Binding):
    """The reader's best connection to the lane's provider, if one is better than the others."""

    def __init__(self, reader: User | None) -> None:
        self._endpoints = list_endpoints(reader).values()
        self._teams = {SAVED + row.id for row in usable_connections(reader).filter(is_team=True)}

    def _choose(self, lane: FileLane) -> Endpoint | None:
        return self._best(self._of_provider(lane))

    def _of_provider(self, lane: FileLane) -> list[Endpoint]:
        return [each for each in self._endpoints if each.provider and each.provider.id == _provider_id(lane)]

    def _best(self, endpoints: list[Endpoint]) -> Endpoint | None:
        ranks = [self._rank(each) for each in endpoints]
        return endpoints[ranks.index(min(ranks))] if ranks and ranks.count(min(ranks)) == 1 else None

    def _rank(self, endpoint: Endpoint) -> tuple[bool, int]:
        """Those with their key come first. Then a private one, the team's, and the provider's usual address."""
        is_saved = endpoint.reference.startswith(SAVED)
        return bool(endpoint.problem), int(endpoint.reference in self._teams) if is_saved else 2


class ByOrigin(ByProvider):
    """The connection that the lane had, or else one of the reader's at the same address."""

    def __init__(self, reader: User | None, file: SessionFile) -> None:
        super().__init__(reader)
        # A lane with no origin may still have replies that name its connection.
        exchanges = (exchange for run in file.runs for exchange in run.exchanges if not exchange.is_pasted)
        self._names = {(each.lane.id, _provider_id(each.lane)): each.connection_label for each in exchanges}

    def _choose(self, lane: FileLane) -> Endpoint | None:
        fitting, origin = self._of_provider(lane), self._origin_of(lane)
        if origin is None:
            return self._best(fitting)
        if same := [each for each in fitting if origin.mark and each.origin.mark == origin.mark]:
            return same[0]
        if origin.base_url:
            fitting = [each for each in fitting if each.base_url.rstrip("/") == origin.base_url.rstrip("/")]
        if namesakes := [each for each in fitting if each.label == origin.name and not each.problem]:
            return self._best(namesakes)
        names = {name for (_, provider_id), name in self._names.items() if provider_id == _provider_id(lane)}
        return self._best(fitting) if origin.base_url or len(names) == 1 else None

    def _origin_of(self, lane: FileLane) -> Origin | None:
        name = self._names.get((lane.id, _provider_id(lane)))
        return lane.origin or (Origin(name=name) if name else None)


def _provider_id(lane: Lane) -> str:
    return provider_of(lane.target()).id
