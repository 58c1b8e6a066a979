"""Formats an expected value."""

from django import template

from playground.pages.trials.forms import write_value

register = template.Library()
register.filter("write_value", write_value)
