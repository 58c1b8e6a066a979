"""Credentials that their surroundings give away: a field, a variable, a header line, a flag or a URL.

Only a value that is text is ever taken, so a schema's property named `api_key` stays. No match takes in a quote that
ends a string, so JSON is still JSON afterwards.
"""

import re
from collections.abc import Iterator

from translators.redaction.escapes import QUOTES, SLICE_BYTES, search_in_slices
from translators.redaction.names import Holds, is_credential_header, is_placeholder, looks_random, what_name_holds
from translators.redaction.tokens import Sighting, find_tokens


def _compile(pattern: str) -> re.Pattern[bytes]:
    """`«` stands for the double quotes of every depth."""
    return re.compile(pattern.replace("«", r'"\x01-\x03').encode())


# These are matched against text in lower case.
_NAME_END = _compile(
    r"(?:key|token|secret|pass(?:word|wd|phrase)?|pwd|credentials?|auth(?:orization)?|cookie|jwt|bearer|vk|sig(?:nature)?)"
    r"(?P<quote>[«']?)(?P<sign>\]?[ \t]{0,40}+(?::=|=>|:|=(?!=))\s{0,40}+|,\s{0,40}+[«]value[«]: ?| is |>| )"
)
_SCHEME = _compile(r"(?:bearer|basic|token|key) ")
_BEARER = _compile(r"bearer ([\w.~+/=-]{16,8000}+)")
# Azure's database users are written `user@server`.
_USER_IN_URL = _compile(
    r"://([^\s«'/:@<>]{0,200}+(?:@[\w.-]{1,100}+(?=:[^\s«'/<>]{1,400}@))?)(?::([^\s«'/<>]{1,400}))?@(?=[\w\[$])"
)
# Outside web addresses people leave a slash in a password unescaped. Digits before one are a port.
_SLASH_IN_PASSWORD = _compile(
    r"://(?<!http://)(?<!https://)[\w.@-]{0,200}+:(?!\d{1,5}/)([^\s«'/<>]{0,200}+/[^\s«'<>@]{0,200}+)@(?=[\w\[$])"
)
# Go's MySQL driver takes `user:password@tcp(host)`.
_DSN_HOST = _compile(r"@(?:tcp|unix)\(")
_DSN_USER = _compile(r"\w:(?!//)([^\s«']{1,200}+)\Z")
# Hosted MCP servers put the key in the path, where other addresses have ids and hashes.
_MCP_URL = _compile(r"://(?:mcp\.[\w./=:-]{1,500}+|[\w./=:-]{1,500}/(?:mcp|sse)(?![\w./-]))")
_LONG_STEP = _compile(r"/([\w=-]{24,}+)")
_USER_IN_COMMAND = _compile(r" -(?:u|-user) [«']?[\w.@-]{0,100}+:([^\s«']{1,400}+)")
_CONTAINER = _compile(
    r"(auth(?:entication|orization)?|credentials?|secrets?|api_?keys?|headers)[«']?\s?[:=]\s{0,8}+([{\[])"
)

_NAME = _compile(r"[\w.-]*+")
_BARE_VALUE = _compile(r"[^\s«'`,;&<>(){}\[\]\\]{1,8000}+")
_REST_OF_PASSWORD = _compile(r"(?:[^\s«'`,;&\\]|&(?!&|\w{1,60}+=)){0,400}+")
_CALL = _compile(r"(?:[a-z_][\w.]*+|[A-Z][A-Za-z_.]*+)[(\[]")
# PostgreSQL's other form of connection string: `host=db user=app password=…`.
_PAIR_BEFORE = _compile(r"\b(?:host|port|user|dbname)=[^\s,]{1,200}+ \Z")
_PAIR_AFTER = _compile(r"[^\s,]{1,400}+ (?:host|port|user|dbname|sslmode)=")
_CONNECTION_VALUE = _compile(r"\{[^«}\n]{1,400}+\}|[^«'`;\n]{1,400}+(?=;)|[^\s«'`;]{1,400}+")
_QUOTED_VALUE = {
    quote: re.compile(rb"[^%b\n]{1,8000}+(?=%b|\Z)" % (QUOTES[: depth + 1], bytes([quote])))
    for depth, quote in enumerate(QUOTES)
} | {ord("'"): _compile(r"[^«'\n]{1,8000}+(?='|\Z)")}
_WHOLE_KEY = _compile(r"[+.][\w+/=~.-]{18,400}[\w/=~-][«']")
_MEMBER = _compile(r"([{\[])|([}\]])|([«'])([^«'\n]{0,8000}+)\3(\s?:)?")
_INNER_NAME = re.compile(r"key|value|token|pass|pwd|data", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z_$][A-Za-z_.$!?:|-]*+(?:\d{1,3}|\d[._][\w.]+)?|\d{1,5}|[\W_]+")
_DESCRIPTION = re.compile(r"[Pp]ass(?:word|phrase)|^[A-Z][a-z]* ")
_LONGEST_NAME = 60
_SHORTEST_VALUE = 4
_CONTAINER_BYTES = SLICE_BYTES // 8


def find_assignments(text: bytes) -> Iterator[Sighting]:
    lowered = b"".join([text[at : at + SLICE_BYTES].lower() for at in range(0, len(text), SLICE_BYTES)])
    reached = 0
    for ending in search_in_slices(_NAME_END, lowered):
        if ending.start() >= reached and (sighting := _read_assignment(text, lowered, ending)):
            reached = sighting.end
            yield sighting
    for opening in search_in_slices(_CONTAINER, lowered):
        yield from _read_container(text, opening, _next_container(lowered, opening))
    for match in search_in_slices(_BEARER, lowered):
        if looks_random(token := _text(text, *match.span(1))) and not is_placeholder(token):
            yield Sighting(*match.span(1), "a bearer token")
    yield from _find_in_addresses(text)


def may_end_in_container(text: bytes) -> bool:
    """Whether what follows this text could be a credential because of a name in it, such as `headers`."""
    return bool(_CONTAINER.search(text[-_CONTAINER_BYTES - _LONGEST_NAME :].lower()))


def _find_in_addresses(text: bytes) -> Iterator[Sighting]:
    for match in search_in_slices(_SLASH_IN_PASSWORD, text):
        if not is_placeholder(_text(text, *match.span(1))):
            yield Sighting(*match.span(1), "a password in a URL")
    for host in search_in_slices(_DSN_HOST, text):
        user = _DSN_USER.search(text, max(0, host.start() - 200), host.start())
        if user and not is_placeholder(_text(text, *user.span(1))):
            yield Sighting(*user.span(1), "a password in a connection string")
    for match in search_in_slices(_USER_IN_URL, text):
        if match[2] and not is_placeholder(_text(text, *match.span(2))):
            yield Sighting(*match.span(2), "a password in a URL")
        elif not match[2] and looks_random(_text(text, *match.span(1))):
            yield Sighting(*match.span(1), "a token in a URL")
    for match in search_in_slices(_MCP_URL, text):
        for step in _LONG_STEP.finditer(text, *match.span()):
            if looks_random(_text(text, *step.span(1))):
                yield Sighting(*step.span(1), "a token in a URL")
    for match in search_in_slices(_USER_IN_COMMAND, text):
        is_curl = b"curl" in text[max(0, match.start() - 400) : match.start()]
        if is_curl and not is_placeholder(_text(text, *match.span(1))):
            yield Sighting(*match.span(1), "a password in a command")


def _read_assignment(text: bytes, lowered: bytes, ending: re.Match[bytes]) -> Sighting | None:
    name_end, sign, at = ending.start("quote"), ending["sign"], ending.end()
    before = text[max(0, name_end - _LONGEST_NAME) : name_end]
    backwards = _NAME.match(before[::-1])
    name_start = name_end - (backwards.end() if backwards else 0)
    name, lead = _text(text, name_start, name_end), text[max(0, name_start - 3) : name_start]
    if (sign == b">" and not lead.endswith(b"<")) or b"? " in lead:
        return None
    holds = what_name_holds(name)
    if sign == b" " and not name.startswith("--"):
        # As in `aws configure set NAME VALUE` and a .netrc file. Prose has this form too, so the value must tell.
        is_certain = holds in (Holds.A_KEY, Holds.A_PASSWORD) and ("_" in name or name == "password")
        holds = Holds.PERHAPS_A_KEY if is_certain else Holds.NOTHING
    in_query = sign == b"=" and lead.endswith((b"?", b"&"))
    in_connection_string = sign == b"=" and (lead.rstrip().endswith(b";") or name == "Password")
    if in_query and holds is Holds.NOTHING and name.lower().endswith(("key", "sig", "signature")):
        holds = Holds.PERHAPS_A_KEY
    elif in_query and holds is Holds.PERHAPS_A_KEY:
        holds = Holds.A_KEY
    elif in_connection_string and name.lower() == "pwd":
        holds = Holds.A_PASSWORD
    if holds is Holds.NOTHING or at >= len(text):
        return None

    is_quoted = text[at] in _QUOTED_VALUE
    if is_quoted:
        pattern, at = _QUOTED_VALUE[text[at]], at + 1
        # The quote may be the end of a string, as in `"Password: ", `.
        if not ending["quote"] and text[at : at + 1] in b",:;)]}+. \t\r" and not _WHOLE_KEY.match(text, at):
            return None
    elif ending["quote"] or b"\n" in sign:
        return None
    else:
        pattern = _CONNECTION_VALUE if in_connection_string and holds is Holds.A_PASSWORD else _BARE_VALUE
    scheme = _SCHEME.match(lowered, at)
    if not (match := pattern.match(text, scheme.end() if scheme else at)):
        return None
    start, end = match.span()
    value = _text(text, start, end)
    if (sign == b">" and not text.startswith(b"</", end)) or _letters(value) in _letters(name):
        # A tag that never closes is a placeholder, and `REFRESH_TOKEN = "refresh_token"` only names a field.
        return None
    if pattern is _BARE_VALUE:
        is_variable = sign == b"=" and name.isupper()
        in_pairs = sign == b"=" and (
            _PAIR_BEFORE.search(text, max(0, name_start - 220), name_start) or _PAIR_AFTER.match(text, at)
        )
        if holds is Holds.A_PASSWORD and (is_variable or in_pairs) and not in_query and not _CALL.match(text, at):
            # A password can hold what ends a value in code.
            rest = _REST_OF_PASSWORD.match(text, end)
            end = rest.end() if rest else end
            value = _text(text, start, end)
        is_literal = in_query or sign == b">" or is_variable or in_pairs
        is_code = text[end : end + 1] in (b"(", b"[") or (not is_literal and _CODE.fullmatch(value[:100]))
        if is_code or (_is_path(value) and not in_query and sign != b">"):
            return None
    elif pattern is _CONNECTION_VALUE and len(value) > _SHORTEST_VALUE and not value[1:-1].isidentifier():
        # ODBC quotes a password with braces, which elsewhere mark a placeholder.
        value = value.strip("{}")
    return Sighting(start, end, _value_of(name)) if _is_secret(holds, value) else None


def _is_path(value: str) -> bool:
    """A key can start like one, but has a long run of mixed case and digits."""
    steps = value.split("/")
    return value.startswith(("/", "~", ".")) and not any(looks_random(step) and not step.islower() for step in steps)


def _next_container(lowered: bytes, opening: re.Match[bytes]) -> int:
    """Each container is read up to the next one, so that no text is read twice."""
    limit = opening.end() + _CONTAINER_BYTES
    following = _CONTAINER.search(lowered, opening.end(), limit)
    return following.start() if following else limit


def _read_container(text: bytes, opening: re.Match[bytes], limit: int) -> Iterator[Sighting]:
    """Inside `authentication`, a plain `key` is a credential, and inside `headers` any gateway's own may be."""
    container, depth, name = _text(text, *opening.span(1)), 1, ""
    holds_keys = container.lower().endswith(("keys", "secrets")) or (
        opening[2] == b"[" and what_name_holds(container) is Holds.A_KEY
    )
    for member in _MEMBER.finditer(text, opening.end(), limit):
        depth += bool(member[1]) - bool(member[2])
        value = _text(text, *member.span(4)) if member[3] else ""
        if not depth or (member[5] and value == "properties"):
            return
        if value and not member[5]:
            if container.lower() == "headers":
                is_own = name.lower().startswith("x-") and not name.lower().endswith("id")
                holds = Holds.A_KEY if is_credential_header(name) else Holds.PERHAPS_A_KEY if is_own else Holds.NOTHING
            elif _INNER_NAME.fullmatch(name):
                holds = Holds.A_KEY
            else:
                holds = Holds.PERHAPS_A_KEY if holds_keys else Holds.NOTHING
            if _is_secret(holds, value):
                yield Sighting(*member.span(4), _value_of(f"{container}.{name}"[:_LONGEST_NAME]))
        name = value if member[5] else ""


def _is_secret(holds: Holds, value: str) -> bool:
    if holds is Holds.NOTHING or len(value) < _SHORTEST_VALUE or is_placeholder(value):
        return False
    if holds is Holds.PERHAPS_A_KEY:
        return looks_random(value) or ("=" in value and any(map(looks_random, value.split("; "))))
    if " " in value:
        return holds is Holds.A_PASSWORD and not _DESCRIPTION.search(value)
    return not value.startswith(("http://", "https://", "arn:", "#/"))


def _value_of(name: str) -> str:
    is_safe = (
        re.fullmatch(r"[\w.-]+", name, re.ASCII) and not looks_random(name) and not any(find_tokens(name.encode()))
    )
    return f"the value of `{name.strip('.-')}`" if is_safe else "the value of a credential's field"


def _letters(text: str) -> str:
    return text[: 2 * _LONGEST_NAME].lower().replace("_", "").replace("-", "")


def _text(text: bytes, start: int, end: int) -> str:
    return text[start:end].decode(errors="replace")
