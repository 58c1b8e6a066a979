"""Lets the list render from a context that holds only `access`."""

from django import template

from playground.pages.tools.report import report_on
from playground.sessions.draft import ToolEntry

register = template.Library()
register.filter("report", report_on)


@register.filter
def count_enabled(entries: list[ToolEntry]) -> int:
    return sum(entry.enabled for entry in entries)
