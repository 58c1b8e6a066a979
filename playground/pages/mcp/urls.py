from django.urls import path

from playground.pages.mcp import reloading, saved

urlpatterns = [
    path("mcp-servers/new/", saved.edit, name="mcp-server-new"),
    path("mcp-servers/test/", saved.test, name="mcp-server-test"),
    path("mcp-servers/<slug:server_id>/", saved.edit, name="mcp-server"),
    path("mcp-servers/<slug:server_id>/delete/", saved.delete, name="mcp-server-delete"),
    path("s/<slug:key>/tools-reload/", reloading.show, name="tools-reload"),
    path("s/<slug:key>/tools-reload/apply/", reloading.apply, name="tools-reload-apply"),
]
