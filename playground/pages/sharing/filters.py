from django import template

from playground.access.sessions import Access, needs_sign_in
from playground.sharing.audience import audience

register = template.Library()
register.filter(needs_sign_in)


@register.filter
def watcher_count(access: Access) -> int:
    return audience.count(access.session.id)


@register.filter
def presenter_position(access: Access) -> str | None:
    return audience.position(access.session.id)
