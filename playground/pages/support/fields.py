"""Saving a form field by field.

The page posts each edited field's name in `edit`, its text under that name, and under `was:NAME` the text that it
edited. The field is stored only if it still reads that way, so two tabs never overwrite each other in silence.
A post with no `edit` is a whole form.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from django.forms import BaseForm
from django.http import HttpResponse, JsonResponse, QueryDict

from playground.engine.result_content import as_typed
from playground.pages.support.responses import partial, respond

Texts = dict[str, str]


@dataclass(frozen=True)
class Merged:
    text: str
    # Both tabs changed the same thing. `text` then has this tab's version of it.
    has_clash: bool


class Fields:
    """The fields of one form, over the draft that is being edited."""

    def texts(self) -> Texts:
        """What is stored, as the form shows it. A ticked box reads `on`."""
        raise NotImplementedError

    def store(self, texts: Texts) -> Texts:
        """Store those that are valid, and return a message for each of the others."""
        raise NotImplementedError

    def in_whole_form(self, data: QueryDict) -> Iterable[str]:
        """The fields that a whole form speaks for. One that it leaves out is empty."""
        return self.texts()

    def merge(self, name: str, was: str, typed: str, stored: str) -> Merged | None:
        """None if `typed` can simply take the place of `stored`."""
        return None if as_typed(stored) in (as_typed(was), as_typed(typed)) else Merged(typed, has_clash=True)


@dataclass(frozen=True)
class Outcome:
    # `merged` is saved together with another tab's change. `followed` was not posted, but changed with one that was.
    state: Literal["saved", "merged", "followed", "invalid", "conflict", "gone"]
    stored: str = ""
    message: str = ""
    # In a conflict: what to post to keep this tab's edit.
    kept: str = ""


@dataclass(frozen=True)
class Saving:
    is_by_field: bool
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    def respond(self, *updates: str) -> HttpResponse:
        if not self.is_by_field:
            errors = [partial(f"{name}-error", each.message, "innerHTML") for name, each in self.outcomes.items()]
            return respond(*updates, *errors, saved=not errors)
        if not self.outcomes:
            return respond(*updates)
        outcomes = {name: asdict(outcome) for name, outcome in self.outcomes.items()}
        return JsonResponse({"fields": outcomes, "updates": "".join(updates)})


def is_by_field(data: QueryDict) -> bool:
    return "edit" in data


def save_fields(data: QueryDict, fields: Fields) -> Saving:
    """Call this while editing. A button's request has an empty `edit`, so it saves none."""
    if not is_by_field(data):
        errors = fields.store({name: data.get(name, "") for name in fields.in_whole_form(data)})
        return Saving(False, {name: Outcome("invalid", message=message) for name, message in errors.items()})
    before, outcomes = fields.texts(), dict[str, Outcome]()
    typed, merged = Texts(), set[str]()
    for name in filter(None, data.getlist("edit")):
        text = data.get(name, "")
        if name not in before:
            outcomes[name] = Outcome("gone")
        elif (merge := fields.merge(name, data.get(f"was:{name}", ""), text, before[name])) is None:
            typed[name] = text
        elif merge.has_clash:
            outcomes[name] = Outcome("conflict", before[name], kept=merge.text)
        else:
            typed[name] = merge.text
            merged.add(name)
    errors = _store_or_go_back(fields, typed, data)
    for name, text in fields.texts().items():
        if name in errors:
            outcomes[name] = Outcome("invalid", text, errors[name])
        elif name in typed:
            outcomes[name] = Outcome("merged" if name in merged else "saved", text)
        elif text != before.get(name):
            outcomes.setdefault(name, Outcome("followed", text))
    return Saving(True, outcomes)


def _store_or_go_back(fields: Fields, typed: Texts, data: QueryDict) -> Texts:
    """On the way to a text that is refused, a part of it may have been stored. `earlier:NAME` replaces that."""
    errors = fields.store(typed) if typed else {}
    if earlier := {name: data.get(f"earlier:{name}", "") for name in errors if f"earlier:{name}" in data}:
        fields.store(earlier)
        # A message may say what is stored.
        errors |= fields.store({name: typed[name] for name in earlier})
    return errors


def clean_fields(form: BaseForm) -> tuple[dict[str, Any], Texts]:
    """The values and the errors of just those fields that the form was given."""
    form.fields = {name: each for name, each in form.fields.items() if form.add_prefix(name) in form.data}
    errors = {form.add_prefix(name): " ".join(map(str, messages)) for name, messages in form.errors.items()}
    return form.cleaned_data, errors


def tick(is_on: object) -> str:
    return "on" if is_on else ""
