from django.urls import include, path

from playground.pages.tool_runs import views

_IN_SESSION = [
    path("turns/<int:exchange_id>/calls/<int:position>/run/", views.run_call, name="call-run"),
    path("tools/<slug:entry_id>/run/", views.show, name="tool-run"),
    path("tools/<slug:entry_id>/run/start/", views.start, name="tool-run-start"),
    path("tools/<slug:entry_id>/run/stop/", views.stop, name="tool-run-stop"),
    path("tools/<slug:entry_id>/run/result/", views.show_result, name="tool-run-result"),
    path("tools/<slug:entry_id>/allow/", views.set_allowed, name="tool-allow"),
    path("tool-runs/<int:tool_run_id>/mock/", views.save_as_mock, name="tool-run-mock"),
]

urlpatterns = [path("s/<slug:key>/", include(_IN_SESSION))]
