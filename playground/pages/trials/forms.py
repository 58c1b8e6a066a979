"""The forms for an expectation and for a repeat."""

import json
from dataclasses import dataclass
from typing import Any, get_args

from django import forms
from django.http import QueryDict

from playground.base.limits import MAX_CONCURRENCY, MAX_REPEATS
from playground.base.refusal import Refusal
from playground.pages.support.fields import Fields, Texts
from playground.sessions.draft import Draft
from playground.sessions.expectation import ArgumentRule, Expectation, ExpectedCall, Match
from translators.errors import InputError
from translators.reading.documents import read_json


class RepeatForm(forms.Form):
    trials = forms.IntegerField(
        min_value=2, max_value=MAX_REPEATS, error_messages={"max_value": f"The limit is {MAX_REPEATS} repeats."}
    )
    concurrency = forms.IntegerField(min_value=1, max_value=MAX_CONCURRENCY)

    def __init__(self, data: Any, *, of_cases: bool = False) -> None:
        super().__init__(data)
        if of_cases:
            limit = {"max_value": f"The limit is {MAX_REPEATS} repeats."}
            self.fields["trials"] = forms.IntegerField(min_value=1, max_value=MAX_REPEATS, error_messages=limit)


class RestForm(forms.Form):
    concurrency = forms.IntegerField(min_value=1, max_value=MAX_CONCURRENCY)


@dataclass
class ExpectationFields(Fields):
    """Fields are named by their places, which mean the same for as long as the shape does."""

    draft: Draft
    # Of the expectation that the form was drawn for.
    shape: str
    # Empty for the prompt's.
    case_id: str = ""

    def texts(self) -> Texts:
        expectation = self.draft.expectation_of(self.case_id)
        if expectation is None or self.shape != shape_of(expectation):
            return {}
        texts = {}
        for index, call in enumerate(expectation.calls):
            texts[f"call-{index}"] = call.name
            for place, rule in enumerate(call.arguments):
                shown = {"pointer": rule.pointer[1:], "match": rule.match, "value": write_value(rule.value)}
                texts |= {f"{field}-{index}-{place}": text for field, text in shown.items()}
        return texts

    def store(self, texts: Texts) -> Texts:
        data = QueryDict(mutable=True)
        for name, text in (self.texts() | texts).items():
            data.appendlist(name.rpartition("-")[0], text)
        self.draft.expect(self.case_id, read_expectation(data))
        return {}


def shape_of(expectation: Expectation | None) -> str:
    return ".".join(str(len(call.arguments)) for call in expectation.calls) if expectation else ""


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
