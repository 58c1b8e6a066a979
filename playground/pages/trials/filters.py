"""Formats expectations, and the cells of a matrix."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from playground.base.raw_text import show_controls
from playground.pages.support.filters import icon
from playground.pages.trials.forms import write_value
from playground.pages.trials.matrix import Cell
from playground.runs.lines import clip
from playground.sessions.expectation import ArgumentRule, Expectation

_ICONS = {"pass": "check", "fail": "close", "apart": "info"}
_SHOWN = 8

register = template.Library()
register.filter("write_value", write_value)


@register.filter
def expected(expectation: Expectation | None) -> str:
    """On one short line, such as `get_weather(city = Paris)`."""
    if expectation is None:
        return "any valid call"
    calls = (
        call.name + (f"({', '.join(map(_rule, call.arguments[:_SHOWN]))})" if call.arguments else "")
        for call in expectation.calls[:_SHOWN]
    )
    return clip(", ".join(calls), 200) or "no call"


def _rule(rule: ArgumentRule) -> str:
    sign = {"equal": "=", "contains": "contains"}.get(rule.match)
    return f"{rule.pointer[1:]} {sign} {clip(write_value(rule.value), 60)}" if sign else rule.pointer[1:]


@register.filter
def matrix_cell(cell: Cell) -> SafeString:
    """A page has hundreds, and is drawn again as it fills. A template for each would cost several times as much."""
    if not cell.trials:
        return SafeString("<td></td>")
    outcome = cell.worst.outcome
    label = "" if cell.score and outcome.kind == "pass" else show_controls(clip(outcome.label, 80))
    return format_html(
        '<td class="case-cell" data-outcome="{}"><a href="{}" data-panel>{}<span><span>{}</span> {}</span></a></td>',
        outcome.kind,
        cell.worst.address,
        icon(_ICONS[outcome.kind]),
        cell.score,
        label,
    )
