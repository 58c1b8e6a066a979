"""The forms for an expectation and for a repeat."""

import json
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from playground.base.limits import MAX_REPEATS
from playground.base.refusal import Refusal
from playground.sessions.expectation import ArgumentRule, Expectation, ExpectedCall, Match
from playground.trials.repeating import MAX_CONCURRENCY
from translators.errors import InputError
from translators.reading.documents import read_json


class RepeatForm(forms.Form):
    trials = forms.IntegerField(
        min_value=2, max_value=MAX_REPEATS, error_messages={"max_value": f"The limit is {MAX_REPEATS} repeats."}
    )
    concurrency = forms.IntegerField(min_value=1, max_value=MAX_CONCURRENCY)


def read_expectation(data: QueryDict) -> Expectation:
    """Each `call` field names a tool; `pointer-N`, `match-N` and `value-N` list the rules of call N."""
    calls = []
    for index, name in enumerate(data.getlist("call")):
        columns = [data.getlist(f"{field}-{index}") for field in ("pointer", "match", "value")]
        if len(set(map(len, columns))) > 1 or not set(columns[1]) <= set(get_args(Match)):
            raise Refusal("The expectation's form is incomplete. Reload and try again.")
        rules = [
            {"pointer": "/" + pointer.strip().removeprefix("/"), "match": match, "value": read_value(value)}
            for pointer, match, value in zip(*columns, strict=True)
        ]
        calls.append(ExpectedCall(name=name, arguments=tuple(map(ArgumentRule.model_validate, rules))))
    return Expectation(calls=tuple(calls))


def read_value(text: str) -> Any:
    """JSON if it is JSON, else the text itself, so that Paris needs no quotes."""
    try:
        return read_json(text)
    except InputError:
        return text


def write_value(value: Any) -> str:
    """The inverse of `read_value`, on one line."""
    is_plain = isinstance(value, str) and value.isprintable() and read_value(value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)
