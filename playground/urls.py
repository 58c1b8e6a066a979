from django.urls import include, path

from playground.web import errors, health

_SUBJECTS = (
    "accounts", "captures", "comparison", "connections", "conversations", "importing", "inspector",
    "lanes", "portability", "runs", "sessions", "sharing", "tools", "trials",
)  # fmt: skip

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    *(path("", include(f"playground.{subject}.urls")) for subject in _SUBJECTS),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
