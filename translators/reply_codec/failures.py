"""Every provider's error shapes, and whose fault each kind of failure is."""

import html
import re
from dataclasses import dataclass
from typing import Any

from translators.findings import Blame
from translators.findings.reply_codes import PROVIDER_ERROR
from translators.json_text import JsonError, load_json
from translators.reply import ReplyError
from translators.reply_codec.wire_values import as_count, as_label, excerpt
from translators.text import well_formed
from translators.untyped import as_object, as_objects, as_string
from translators.values import JsonObject

_MESSAGE_KEYS = (
    "message",
    "Message",
    "detail",
    "error_description",
    "errorMessage",
    "error_msg",
    "msg",
    "status_msg",
    "title",
)
_WAIT = re.compile(r"(?:try again|retry) (?:in|after) (?:(\d{1,6})m)?(\d{1,9}(?:\.\d+)?) ?(ms|s)", re.IGNORECASE)
_PAGE_TITLE = re.compile(r"<(?:title|h1|message)\b[^<>]{0,200}>([^<]{1,200})<", re.IGNORECASE)
_SEARCHED_CHARACTERS = 10_000


@dataclass(frozen=True)
class _Cause:
    # Searched in the error's code and type.
    pattern: str
    statuses: tuple[int, ...]
    blame: Blame
    hint: str


_CAUSES = (
    _Cause(
        "tool_use_failed|malformed_|unexpected_tool_call|too_many_tool_calls|schema_enforcement|modelError",
        (),
        "model",
        "The model wrote a call that the provider could not accept. Run it again, or simplify the tool's schema.",
    ),
    _Cause(
        "insufficient_quota|billing|spend_limit", (402,), "request", "Check the account's credit and spending limit."
    ),
    _Cause("rate_?limit|throttl|resource_exhausted|quota", (429,), "provider", "Wait, then try again."),
    _Cause(
        "auth|permission|access_?denied|api_key",
        (401, 403),
        "request",
        "Check the API key, and that it has access to this model at this provider.",
    ),
    _Cause("not_?found", (404, 405), "request", "Check the model's name, the base URL and the dialect."),
    _Cause("context_length|too_large", (413,), "request", "Shorten the conversation or send fewer tools."),
    _Cause("overloaded|unavailable|timeout", (408, 409, 424, 499), "provider", PROVIDER_ERROR.hint),
    _Cause(
        "invalid|validation|bad_?request|missing_thought_signature|failed_precondition",
        tuple(range(400, 500)),
        "request",
        "The provider refused the request. Change what its message names; sending it again will not help.",
    ),
    _Cause("redirect", tuple(range(300, 400)), "request", "Redirects are not followed. Use the final base URL."),
)


@dataclass(frozen=True)
class Failure:
    error: ReplyError
    # The error's code and type together, from which the blame is told.
    labels: str = ""
    # The status that the body states, for an error under HTTP 200.
    status: int | None = None
    # What else the body says that helps.
    note: str = ""

    def judge(self, http_status: int) -> tuple[Blame, str]:
        status = http_status if http_status >= 300 else self.status
        is_unparsed_call = "error parsing tool call" in (self.error.message or "")
        labels = "tool_use_failed" if is_unparsed_call else self.labels
        if self.error.refuses_key:
            status = 401
        for cause in _CAUSES:
            is_overruled = cause.blame == "request" and (status or 0) >= 500
            if status in cause.statuses or (re.search(cause.pattern, labels, re.IGNORECASE) and not is_overruled):
                return cause.blame, cause.hint
        return "provider", PROVIDER_ERROR.hint


def named_failure(code: str, message: str = "") -> Failure:
    return Failure(ReplyError(message=well_formed(message) or None, code=code or None), code)


def looks_like_error(payload: JsonObject) -> bool:
    """For a body that the dialect does not know: errors with no `error` field."""
    is_tagged = "error" in (payload.get("type"), payload.get("object"), payload.get("event_type"))
    return (
        is_tagged
        or bool(payload.get("errors"))
        or any(payload.get(key) and not isinstance(payload[key], dict) for key in _MESSAGE_KEYS)
    )


def read_failure(payload: JsonObject, frame_name: str = "") -> Failure:
    inner = payload.get("error") or payload.get("errors") or payload.get("detail") or payload.get("base_resp")
    # A gateway may pass on the upstream's whole body as its own error.
    if as_object(inner).get("error") and not _read_message(as_object(inner))[0]:
        inner = as_object(inner)["error"]
    is_field_list = isinstance(payload.get("detail"), list)
    fields = payload if is_field_list else next(iter(as_objects(inner)), payload)
    message, param = _read_message(fields)
    message = message or "; ".join(filter(None, map(as_string, inner if isinstance(inner, list) else [inner])))
    message = message or _read_message(payload)[0]
    labels = [as_label(fields.get(key)) for key in ("code", "status", "type", "__type")] + [frame_name]
    labels = [label for label in labels if label and label != "error"]
    statuses = [
        int(label) for label in [*labels, as_label(fields.get("status_code"))] if re.fullmatch(r"[45]\d\d", label)
    ]
    error = ReplyError(
        message=well_formed(message) or None,
        code=min(labels, key=str.isdigit, default=None),
        param=as_label(fields.get("param")) or well_formed(param) or _violated_field(fields) or None,
        retry_after_s=_read_wait(fields, message),
    )
    return Failure(error, " ".join(labels), next(iter(statuses), None), _read_note(fields))


def read_page(text: str) -> Failure:
    """A body that is not JSON. Plain text is the provider's own words; a page's markup is not."""
    text = text.strip()
    if not text:
        return Failure(ReplyError(), note="The body is empty.")
    if text.startswith("<"):
        title = _PAGE_TITLE.search(text[:_SEARCHED_CHARACTERS])
        titled = f" titled “{html.unescape(title[1]).strip()}”" if title else ""
        return Failure(ReplyError(), note=f"The body is a web page{titled}, probably from a proxy or a wrong base URL.")
    if not text[:200].replace("\n", "").replace("\r", "").replace("\t", "").isprintable() or "\ufffd" in text[:200]:
        return Failure(ReplyError(), note="The body is not text. It may still be compressed.")
    return Failure(ReplyError(message=excerpt(text, _SEARCHED_CHARACTERS), retry_after_s=_read_wait({}, text)))


def _read_message(fields: JsonObject) -> tuple[str, str]:
    """Return the message, and the field that it names if it is a list of validation errors."""
    for key in _MESSAGE_KEYS:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value, ""
        problems = as_objects(as_object(value).get("detail", value))
        if messages := [as_string(problem.get("msg")) for problem in problems if problem.get("msg")]:
            place = problems[0].get("loc")
            steps = map(as_label, place if isinstance(place, list) else [])
            return "; ".join(messages), ".".join(steps).removeprefix("body.")
    return "", ""


def _violated_field(fields: JsonObject) -> str:
    violations = (v for detail in as_objects(fields.get("details")) for v in as_objects(detail.get("fieldViolations")))
    return as_label(next(violations, {}).get("field"))


def _read_wait(fields: JsonObject, message: str) -> float | None:
    """The first wait that is more than zero: Google rounds `retryDelay` down, and is exact in its message."""
    if seconds := as_count(fields.get("retry_after")):
        return seconds
    delays = [f"retry in {as_string(detail.get('retryDelay'))}" for detail in as_objects(fields.get("details"))]
    for wait in _WAIT.finditer(" ".join([*delays, message[:_SEARCHED_CHARACTERS]])):
        if wait_s := int(wait[1] or 0) * 60 + float(wait[2]) / (1000 if wait[3].lower() == "ms" else 1):
            return wait_s
    return None


def _read_note(fields: JsonObject) -> str:
    if generation := as_string(fields.get("failed_generation")):
        return f"The model wrote: {excerpt(generation, 500)}"
    # OpenRouter's own message is only "Provider returned error".
    upstream: Any = as_object(fields.get("metadata")).get("raw")
    if not isinstance(upstream, str):
        return ""
    try:
        upstream = _read_message(as_object(as_object(load_json(upstream, lenient=True)).get("error")))[0] or upstream
    except JsonError:
        upstream = upstream.strip()
    return f"The upstream host said: {excerpt(upstream, 500)}"


def holds_error(payload: JsonObject) -> bool:
    """Some hosts send `error: null`, or an error object with nothing in it, beside a good reply."""
    # MiniMax reports under HTTP 200, with a status of 0 for success.
    error = payload.get("error") or as_object(payload.get("base_resp")).get("status_code")
    return any(as_object(error).values()) if isinstance(error, dict) else bool(error)
