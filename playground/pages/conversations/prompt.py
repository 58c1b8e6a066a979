"""The prompt editor: what all lanes are sent, beside the tools."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from playground.access.sessions import Access
from playground.base.limits import MAX_TURNS
from playground.engine.result_content import as_typed
from playground.pages.conversations.history_editor import HistoryEditor
from playground.pages.conversations.history_form import read_history, rearrange
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.responses import partial, respond
from playground.sessions.draft import Draft
from playground.sessions.examples import user_says
from translators.conversation import Message, ToolChoice
from translators.requests.pairing import Place

_NAMED = "named:"
_TURN_LIMIT_HELP = f"Enter a whole number from 1 to {MAX_TURNS}."


class SettingsForm(forms.Form):
    tool_choice = forms.RegexField(rf"(?s)^(auto|none|required|{_NAMED}.*)\Z", strip=False)
    parallel_calls = forms.NullBooleanField()
    auto_continue = forms.BooleanField(required=False)
    turn_limit = forms.IntegerField(
        min_value=1,
        max_value=MAX_TURNS,
        error_messages=dict.fromkeys(("required", "invalid", "min_value", "max_value"), _TURN_LIMIT_HELP),
    )

    def clean_tool_choice(self) -> ToolChoice:
        mode, _, name = self.cleaned_data["tool_choice"].partition(":")
        return ToolChoice(mode=mode, name=name or None)


@dataclass(frozen=True)
class ChoiceField:
    """The tool choice, whose options follow the tool list."""

    choice: ToolChoice
    names: Sequence[str]

    @property
    def value(self) -> str:
        return f"{_NAMED}{self.choice.name or ''}" if self.choice.mode == "named" else self.choice.mode

    @property
    def is_missing(self) -> bool:
        return self.choice.mode == "named" and self.choice.name not in self.names

    @property
    def version(self) -> str:
        return hashlib.sha256(ascii((self.names, self.value)).encode()).hexdigest()[:16]


def choice_field(draft: Draft) -> ChoiceField:
    return ChoiceField(draft.tool_choice, tool_names(draft))


def tool_names(draft: Draft) -> list[str]:
    return list(dict.fromkeys(entry.tool.name for entry in draft.tools if entry.enabled))


def prompt_editor(access: Access, focus: Place | None = None) -> HistoryEditor:
    draft = access.session.draft
    url = reverse("prompt-save", args=[access.key])
    return HistoryEditor("prompt-history", url, draft.messages or user_says(""), tool_names(draft), focus)


def apply_edits(request: HttpRequest, draft: Draft) -> tuple[list[Message], Place | None]:
    """The history in a posted editor, after the button that was pressed, and the part to type in next."""
    messages, action = read_history(request.POST), request.POST.get("action")
    return messages, rearrange(messages, action, next(iter(tool_names(draft)), "")) if action else None


@owner_writes
def save(request: HttpRequest, access: Access) -> HttpResponse:
    form = SettingsForm(request.POST)
    form.is_valid()
    with editing(request, access) as draft:
        draft.messages, focus = apply_edits(request, draft)
        if (system := as_typed(request.POST.get("system", draft.system))) != as_typed(draft.system):
            draft.system = system
        for name, value in form.cleaned_data.items():
            setattr(draft, name, value)
    editor = prompt_editor(access, focus)
    updates = [editor.redraw()] if "action" in request.POST else editor.update_problems()
    limit_error = " ".join(map(str, form["turn_limit"].errors))
    return respond(*updates, partial("turn_limit-error", limit_error, "innerHTML"), saved=form.is_valid())


@owner_reads
def tool_choice(request: HttpRequest, access: Access) -> HttpResponse:
    """Asked after every save. The field is left alone unless it has changed, so an open list stays open."""
    field = choice_field(access.session.draft)
    if request.GET.get("version") == field.version:
        return respond()
    context = {"access": access, "field": field}
    return respond(partial("prompt-choice", render_to_string("conversations/_choice.html", context), "outerHTML"))
