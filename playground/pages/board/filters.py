"""Gives templates the markup that live appends use."""

from django import template

from playground.pages.board import markup

register = template.Library()
register.filter("fragments_html", markup.fragments_html)
register.filter("pages_html", markup.pages_html)
register.filter("rows_html", markup.rows_html)
register.filter("size_text", markup.size_text)
