from django.urls import include, path

from playground.pages.tools import export, marks, revising, server_tools, views

_TOOLS = [
    path("add/", views.add, name="tool-add"),
    path("switch/", views.switch, name="tool-switch"),
    path("restore/", views.restore, name="tool-restore"),
    path("field/", views.field, name="tool-field"),
    path("marks/", marks.show, name="tool-marks"),
    path("server/remove/", server_tools.remove, name="server-tool-remove"),
    path("server/restore/", server_tools.restore, name="server-tool-restore"),
    path("export/", export.dialog, name="tool-export"),
    path("export/preview/", export.preview, name="tool-export-preview"),
    path("export/download/", export.download, name="tool-export-download"),
    path("<slug:entry_id>/", views.edit, name="tool"),
    path("<slug:entry_id>/save/", views.save, name="tool-save"),
    path("<slug:entry_id>/duplicate/", views.duplicate, name="tool-duplicate"),
    path("<slug:entry_id>/delete/", views.delete, name="tool-delete"),
    path("<slug:entry_id>/fix/", revising.apply_fix, name="tool-fix"),
    path("<slug:entry_id>/undo/", revising.undo, name="tool-undo"),
    path("<slug:entry_id>/changes/", revising.show_changes, name="tool-changes"),
    path("<slug:entry_id>/changes/revert/", revising.revert, name="tool-revert"),
    path("<slug:entry_id>/changes/forget/", revising.forget_import, name="tool-forget-import"),
]

urlpatterns = [path("s/<slug:key>/tools/", include(_TOOLS))]
