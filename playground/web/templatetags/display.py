"""Filters and tags that every template has."""

from datetime import datetime, timedelta

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince

from playground.web.highlight import highlight_text, highlight_value, show_controls
from translators.findings import Finding

register = template.Library()
register.filter("highlight_text", highlight_text)
register.filter("highlight_value", highlight_value)
register.filter("show_controls", show_controls)


@register.filter
def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "–"
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.2f} s"


@register.filter
def thousands(number: int | None) -> str:
    return "–" if number is None else f"{number:,}"


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
def team_mode() -> bool:
    return bool(settings.TEAM_MODE)


@register.filter
def schema_place(finding: Finding) -> str:
    """Where in its tool's authored schema a finding points."""
    return (finding.schema_pointer or "") if finding.call_id else finding.pointer


@register.filter
def ago(moment: datetime) -> str:
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"
