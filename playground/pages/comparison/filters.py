"""Formats a compared value."""

from django import template

from playground.pages.board.cards import clip_json

register = template.Library()
register.filter("clip_json", clip_json)
