"""What a page shows of its audience: the owner sees a count, and a viewer is told where the presenter is."""

from dataclasses import dataclass

from playground.access.sessions import Access
from playground.sharing.audience import audience


@dataclass(frozen=True)
class AudienceBadge:
    watchers: int = 0
    presenter_position: str | None = None

    @classmethod
    def of(cls, access: Access) -> "AudienceBadge":
        if access.can_edit:
            return cls(watchers=audience.count(access.session.id))
        return cls(presenter_position=audience.position(access.session.id))
