"""Tells which dialect a raw request is in: by its address if that is known, else by the marks in its body."""

import re
from collections import Counter
from typing import Any

from translators.registry import DIALECTS
from translators.specification import RequestMarks
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

_SHARERS = Counter(dialect.parser.HISTORY_FIELD for dialect in DIALECTS.values())
# A field that few dialects have says more than one that many have.
HISTORY_FIELDS = sorted(_SHARERS, key=_SHARERS.__getitem__)


def detect_request_dialect(body: Any, url: str = "") -> str | None:
    """The address wins over the body: a body in the wrong dialect is what `check_request` is there to find."""
    for dialect in DIALECTS.values():
        if dialect.route.recognises(url):
            return dialect.id
    fields = as_object(body)
    history_field = next((name for name in HISTORY_FIELDS if name in fields), None)
    candidates = [dialect for dialect in DIALECTS.values() if history_field == dialect.parser.HISTORY_FIELD]
    if history_field is None:
        return None
    messages = list(map(as_object, as_list(fields[history_field])))
    return max(candidates, key=lambda dialect: _weigh(dialect.request_marks, fields, messages)).id


def _weigh(marks: RequestMarks, body: JsonObject, messages: list[JsonObject]) -> tuple[int, bool]:
    count = sum(name in body for name in marks.fields) + (body.get("tool_choice") in marks.choices)
    count += sum(marks.in_tool(as_object(tool)) for tool in as_list(body.get("tools")))
    for message in messages:
        count += marks.in_message(message)
        if marks.types:
            count += sum(
                as_object(item).get("type") in marks.types for item in (message, *as_list(message.get("content")))
            )
    return count, re.fullmatch(marks.models, as_string(body.get("model"))) is not None
