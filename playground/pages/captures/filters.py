from typing import Any

from django import template

from playground.captures import codes
from playground.pages.board.board import Board
from translators.registry import DIALECTS

register = template.Library()


@register.simple_tag
def capture_on(board: Board) -> dict[str, Any]:
    exchange = next(column.last for column in board.columns if column.last and column.last.is_pasted)
    findings = exchange.request_findings
    return {
        "exchange": exchange,
        "dialect": DIALECTS[exchange.target.dialect],
        "dialects": DIALECTS.values(),
        "is_detected": all(finding.code != codes.DIALECT_CHOSEN.code for finding in findings),
        "problems": [finding for finding in findings if finding.severity != "info"],
    }
