"""Filters and tags that every template has."""

import re
from datetime import datetime, timedelta
from functools import cache

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.timesince import timesince

from playground.base.raw_text import show_controls
from playground.pages.support.highlight import highlight_text, highlight_value
from translators.findings import Finding

MAX_SENTENCE_CHARACTERS = 600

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
@cache
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
def team_mode() -> bool:
    return bool(settings.TEAM_MODE)


@register.filter
def sentence(text: str) -> SafeString:
    """A finding's words, which quote untrusted text: bounded, escaped, and with `code` set as code."""
    escaped = escape(show_controls(Truncator(text).chars(MAX_SENTENCE_CHARACTERS)))
    return SafeString(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escaped))


@register.filter
def schema_place(finding: Finding) -> str:
    """Where in its tool's authored schema a finding points."""
    return (finding.schema_pointer or "") if finding.call_id else finding.pointer


@register.filter
def ago(moment: datetime) -> str:
    return "just now" if timezone.now() - moment < timedelta(minutes=1) else f"{timesince(moment, depth=1)} ago"
