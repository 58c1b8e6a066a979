"""The site's address patterns."""

import re

from django.urls import URLResolver, get_resolver

_ARGUMENT = re.compile(r"<(?:\w+:)?(\w+)>")


def list_patterns(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            yield from list_patterns(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)


def fill(pattern, value_of):
    return _ARGUMENT.sub(lambda match: str(value_of(match[1])), pattern)
