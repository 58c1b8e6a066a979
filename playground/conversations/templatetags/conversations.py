from django import template

from playground.conversations.prompt import choice_field, prompt_editor

register = template.Library()
register.simple_tag(prompt_editor)
register.filter("choice_field", choice_field)
