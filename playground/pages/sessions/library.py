"""The list of a user's sessions: open, search, create, rename, duplicate and delete."""

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from playground.access.sessions import Access, sessions_of
from playground.engine.deleting import delete_session
from playground.pages.support.editing import editing
from playground.pages.support.guards import owner_writes
from playground.pages.support.responses import go_to, partial, respond
from playground.pages.support.users import acting_user
from playground.runs.models import Run
from playground.sessions import examples
from playground.sessions.models import MAX_TITLE_LENGTH, Session

PAGE_SIZE = 50
UNTITLED = "Untitled session"


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    owner = acting_user(request)
    latest = sessions_of(request.user).only("id").order_by("-updated_at").first()
    return redirect(latest or Session.objects.create(owner=owner, title="Weather demo", draft=examples.weather_demo()))


@require_safe
def list_sessions(request: HttpRequest) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()
    last_run = Run.objects.filter(session=OuterRef("id")).order_by("-number").values("number")[:1]
    sessions = sessions_of(request.user).filter(title__icontains=search).defer("draft").order_by("-updated_at")
    page = Paginator(sessions.annotate(run_count=Subquery(last_run)), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "sessions/list.html", {"page": page, "search": search})


@require_POST
def create(request: HttpRequest) -> HttpResponse:
    session = Session.objects.create(owner=acting_user(request), title=UNTITLED, draft=examples.blank())
    return go_to(request, session.get_absolute_url())


@owner_writes
def rename(request: HttpRequest, access: Access) -> HttpResponse:
    with editing(request, access):
        title = " ".join(request.POST.get("title", "").replace("\0", "").split())
        access.session.title = title[:MAX_TITLE_LENGTH] or UNTITLED
    return respond(partial(f"title-{access.session.id}", access.session.title, "innerHTML"))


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
