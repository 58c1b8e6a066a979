from django import template

from playground.pages.board.board import Board, Column
from playground.pages.board.cards import Card
from playground.pages.conversations.prompt import choice_field, prompt_editor
from playground.pages.conversations.results import NextTurn, ResultBox, box_for, open_turn
from playground.pages.conversations.transcript import sent_in

register = template.Library()
register.simple_tag(prompt_editor)
register.simple_tag(sent_in)
register.filter("choice_field", choice_field)


@register.simple_tag
def result_box(board: Board, column: Column, card: Card) -> ResultBox | None:
    exchange = open_turn(board, column)
    if exchange is None or exchange.id != card.exchange_id or card.call is None:
        return None
    return box_for(exchange, card.call, board.inputs)


@register.simple_tag
def next_turn(board: Board, column: Column) -> NextTurn | None:
    exchange = open_turn(board, column)
    return NextTurn(board, column, exchange, board.run.inputs) if exchange and board.run else None
