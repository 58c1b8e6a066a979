"""The connection form. It never shows a stored key, and never lets one follow a changed host."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx
from django import forms
from django.contrib.auth.models import User

from playground.accounts.roles import is_admin
from playground.connections.models import Connection, Credentials
from translators.providers import PROVIDERS, origin_of
from translators.redaction import redact_url

_HEADER_LINE = re.compile(r"([A-Za-z0-9!#$%&'*+.^_`|~-]+)\s*:\s*([ -~]+)")
_TRANSPORT_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding"}


class ConnectionForm(forms.Form):
    provider = forms.ChoiceField(choices=[(row.id, row.label) for row in PROVIDERS.values()])
    name = forms.CharField(max_length=80, required=False)
    base_url = forms.CharField(max_length=500, required=False)
    key = forms.CharField(max_length=8000, required=False)
    headers = forms.CharField(max_length=8000, required=False)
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
        if placeholder := re.search(r"\{\w+\}", url):
            raise forms.ValidationError(f"Enter {url} with your own value in place of {placeholder[0]}.")
        try:
            parts = httpx.URL(url)
            fits = parts.scheme in {"http", "https"} and parts.host and urlsplit(url).port != 0 and " " not in url
        except (httpx.InvalidURL, ValueError):
            fits = False
        if not fits:
            raise forms.ValidationError("Enter an http:// or https:// address, such as http://localhost:8080/v1.")
        if parts.userinfo or parse_qsl(urlsplit(redact_url(url)).query) != parse_qsl(urlsplit(url).query):
            raise forms.ValidationError("The address is shown on pages, so put its credential in the key field.")
        return url

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"].removeprefix("Bearer ")
        if stray := re.search(r"[^!-~]", key):
            raise forms.ValidationError(f"Character {stray.start() + 1} is a space or not ASCII. Copy the key again.")
        return key

    def clean_headers(self) -> dict[str, str]:
        headers = {}
        for number, line in enumerate(self.cleaned_data["headers"].splitlines(), 1):
            if not line.strip():
                continue
            if not (match := _HEADER_LINE.fullmatch(line.strip())):
                raise forms.ValidationError(f"Line {number} is not of the form Name: value, in ASCII.")
            if match[1].lower() in _TRANSPORT_HEADERS:
                raise forms.ValidationError(f"Line {number}: {match[1]} is set by Toolwire and cannot be changed.")
            headers[match[1].lower()] = match[2]
        return headers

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
