"""The form field for extra request headers."""

from typing import Any

from django import forms

from playground.connections.headers import read_header_lines
from translators.errors import InputError


class HeadersField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(max_length=8000, required=False)

    def clean(self, value: Any) -> dict[str, str]:
        try:
            return read_header_lines(super().clean(value).splitlines())
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
