from django import template

from playground.portability.errors import places_in_exchange

register = template.Library()
register.filter("error_places", places_in_exchange)
