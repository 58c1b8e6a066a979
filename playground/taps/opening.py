"""Opens, pauses and closes a recording's taps."""

from django.db.models import QuerySet

from playground.base.bus import SessionChanged, TapsChanged, bus
from playground.base.refusal import Refusal
from playground.connections.base_urls import fault_in_base_url
from playground.sessions.models import Session
from playground.taps.models import Tap
from playground.taps.variables import SDKS
from translators.providers import PROVIDERS

MAX_OPEN_TAPS = 30


def usual_upstream(provider_id: str) -> str:
    """The base URL as the provider's own SDK takes it. It may be empty, or have a blank to fill in."""
    sdk = next((sdk for sdk in SDKS if sdk.provider == provider_id), None)
    return sdk.upstream({}) if sdk else PROVIDERS[provider_id].base_url


def check_upstream(provider_id: str, url: str) -> str:
    if provider_id not in PROVIDERS:
        raise Refusal(f"There is no provider {provider_id[:60]!r}. Choose one of: {', '.join(PROVIDERS)}.")
    upstream = url.strip() or usual_upstream(provider_id)
    if fault := fault_in_base_url(upstream, place_for_key="your app’s headers"):
        raise Refusal(fault)
    return upstream.rstrip("/")


def open_tap(session: Session, provider_id: str, url: str, scenario: str = "") -> Tap:
    upstream, others = check_upstream(provider_id, url), session.taps.filter(is_closed=False)
    if others.count() >= MAX_OPEN_TAPS:
        raise Refusal(f"A recording can have up to {MAX_OPEN_TAPS} open taps. Close one first.")
    is_paused = others.filter(is_paused=True).exists()
    tap = session.taps.create(provider=provider_id, upstream=upstream, scenario=scenario, is_paused=is_paused)
    bus.publish(SessionChanged(session.id))
    return tap


def change_taps(session: Session, taps: QuerySet[Tap], **changes: object) -> None:
    taps.update(**changes)
    bus.publish(TapsChanged(session.id))
    bus.publish(SessionChanged(session.id))
