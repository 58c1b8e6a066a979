"""What the tool form posts.

Each field holds JSON text, because a browser's own fields rewrite line breaks and drop NUL. A field with an error
keeps its stored value while the others are saved.
"""

from typing import Any

from django import forms
from django.http import QueryDict

from playground.sessions.draft import Draft, ToolEntry
from translators.errors import InputError
from translators.reading.documents import read_json
from translators.tool import Tool


class JsonField(forms.Field):
    def __init__(self, expected: type, complaint: str) -> None:
        super().__init__()
        self._expected, self._complaint = expected, complaint

    def clean(self, text: str | None) -> Any:
        try:
            value = read_json(text or "null")
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        if not isinstance(value, self._expected):
            raise forms.ValidationError(self._complaint)
        return value


class ToolForm(forms.Form):
    prefix = "tool"

    name = JsonField(str, "The name must be text.")
    description = JsonField(str, "The description must be text.")
    parameters = JsonField(dict, "The schema must be a JSON object.")

    def __init__(self, data: QueryDict, draft: Draft, entry: ToolEntry) -> None:
        super().__init__(data)
        self._draft, self._entry = draft, entry

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        stored = self._entry.tool.name
        if name == stored:
            return name
        if not (name := name.strip()):
            raise forms.ValidationError(f"A tool needs a name. It is still saved as {stored}.")
        if any(each.tool.name == name for each in self._draft.tools if each is not self._entry):
            raise forms.ValidationError(f"Another tool has this name. This one is still saved as {stored}.")
        return name

    def changed_tool(self) -> Tool:
        self.full_clean()
        return self._entry.tool.model_copy(update=self.cleaned_data)
