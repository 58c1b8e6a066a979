"""Credentials that their own shape gives away: vendors' tokens and private keys."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from translators.redaction.escapes import search_in_slices


@dataclass(frozen=True, slots=True)
class Sighting:
    start: int
    end: int
    # What it is, in words that follow "removed".
    kind: str


_REST = r"[\w-]{20,2000}+"
_LETTERS = r"[A-Za-z0-9]{24,400}+"
# For each kind, its prefixes and what follows them.
_TOKENS = (
    ("an API key", "sk- xai- gsk_ csk- pplx- nvapi- tgp_v1_ tvly- lsv2_ pcsk_ jina_ vck_ sk_", _REST),
    ("an API key", "fw_ r8_ hf_ dapi", r"(?=[A-Za-z]{0,40}[\dA-Z])[A-Za-z0-9]{22,400}+(?![_-])"),
    ("a Google API key", "AIza", r"[\w-]{30,60}+(?![\w+/=-])"),
    ("a Google token", "ya29. GOCSPX- AQ.Ab", r"[\w.-]{20,2000}+"),
    ("an AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}(?![\w+/=])"),
    ("a Bedrock API key", "ABSK bedrock-api-key-", r"[A-Za-z0-9+/=]{60,4000}+"),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,400}+"),
    ("a GitLab token", "glpat- glrt- gldt- glptt-", _REST),
    ("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", _REST),
    ("a Slack webhook", "hooks.slack.com/services/", r"T\w{1,20}/B\w{1,20}/\w{20,60}"),
    ("a Stripe key", "rk_live_ rk_test_ whsec_", _LETTERS),
    ("a SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{30,64}"),
    ("a package registry's token", "npm_", _LETTERS),
    ("a package registry's token", "pypi-Ag dckr_pat_", _REST),
    ("an access token", "shpat_ shpss_ dop_v1_ lin_api_ ntn_ sbp_ sb_secret_ hvs. glsa_ sntrys_ ATATT3", _REST),
    ("a JSON web token", "eyJ", r"[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]{10,2000}+"),
)
_BY_PREFIX = {
    prefix.encode(): (kind, re.compile(rest.encode()))
    for kind, prefixes, rest in _TOKENS
    for prefix in prefixes.split()
}
# Grouped by their first letter, which halves the time of a search.
_PREFIX = re.compile(
    b"|".join(
        b"%b(?:%b)" % (first, b"|".join(re.escape(prefix[1:]) for prefix in prefixes))
        for first, prefixes in groupby(sorted(_BY_PREFIX), lambda prefix: prefix[:1])
    )
)
# A token starts a word, though Markdown's emphasis, a percent escape or a terminal's colour code may touch it.
_STARTS_WORD = re.compile(rb"(?:(?:\A|[^\w+-])_{0,3}|%[0-9A-Fa-f]{2}|\[[\d;]{0,9}m|\n[+-])\Z")
_UNLIKE_WORDS = re.compile(rb"[A-Za-z0-9]{20}|\d[A-Za-z]++\d|[A-Za-z]\d++[A-Za-z]|\d{8}")
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s{0,20}+")
_KEY_TO_ITS_END = re.compile(rb'(?:[^"\x01-\x03-]++|-(?!----))++(?=-----END)')
_KEY_CUT_SHORT = re.compile(rb"(?:\s*+[A-Za-z0-9+/=]{16,}+)++")
_KEY_LINE = re.compile(rb"[A-Za-z0-9+/]{16}")
_LONGEST_PRIVATE_KEY = 16_000


def find_tokens(text: bytes) -> Iterator[Sighting]:
    reached = 0
    for prefix in search_in_slices(_PREFIX, text):
        start = prefix.start()
        if start < reached or not _STARTS_WORD.search(text[max(0, start - 12) : start]):
            continue
        # Base64 holds slashes, and so any run of letters after one.
        if prefix[0].isalnum() and text[start - 1 : start] == b"/":
            continue
        kind, pattern = _BY_PREFIX[prefix[0]]
        if (rest := pattern.match(text, prefix.end())) and (prefix[0].isupper() or _UNLIKE_WORDS.search(rest[0])):
            reached = rest.end()
            yield Sighting(start, start + len(text[start:reached].rstrip(b".")), kind)
    for header in search_in_slices(_PRIVATE_KEY, text):
        bounds = text, header.end(), header.end() + _LONGEST_PRIVATE_KEY
        if (key := _KEY_TO_ITS_END.match(*bounds) or _KEY_CUT_SHORT.match(*bounds)) and _KEY_LINE.search(key[0]):
            yield Sighting(key.start(), key.start() + len(key[0].rstrip()), "a private key")
