"""Gives templates the markup that live appends use."""

from django import template

from playground.pages.board import markup

register = template.Library()
register.filter("block_html", markup.block_html)
register.filter("rows_html", markup.rows_html)
register.filter("size_text", markup.size_text)
