from django.urls import path

from playground.pages.sessions import dropping, library, page, redrawing

urlpatterns = [
    path("", library.home, name="home"),
    path("sessions/", library.list_sessions, name="sessions"),
    path("sessions/new/", library.create, name="session-create"),
    path("place/", dropping.place, name="drop-place"),
    path("s/<slug:key>/", page.session_page, name="session"),
    path("s/<slug:key>/redraw/", redrawing.redraw, name="session-redraw"),
    path("s/<slug:key>/rename/", library.rename, name="session-rename"),
    path("s/<slug:key>/duplicate/", library.duplicate, name="session-duplicate"),
    path("s/<slug:key>/delete/", library.delete, name="session-delete"),
]
