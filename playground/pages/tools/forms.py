"""What the tool form posts.

Each field holds JSON text, because a browser's own fields rewrite line breaks and drop NUL. A field with an error
keeps its stored value while the others are saved.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from playground.base.json_merge import is_identical, merge_json
from playground.pages.support.fields import Fields, Merged, Texts, clean_fields, tick
from playground.pages.tools.changes import replace_tool
from playground.sessions.draft import Draft, ToolEntry
from translators.errors import InputError
from translators.reading.documents import read_json
from translators.values import JsonObject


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

    def __init__(self, data: Texts, draft: Draft, entry: ToolEntry) -> None:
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


@dataclass
class ToolFields(Fields):
    draft: Draft
    entry: ToolEntry

    def texts(self) -> Texts:
        tool = self.entry.tool
        texts = {f"tool-{name}": _as_json(getattr(tool, name)) for name in ToolForm.base_fields}
        return texts | {"strict": tick(tool.is_marked_strict)}

    def store(self, texts: Texts) -> Texts:
        values, errors = clean_fields(ToolForm(texts, self.draft, self.entry))
        if "strict" in texts:
            values["hints"] = self._hints_with(is_strict=bool(texts["strict"]))
        replace_tool(self.draft, self.entry, self.entry.tool.model_copy(update=values))
        return errors

    def in_whole_form(self, data: QueryDict) -> Iterable[str]:
        return self.texts().keys() - {"strict"}

    def merge(self, name: str, was: str, typed: str, stored: str) -> Merged | None:
        """Two tabs may edit different parameters of one schema."""
        try:
            base, ours, theirs = map(read_json, (was, typed, stored))
        except InputError:
            return super().merge(name, was, typed, stored)
        merged, has_clash = merge_json(base, ours, theirs)
        return Merged(_as_json(merged), has_clash) if has_clash or not is_identical(merged, ours) else None

    def _hints_with(self, *, is_strict: bool) -> JsonObject:
        entry = self.entry
        hints = entry.tool.hints | {"strict": is_strict}
        # A definition that came with the field keeps it, since some providers read its absence as true.
        if not is_strict and (entry.written_here or "strict" not in (entry.imported or entry.tool).hints):
            del hints["strict"]
        return hints


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
