"""A lane's settings. A field with an error keeps its saved value; the others are saved all the same."""

import json
from dataclasses import dataclass
from typing import Any

from django import forms

from playground.connections.endpoints import Endpoint
from playground.connections.lanes import move_lane
from playground.pages.support.fields import Fields, Texts, clean_fields, tick
from playground.pages.support.numbers import FractionField, WholeNumberField
from playground.sessions.draft import Lane
from playground.sessions.models import Session
from translators.errors import InputError
from translators.profiles import resolve_profile
from translators.reading.documents import read_json
from translators.registry import DIALECTS
from translators.target import Target
from translators.values import JsonObject


class JsonObjectField(forms.CharField):
    def clean(self, value: Any) -> JsonObject:
        try:
            parsed = read_json(value) if value and value.strip() else {}
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        if not isinstance(parsed, dict):
            raise forms.ValidationError('Enter an object, such as {"top_p": 0.9}.')
        return parsed


class LaneForm(forms.Form):
    connection = forms.CharField()
    dialect = forms.ChoiceField(choices=[(dialect.id, dialect.label) for dialect in DIALECTS.values()])
    model = forms.CharField(max_length=300, required=False)
    stream = forms.BooleanField(required=False)
    strict = forms.BooleanField(required=False)
    max_tokens = WholeNumberField(min_value=1, max_value=100_000_000, required=False)
    temperature = FractionField(min_value=0, required=False)
    reasoning_effort = forms.CharField(max_length=40, required=False, empty_value=None)
    extra_body = JsonObjectField(required=False)
    as_authored = forms.BooleanField(required=False)
    legacy_functions = forms.BooleanField(required=False)
    recover_leaked_calls = forms.BooleanField(required=False)
    ask_for_native_calls = forms.BooleanField(required=False)
    betas = forms.RegexField(
        r"\A[A-Za-z0-9_., -]*\Z",
        max_length=2000,
        required=False,
        strip=True,
        error_messages={"invalid": "Enter the features' names, separated by commas."},
    )
    profile_overrides = JsonObjectField(required=False)

    def __init__(self, data: Any, lane: Lane, endpoints: dict[str, Endpoint]) -> None:
        super().__init__(data)
        self._lane, self._endpoints = lane, endpoints

    def clean_connection(self) -> str:
        reference: str = self.cleaned_data["connection"]
        if reference not in {*self._endpoints, self._lane.connection}:
            raise forms.ValidationError("This connection no longer exists. Choose another.")
        return reference

    def clean_profile_overrides(self) -> JsonObject:
        overrides: JsonObject = self.cleaned_data["profile_overrides"]
        if problems := resolve_profile(Target(self._lane.dialect, profile_overrides=overrides)).ignored_overrides:
            raise forms.ValidationError(list(problems))
        return overrides


@dataclass
class LaneFields(Fields):
    session: Session
    lane: Lane
    endpoints: dict[str, Endpoint]

    def texts(self) -> Texts:
        return {name: _as_text(getattr(self.lane, name)) for name in LaneForm.base_fields}

    def store(self, texts: Texts) -> Texts:
        values, errors = clean_fields(LaneForm(texts, self.lane, self.endpoints))
        lanes, reference = self.session.draft.lanes, values.pop("connection", self.lane.connection)
        place = lanes.index(self.lane)
        self.lane = self.lane.model_copy(update=values)
        if reference != self.lane.connection:
            self.lane = move_lane(self.session, self.lane, self.endpoints[reference])
        lanes[place] = self.lane
        return errors


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return json.dumps(value, indent=2, ensure_ascii=False) if value else ""
    return tick(value) if value is None or isinstance(value, bool) else str(value)
