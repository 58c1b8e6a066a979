from django import template

from playground.comparison.answers import answers_of
from playground.comparison.verdict import Verdict, give_verdict
from playground.pages.board.board import Board
from playground.pages.board.cards import clip_json

register = template.Library()
register.filter("clip_json", clip_json)


@register.filter
def verdict(board: Board) -> Verdict | None:
    """None until two lanes have something to compare."""
    answers = [] if board.is_running else answers_of({column.letter: column.exchanges for column in board.columns})
    return give_verdict(answers) if len(answers) > 1 else None
