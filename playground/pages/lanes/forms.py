"""A lane's settings. A field with an error keeps its saved value; the others are saved all the same."""

import json
from typing import Any

from django import forms

from playground.connections.endpoints import Endpoint
from playground.sessions.draft import Lane
from playground.simulator import SCENARIOS
from translators.errors import InputError
from translators.profiles import resolve_profile
from translators.reading.documents import read_json
from translators.registry import DIALECTS
from translators.target import Target
from translators.values import JsonObject


class JsonObjectField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return (json.dumps(value, indent=2, ensure_ascii=False) if value else "") if isinstance(value, dict) else value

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
    max_tokens = forms.IntegerField(min_value=1, max_value=100_000_000, required=False)
    temperature = forms.FloatField(min_value=0, required=False)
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
        super().__init__(data, initial=lane.model_dump())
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

    def changed_lane(self) -> Lane:
        self.is_valid()
        lane = self._lane.model_copy(update=self.cleaned_data)
        return lane if lane.connection == self._lane.connection else point_at(lane, self._endpoints[lane.connection])


def point_at(lane: Lane, endpoint: Endpoint) -> Lane:
    """Move a lane to an endpoint, with a dialect and a model that make sense there."""
    provider_id = endpoint.provider.id if endpoint.provider else None
    changes: JsonObject = {"connection": endpoint.reference, "provider": provider_id}
    if lane.dialect not in endpoint.dialects:
        changes["dialect"] = endpoint.dialects[0]
    if lane.provider != provider_id or not lane.model:
        changes["model"] = next(iter(known_models(endpoint)), "")
    return lane.model_copy(update=changes)


def known_models(endpoint: Endpoint) -> dict[str, str]:
    """Suggestions that need no request, each with a description if there is one."""
    if endpoint.provider is None:
        return {scenario.id: scenario.description for scenario in SCENARIOS.values()}
    return dict.fromkeys(endpoint.provider.models, "")
