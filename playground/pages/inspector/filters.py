"""Places the timeline's bars."""

from django import template

register = template.Library()


@register.filter
def percent_of(milliseconds: float, total_ms: float) -> str:
    return f"{100 * milliseconds / total_ms:.3f}%"
