from django import template

from playground.pages.board.board import Board
from playground.pages.trials.forms import write_value
from playground.trials.judging import judge
from playground.trials.tally import Tally, Trial

register = template.Library()
register.filter("judge", judge)
register.filter("write_value", write_value)

PLOT_ROWS = 5


@register.filter
def trials_ended(board: Board) -> int:
    return sum(len(column.tally.trials) for column in board.columns if column.tally)


@register.filter
def trials_planned(board: Board) -> int:
    return sum(column.tally.planned for column in board.columns if column.tally)


@register.filter
def slowest_ms(board: Board) -> float:
    """The end of the scale that all the lanes' plots share."""
    return max((column.tally.slowest_ms for column in board.columns if column.tally), default=0)


@register.filter
def plot(tally: Tally, scale_ms: float) -> list[tuple[Trial, str, int]]:
    """Each judged trial with its place along the scale, and a row that keeps equal times apart."""
    return [
        (trial, f"{100 * (trial.duration_ms or 0) / (scale_ms or 1):.1f}%", 6 + 7 * (trial.number % PLOT_ROWS))
        for trial in tally.judged_trials
    ]
