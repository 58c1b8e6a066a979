"""The list of a user's sessions: open, search, create, rename, duplicate and delete."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from playground.access.sessions import Access, sessions_of
from playground.base.limits import MAX_TITLE_LENGTH
from playground.base.raw_text import fold_case
from playground.engine.deleting import delete_session
from playground.pages.support.editing import editing
from playground.pages.support.fields import Fields, Texts, save_fields
from playground.pages.support.guards import owner_writes
from playground.pages.support.responses import go_to, partial
from playground.pages.support.users import acting_user
from playground.runs.models import Run
from playground.sessions import examples
from playground.sessions.models import Kind, Session
from playground.trials.in_flight import work_in_flight

PAGE_SIZE = 50
UNTITLED = "Untitled session"


@dataclass
class TitleFields(Fields):
    session: Session

    def texts(self) -> Texts:
        return {"title": self.session.title}

    def store(self, texts: Texts) -> Texts:
        self.session.title = " ".join(texts["title"].replace("\0", "").split())[:MAX_TITLE_LENGTH] or UNTITLED
        return {}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    owner = acting_user(request)
    latest = sessions_of(request.user).filter(kind=Kind.PLAYGROUND).only("id").order_by("-updated_at").first()
    return redirect(latest or Session.objects.create(owner=owner, title="Weather demo", draft=examples.weather_demo()))


@require_safe
def list_sessions(request: HttpRequest) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()
    last_run = Run.objects.filter(session=OuterRef("id")).order_by("-number").values("number")[:1]
    sessions, wanted = sessions_of(request.user).order_by("-updated_at"), fold_case(search)
    found = [key for key, title in sessions.values_list("id", "title") if wanted in fold_case(title)]
    page: Page[Any] = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    listed = sessions.filter(id__in=page.object_list).only("title", "updated_at", "kind")
    page.object_list = list(listed.annotate(run_count=Subquery(last_run)))
    running = {work.session_id for work in work_in_flight(sessions)}
    context = {"page": page, "search": search, "running": sessions.filter(id__in=running).only("title")}
    return render(request, "sessions/list.html", context)


@require_POST
def create(request: HttpRequest) -> HttpResponse:
    return go_to(request, create_blank(acting_user(request)).get_absolute_url())


def create_blank(owner: User | None) -> Session:
    return Session.objects.create(owner=owner, title=UNTITLED, draft=examples.blank())


@owner_writes
def rename(request: HttpRequest, access: Access) -> HttpResponse:
    with editing(request, access):
        saving = save_fields(request.POST, TitleFields(access.session))
    return saving.respond(partial(f"title-{access.session.id}", access.session.title, "innerHTML"))


@owner_writes
def duplicate(request: HttpRequest, access: Access) -> HttpResponse:
    original, suffix = access.session, " (copy)"
    title = original.title[: MAX_TITLE_LENGTH - len(suffix)] + suffix
    copy = Session.objects.create(owner=original.owner, title=title, draft=original.draft)
    return go_to(request, copy.get_absolute_url())


@owner_writes
def delete(request: HttpRequest, access: Access) -> HttpResponse:
    delete_session(access.session.id)
    return HttpResponse(status=204, headers={"HX-Refresh": "true"})
