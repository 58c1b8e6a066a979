from django.urls import include, path

from playground.pages.support import errors, health

_SUBJECTS = (
    "accounts", "captures", "cases", "comparison", "connections", "conversations", "costs", "importing", "inspector",
    "lanes", "mcp", "portability", "runs", "session_files", "sessions", "sharing", "shrinking", "tool_runs", "tools",
    "traffic", "trials",
)  # fmt: skip

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    *(path("", include(f"playground.pages.{subject}.urls")) for subject in _SUBJECTS),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
