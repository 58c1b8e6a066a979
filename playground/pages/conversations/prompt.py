"""The prompt editor: what all lanes are sent, beside the tools."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse

from playground.access.sessions import Access
from playground.base.limits import MAX_TURNS
from playground.engine.result_content import as_typed
from playground.pages.conversations.folding import SYSTEM, FoldedText
from playground.pages.conversations.history_editor import HistoryEditor
from playground.pages.conversations.history_form import PostedHistory, read_prompt_history
from playground.pages.conversations.outline import Outline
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
    return ChoiceField(draft.tool_choice, _choosable_names(draft))


def _choosable_names(draft: Draft) -> list[str]:
    """A server tool is offered only where a pasted request chose it, since most cannot be chosen."""
    chosen = [tool.name for tool in draft.server_tools if tool.name == draft.tool_choice.name]
    return list(dict.fromkeys(tool_names(draft) + chosen))


def tool_names(draft: Draft) -> list[str]:
    return list(dict.fromkeys(entry.tool.name for entry in draft.tools if entry.enabled))


@dataclass(frozen=True)
class PromptEditor(HistoryEditor):
    # Of `messages`, where the caller has it already.
    outline: Outline | None = None

    @property
    def carried(self) -> dict[str, str]:
        return {"outline": (self.outline or Outline.of(self.messages)).text}


@dataclass(frozen=True)
class PromptForm:
    draft: Draft
    editor: HistoryEditor

    @classmethod
    def of(cls, access: Access, outline: Outline) -> "PromptForm":
        draft = access.session.draft
        return cls(draft, replace(_editor(access), outline=outline if draft.messages else None))

    @property
    def choice(self) -> ChoiceField:
        return choice_field(self.draft)

    @property
    def folded_system(self) -> FoldedText | None:
        return self.editor.folding.fold_text(SYSTEM, self.draft.system)


def press_button(request: HttpRequest, posted: PostedHistory, draft: Draft) -> Place | None:
    """Apply the button that was pressed, if one was, and return the part to type in next."""
    action = request.POST.get("action")
    return posted.rearrange(action, next(iter(tool_names(draft)), "")) if action else None


def _history_of(draft: Draft) -> Sequence[Message]:
    return draft.messages or user_says("")


def _editor(access: Access, focus: Place | None = None, opened: Collection[int] = ()) -> PromptEditor:
    url, unfold_url = (reverse(name, args=[access.key]) for name in ("prompt-save", "prompt-unfold"))
    return PromptEditor("prompt-history", url, unfold_url, _history_of(access.session.draft), focus, opened)


@owner_writes
def save(request: HttpRequest, access: Access) -> HttpResponse:
    form = SettingsForm(request.POST)
    form.is_valid()
    with editing(request, access) as draft:
        posted = read_prompt_history(request.POST, _history_of(draft))
        focus = press_button(request, posted, draft)
        draft.messages = posted.messages
        if (system := as_typed(request.POST.get("system", draft.system))) != as_typed(draft.system):
            draft.system = system
        for name, value in form.cleaned_data.items():
            setattr(draft, name, value)
    editor = _editor(access, focus, [posted.places[index] for index in posted.shown])
    updates = [editor.redraw()] if "action" in request.POST else editor.update_problems(posted)
    limit_error = " ".join(map(str, form["turn_limit"].errors))
    return respond(*updates, partial("turn_limit-error", limit_error, "innerHTML"), saved=form.is_valid())


@owner_writes
def unfold(request: HttpRequest, access: Access) -> HttpResponse:
    """It saves nothing. It is a POST because the form's outline is too long for an address."""
    draft, editor = access.session.draft, _editor(access)
    if request.GET.get("text") == SYSTEM:
        html = render_to_string("conversations/_system.html", {"draft": draft, "has_focus": True})
        return respond(partial(editor.folding.text_id(SYSTEM), html, "outerHTML"))
    return respond(editor.unfold(request.GET, read_prompt_history(request.POST, editor.messages)))


@owner_reads
def tool_choice(request: HttpRequest, access: Access) -> HttpResponse:
    """Asked after every save. The field is left alone unless it has changed, so an open list stays open."""
    field = choice_field(access.session.draft)
    if request.GET.get("version") == field.version:
        return respond()
    context = {"access": access, "field": field}
    return respond(partial("prompt-choice", render_to_string("conversations/_choice.html", context), "outerHTML"))
