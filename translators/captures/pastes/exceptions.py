"""What an SDK's exception says of the provider's answer, where it quotes no body."""

import re

from translators.captures.pastes.sightings import SeenFailure
from translators.registry import DIALECTS
from translators.untyped import fields_beside

_STATUSES = {
    "BadRequest": 400, "InvalidRequest": 400, "InvalidArgument": 400, "ContextWindowExceeded": 400,
    "Authentication": 401, "Unauthorized": 401, "PermissionDenied": 403, "AccessDenied": 403, "ResourceNotFound": 404,
    "NotFound": 404, "UnprocessableEntity": 422, "ModelError": 424, "RateLimit": 429, "Throttling": 429,
    "ResourceExhausted": 429, "TooManyRequests": 429, "InternalServer": 500, "ServiceUnavailable": 503,
    "Overloaded": 529,
}  # fmt: skip
_CLASS = re.compile(rf"\b(?:({'|'.join(_STATUSES)})(?:Error|Exception)|(ValidationException|InvalidArgument))\b")
_STATUS = re.compile(
    r"(?:(?:error|status)[ _]?code\W{1,4}|status\W{1,4}|HTTP(?:/[\d.]++)? |(?:error|exception|failed)\W{1,4}|^\W{0,2})"
    r"([45]\d\d)\b(?![.:,]\d)|\b([45]\d\d) (?:Bad|Unauthorized|Forbidden|Not|Too Many|Client Error)\b",
    re.IGNORECASE | re.MULTILINE,
)
# The classes of other exceptions, such as `KeyError` or `APIConnectionError`, show that no provider answered.
_OPENING = re.compile(
    r"Error code: [45]\d\d - |API Error: [45]\d\d |\[[45]\d\d [A-Z][A-Za-z ]{2,30}\] "
    r"|An error occurred \((?P<code>\w++)\) when calling the \w++ operation[^:\n]{0,60}: "
    rf"|\b(?:(?:{'|'.join(_STATUSES)}|API|APIStatus|APICall|AI_APICall|Response)(?:Error|Exception)|ValidationException)"
    r"(?:\]?: |\(['\"])|(?:Error|Exception|InvalidArgument|ResourceExhausted): (?=[45]\d\d )"
)
_LEAD = re.compile(r"(?:[\w.]{0,80}(?:Error|Exception)(?:: | - )|Error code: |[45]\d\d (?:- )?)*+")
_TRAILER = re.compile(r" \((?:status code: -?\d++|(?:request_id|path): [^()\n]{0,300}?(?:type: (\w++))?)\)$")
_ANY_EXCEPTION = re.compile(r"^(?:Uncaught )?[\w.]{0,200}(?:Error|Exception)\b", re.MULTILINE)
_LONGEST_MESSAGE = 10_000
_VENDORS = {dialect.vendor: dialect.id for dialect in reversed([*DIALECTS.values()])}
_PACKAGE = re.compile(r"\b([a-z]++)\.[\w.]{0,60}(?:Error|Exception)\b|node_modules/@?([a-z]++)")


def status_in(words: str) -> int | None:
    """The status that some words state, or that the name of an exception's class stands for."""
    if stated := _STATUS.search(words):
        return int(stated[1] or stated[2])
    named = _CLASS.search(words)
    return _STATUSES.get(named[1], 400) if named else None


def read_exception(text: str, searched: str | None = None) -> tuple[SeenFailure, int] | None:
    """The first, since later ones only wrap it, and its offset. `searched` is `text` with parts blanked out."""
    opening = _OPENING.search(searched or text)
    if opening is None:
        return None
    line = text[opening.start() : opening.start() + _LONGEST_MESSAGE].partition("\n")[0].rstrip()
    inner = _OPENING.match(line, len(opening[0])) or opening
    message = line[len(opening[0]) + (len(inner[0]) if inner is not opening else 0) :]
    if opening[0].endswith(("('", '("')):
        message = message.removesuffix(f"{opening[0][-1]})").replace("\\'", "'")
    lead, trailer = _LEAD.match(message), _TRAILER.search(message)
    start, end = lead.end() if lead else 0, trailer.start() if trailer else len(message)
    status = status_in(line[: len(line) - len(message) + start + 2] + (trailer[0] if trailer else ""))
    error = {"message": message[start:end], "type": inner["code"] or (trailer and trailer[1])}
    return SeenFailure({"error": fields_beside(error)}, status), opening.start()


def find_other_exception(text: str) -> int | None:
    found = _ANY_EXCEPTION.search(text)
    return found.start() if found else None


def dialect_of_sdk(text: str) -> str | None:
    """An error body seldom shows its dialect, but the package that raised it does."""
    names = (match[1] or match[2] for match in _PACKAGE.finditer(text))
    return next(filter(None, (_VENDORS.get(name.replace("botocore", "bedrock")) for name in names)), None)
