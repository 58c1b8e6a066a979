"""The prompt editor: what all lanes are sent, beside the tools."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from playground.access.sessions import Access
from playground.base.limits import MAX_TURNS
from playground.engine.result_content import as_typed
from playground.pages.conversations.attaching import read_attached
from playground.pages.conversations.folding import SYSTEM, FoldedText
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.conversations.history import FIRST_NEW_KEY, History
from playground.pages.conversations.history_editor import HistoryEditor
from playground.pages.conversations.history_form import HistoryFields, read_posted_history
from playground.pages.support.editing import editing
from playground.pages.support.fields import Fields, Texts, clean_fields, save_fields, tick
from playground.pages.support.guards import owner_reads, owner_writes
from playground.pages.support.numbers import WholeNumberField
from playground.pages.support.responses import partial, respond
from playground.sessions.draft import Draft
from playground.sessions.examples import user_says
from playground.sessions.models import Session
from translators.conversation import ToolChoice
from translators.parts import Media
from translators.requests.pairing import Place

_NAMED = "named:"
_TURN_LIMIT_HELP = f"Enter a whole number from 1 to {MAX_TURNS}."


class SettingsForm(forms.Form):
    tool_choice = forms.RegexField(rf"(?s)^(auto|none|required|{_NAMED}.*)\Z", strip=False)
    parallel_calls = forms.NullBooleanField()
    auto_continue = forms.BooleanField(required=False)
    turn_limit = WholeNumberField(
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
class PromptForm:
    draft: Draft
    editor: HistoryEditor

    @classmethod
    def of(cls, access: Access, data: QueryDict | None = None) -> "PromptForm":
        """`data` says what the page has unfolded."""
        return cls(access.session.draft, _editor(access, data or QueryDict()))

    @property
    def choice(self) -> ChoiceField:
        return choice_field(self.draft)

    @property
    def folded_system(self) -> FoldedText | None:
        return None if SYSTEM in self.editor.opened else self.editor.folding.fold_text(SYSTEM, self.draft.system)


@dataclass
class PromptFields(Fields):
    draft: Draft
    history: HistoryFields

    def texts(self) -> Texts:
        draft = self.draft
        return self.history.texts() | {
            SYSTEM: draft.system,
            "tool_choice": ChoiceField(draft.tool_choice, ()).value,
            "parallel_calls": {None: "", True: "true", False: "false"}[draft.parallel_calls],
            "auto_continue": tick(draft.auto_continue),
            "turn_limit": str(draft.turn_limit),
        }

    def in_whole_form(self, data: QueryDict) -> Iterable[str]:
        return [*self.history.in_whole_form(data), *SettingsForm.base_fields, *({SYSTEM} & data.keys())]

    def store(self, texts: Texts) -> Texts:
        values, errors = clean_fields(SettingsForm(texts))
        if (system := as_typed(texts.get(SYSTEM, self.draft.system))) != as_typed(self.draft.system):
            values[SYSTEM] = system
        for name, value in values.items():
            setattr(self.draft, name, value)
        self.history.store({name: texts[name] for name in texts.keys() - {SYSTEM, *SettingsForm.base_fields}})
        return errors


def press_button(request: HttpRequest, history: History, draft: Draft, files: Sequence[Media]) -> Place | None:
    """Apply the button that was pressed, if one was, and return the part to type in next."""
    action = request.POST.get("action")
    return history.rearrange(action, next(iter(tool_names(draft)), ""), files) if action else None


def _history_of(session: Session) -> History:
    history = History.of(session.draft.messages or user_says(""))
    keys = session.entry_keys if len(session.entry_keys) == len(history.keys) else history.keys
    return History(history.messages, list(keys), FIRST_NEW_KEY + session.revision)


def _editor(access: Access, data: QueryDict, focus: Place | None = None) -> HistoryEditor:
    url, unfold_url = (reverse(name, args=[access.key]) for name in ("prompt-save", "prompt-unfold"))
    history, opened = _history_of(access.session), set(data.getlist("opened"))
    return HistoryEditor("prompt-history", url, unfold_url, history, focus, data.getlist("shown"), opened)


@owner_writes
def save(request: HttpRequest, access: Access) -> HttpResponse:
    data, session = request.POST, access.session
    held = HeldFiles(session)
    files = read_attached(data.get("files", ""), held)
    with editing(request, access) as draft:
        # A form may carry a whole history as `base`, which replaces the saved one.
        history = read_posted_history(data, (), held) if "base" in data else _history_of(session)
        in_history = HistoryFields(history, {}) if "base" in data else HistoryFields.posted(history, data)
        saving = save_fields(data, PromptFields(draft, in_history))
        focus = press_button(request, history, draft, files)
        # A client that posts whole forms counts the entries from 0.
        draft.messages, session.entry_keys = history.messages, history.keys if saving.is_by_field else []
    editor = _editor(access, data, focus)
    editor = replace(editor, shown=history.renumber(editor.shown)) if not saving.is_by_field else editor
    return saving.respond(*([editor.redraw()] if "action" in data else editor.update_problems()))


def redraw(access: Access, data: QueryDict) -> SafeString:
    context = {"access": access, "prompt": PromptForm.of(access, data)}
    return partial("prompt", render_to_string("conversations/_prompt.html", context))


@owner_reads
def unfold(request: HttpRequest, access: Access) -> HttpResponse:
    editor = _editor(access, QueryDict())
    if request.GET.get("text") == SYSTEM:
        html = render_to_string("conversations/_system.html", {"draft": access.session.draft, "has_focus": True})
        return respond(partial(editor.folding.text_id(SYSTEM), html, "outerHTML"))
    return respond(editor.unfold(request.GET))


@owner_reads
def tool_choice(request: HttpRequest, access: Access) -> HttpResponse:
    """Asked after every save. The field is left alone unless it has changed, so an open list stays open."""
    field = choice_field(access.session.draft)
    if request.GET.get("version") == field.version:
        return respond()
    context = {"access": access, "field": field}
    return respond(partial("prompt-choice", render_to_string("conversations/_choice.html", context), "outerHTML"))
