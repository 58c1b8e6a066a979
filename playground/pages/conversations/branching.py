"""Hand-offs and branches. Both send a history, which can be edited first, to a lane of the user's choice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.urls import reverse

from playground.access.lookup import find_exchange
from playground.access.sessions import Access
from playground.base.refusal import Refusal
from playground.connections.endpoints import list_endpoints
from playground.engine.planning import Job, check_lane_is_idle, plan_exchange
from playground.engine.starting import start_job
from playground.engine.turns import check_can_go_on, history_after, voided_reasoning, with_current_inputs
from playground.pages.conversations.attaching import read_attached
from playground.pages.conversations.destination import Destination, read_destination
from playground.pages.conversations.folding import is_long
from playground.pages.conversations.hand_off_changes import changes_in, other_findings
from playground.pages.conversations.held_files import HeldFiles
from playground.pages.conversations.history import History
from playground.pages.conversations.history_editor import HistoryEditor
from playground.pages.conversations.history_form import read_posted_history, write_pieces
from playground.pages.conversations.pictures import address_in_turn
from playground.pages.conversations.prompt import press_button
from playground.pages.conversations.results import typed_history
from playground.pages.conversations.transcript import Transcript, leads_to, transcript_of, whole_history
from playground.pages.lanes.views import add_lane
from playground.pages.support.editing import check_is_shown, editing
from playground.pages.support.guards import owner_reads, owner_writes, viewer_reads
from playground.pages.support.panels import close_panel, fill_panel, show_panel
from playground.pages.support.responses import partial, respond
from playground.runs.files import digest_of_picture, media_in
from playground.runs.models import Exchange, State
from playground.sessions.examples import user_says
from translators.conversation import Message
from translators.parts import Media, Text
from translators.requests import encode_request
from translators.requests.pairing import Place

_DIALOG = "conversations/_fork.html"
MAX_BRANCHES_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class BranchEditor(HistoryEditor):
    source: Sequence[Message]
    source_id: int
    held: HeldFiles

    @property
    def carried(self) -> dict[str, str]:
        return {"pieces": write_pieces(self.messages, self.source, self.held)}

    def address_of(self, media: Media) -> str:
        if id(media) in self._sent_before:
            return address_in_turn(self.source_id, digest_of_picture(media))
        return self.held.address_of(media)

    @cached_property
    def _sent_before(self) -> set[int]:
        return set(map(id, media_in(self.source)))


@dataclass(frozen=True)
class Branch:
    access: Access
    source: Exchange
    messages: Sequence[Message]
    destination: Destination

    @classmethod
    def read(cls, access: Access, source: Exchange, messages: Sequence[Message], data: QueryDict) -> "Branch":
        draft = access.session.draft
        lane = draft.find_lane(source.lane_id) or source.lane
        return cls(access, source, messages, read_destination(data, lane, draft, list_endpoints(access.session.owner)))

    @property
    def awaits_message(self) -> bool:
        last = self.messages[-1] if self.messages else None
        return last is None or (last.role == "user" and all(_is_blank(part) for part in last.parts))

    def dialog(self, **more: Any) -> dict[str, Any]:
        """A long history takes a while to encode, so its dialog opens first and then asks what changes on the way."""
        return self.context() | ({"is_pending": True} if is_long(self.messages) else self.changes()) | more

    def context(self) -> dict[str, Any]:
        covers_turns = self.source.run.exchanges.filter(lane_id=self.destination.lane.id).exists()
        return {"access": self.access, "branch": self, "destination": self.destination, "covers_turns": covers_turns}

    def changes(self) -> dict[str, Any]:
        conversation = with_current_inputs(self.messages, self.access.session.draft)
        lane = self.destination.lane
        target = self.destination.endpoint.target_for(lane)
        sent, voided = encode_request(conversation, target), voided_reasoning(self.source, conversation, target)
        return {"changes": changes_in(conversation, sent), "findings": [*filter(None, [voided]), *other_findings(sent)]}

    def plan(self) -> Job:
        run, lane = self.source.run, self.destination.lane
        conversation = with_current_inputs(self.messages, self.access.session.draft)
        return plan_exchange(
            run,
            lane,
            conversation,
            self.destination.endpoint,
            parent_id=self._parent_id(),
            check=lambda: check_lane_is_idle(run, lane.id),
        )

    def _parent_id(self) -> int | None:
        """The last turn that the edits left as it was: a lane shows its ancestors, so they must be true."""
        ancestor: Exchange | None = self.source
        while ancestor and not leads_to(ancestor, self.messages):
            ancestor = ancestor.parent
        return ancestor.id if ancestor else None


def _is_blank(part: object) -> bool:
    return isinstance(part, Text) and not part.text.strip()


def _editor(
    access: Access,
    source: Exchange,
    messages: Sequence[Message],
    focus: Place | None = None,
    shown: Collection[str] = (),
) -> HistoryEditor:
    url, unfold_url = (reverse(name, args=[access.key, source.id]) for name in ("branch-preview", "branch-unfold"))
    return BranchEditor(
        "branch-history",
        url,
        unfold_url,
        History.of(messages),
        focus,
        shown,
        source=_source_history(source),
        source_id=source.id,
        held=HeldFiles(access.session),
    )


def _source_history(source: Exchange) -> Sequence[Message]:
    """What the form may refer to. A reply that is not whole can still change, and is never sent on."""
    return history_after(source) if source.state == State.DONE else source.conversation.messages


def _posted_history(request: HttpRequest, access: Access, source: Exchange) -> History:
    return read_posted_history(request.POST, _source_history(source), HeldFiles(access.session))


@owner_reads
def show_branch(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    source = find_exchange(access, exchange_id)
    branch = Branch.read(access, source, source.conversation.messages or user_says(""), QueryDict())
    editor = _editor(access, source, branch.messages, (len(branch.messages) - 1, 0))
    return show_panel(request, access, "dialog", _DIALOG, branch.dialog(is_branch=True, editor=editor))


@owner_reads
def hand_off(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    return show_panel(request, access, "dialog", _DIALOG, _hand_off_context(request, access, exchange_id))


@owner_writes
def hand_off_typed(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """Opens the same dialog with the results that were typed. They are too long for an address, so it is a POST."""
    html = render_to_string(_DIALOG, _hand_off_context(request, access, exchange_id), request)
    return respond(fill_panel("dialog", html))


def _hand_off_context(request: HttpRequest, access: Access, exchange_id: int) -> dict[str, Any]:
    source = find_exchange(access, exchange_id)
    # Without a whole reply, the other target gets what this one was sent: a fallback.
    messages, focus = source.conversation.messages, None
    if source.state == State.DONE:
        messages = typed_history(source, request.POST, access.session)
        if messages[-1].role == "assistant":
            messages, focus = (*messages, *user_says("")), (len(messages), 0)
    branch = Branch.read(access, source, messages, QueryDict())
    return branch.dialog(editor=_editor(access, source, messages, focus))


@owner_writes
def preview(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    source = find_exchange(access, exchange_id)
    posted = _posted_history(request, access, source)
    files = read_attached(request.POST.get("files", ""), HeldFiles(access.session))
    focus = press_button(request, posted, access.session.draft, files)
    branch = Branch.read(access, source, posted.messages, request.POST)
    context = branch.context() | branch.changes()
    editor = _editor(access, source, posted.messages, focus, posted.renumber(request.POST.getlist("shown")))
    updates = [editor.redraw()] if "action" in request.POST else editor.update_problems()
    if branch.destination.shape != request.POST.get("shape"):
        updates.append(partial("fork-target", render_to_string("conversations/_target.html", context), "outerHTML"))
    outcome = render_to_string("conversations/_crossing.html", context)
    return respond(*updates, partial("fork-crossing", outcome, "innerHTML"), partial("fork-error", "", "innerHTML"))


@owner_writes
def unfold(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    source = find_exchange(access, exchange_id)
    posted = _posted_history(request, access, source)
    return respond(_editor(access, source, posted.messages).unfold(request.GET))


@owner_writes
def send(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    source = find_exchange(access, exchange_id)
    try:
        messages = _posted_history(request, access, source).messages
        job = _plan(request, Branch.read(access, source, messages, request.POST))
    except Refusal as refusal:
        return respond(partial("fork-error", str(refusal), "innerHTML"))
    start_job(job)
    return respond(close_panel("dialog"))


def _plan(request: HttpRequest, branch: Branch) -> Job:
    if branch.awaits_message:
        raise Refusal("The last message is empty. Type it, or remove it.")
    check_can_go_on(branch.source.run, branch.messages)
    check_is_shown(request, branch.access)
    if not branch.destination.is_new:
        return branch.plan()
    with editing(request, branch.access) as draft:
        check_is_shown(request, branch.access)
        add_lane(draft, branch.destination.lane)
        return branch.plan()


@viewer_reads
def branches(request: HttpRequest, access: Access, exchange_id: int) -> HttpResponse:
    """The ends of all conversations that a lane has had in a run, newest first."""
    member = find_exchange(access, exchange_id)
    in_lane = member.run.exchanges.filter(lane_id=member.lane_id)
    ends = in_lane.exclude(id__in=in_lane.exclude(parent=None).values("parent_id"))
    shown: list[tuple[Exchange, Transcript | None]] = []
    is_deferred = False
    for end in ends.order_by("-id")[:MAX_BRANCHES_SHOWN]:
        # Each history has to be read whole, so after a long one the others load as they come into view.
        messages = () if is_deferred else whole_history(end)
        shown.append((end, None if is_deferred else transcript_of(end, "branch", messages)))
        is_deferred = is_deferred or is_long(messages)
    return show_panel(request, access, "dialog", "conversations/_branches.html", {"ends": shown, "count": ends.count()})
