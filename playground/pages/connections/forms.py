"""The connection form. It never shows a stored key, and never lets one follow a changed host."""

import re
from typing import Any

from django import forms
from django.contrib.auth.models import User

from playground.accounts.roles import is_admin
from playground.connections.base_urls import MAX_URL_LENGTH, fault_in_base_url
from playground.connections.models import Connection, Credentials
from playground.pages.support.headers import HeadersField
from translators.providers import PROVIDERS, origin_of


class ConnectionForm(forms.Form):
    provider = forms.ChoiceField(choices=[(row.id, row.label) for row in PROVIDERS.values()])
    name = forms.CharField(max_length=80, required=False)
    base_url = forms.CharField(max_length=MAX_URL_LENGTH, required=False)
    key = forms.CharField(max_length=8000, required=False)
    headers = HeadersField()
    forget_credentials = forms.BooleanField(required=False)
    is_team = forms.BooleanField(required=False)

    def __init__(self, data: Any, connection: Connection, user: User | None = None) -> None:
        initial = {"provider": connection.provider, "name": connection.name, "base_url": connection.base_url}
        super().__init__(data, initial=initial)
        self.connection, self.user = connection, user
        self.stored = connection.read_credentials() or Credentials()

    def clean_base_url(self) -> str:
        provider = PROVIDERS.get(self.cleaned_data.get("provider", ""))
        url: str = self.cleaned_data["base_url"] or (provider.base_url if provider else "")
        if fault := fault_in_base_url(url, place_for_key="the key field"):
            raise forms.ValidationError(fault)
        return url

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"].removeprefix("Bearer ")
        if stray := re.search(r"[^!-~]", key):
            raise forms.ValidationError(f"Character {stray.start() + 1} is a space or not ASCII. Copy the key again.")
        return key

    def clean_is_team(self) -> bool:
        if self.cleaned_data["is_team"] and not is_admin(self.user):
            raise forms.ValidationError("Only an admin can make a team connection.")
        return bool(self.cleaned_data["is_team"])

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("forget_credentials"):
            self.stored = Credentials()
        if "base_url" in data and origin_of(data["base_url"]) != origin_of(self.connection.base_url):
            for name in ("key", "headers"):
                if getattr(self.stored, name) and name in data and not data[name]:
                    self.add_error(name, "What is saved here is bound to the old host. Enter it again, or forget it.")
        return data

    def save(self) -> None:
        data, connection = self.cleaned_data, self.connection
        connection.provider, connection.base_url = data["provider"], data["base_url"]
        connection.name = data["name"] or PROVIDERS[data["provider"]].label
        connection.is_team, connection.owner = data["is_team"], None if data["is_team"] else self.user
        key, headers = data["key"] or self.stored.key, data["headers"] or self.stored.headers
        connection.store_credentials(Credentials(key=key, headers=headers))
        connection.save()
