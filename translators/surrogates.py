"""Halves of surrogate pairs, which Python and JSON allow in a string and UTF-8 cannot hold."""

import re

SURROGATE = re.compile("[\ud800-\udfff]")
ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
