from django.urls import include, path

from playground.pages.tools import export, views

_TOOLS = [
    path("add/", views.add, name="tool-add"),
    path("switch/", views.switch, name="tool-switch"),
    path("restore/", views.restore, name="tool-restore"),
    path("field/", views.field, name="tool-field"),
    path("export/", export.dialog, name="tool-export"),
    path("export/preview/", export.preview, name="tool-export-preview"),
    path("export/download/", export.download, name="tool-export-download"),
    path("<slug:entry_id>/", views.edit, name="tool"),
    path("<slug:entry_id>/save/", views.save, name="tool-save"),
    path("<slug:entry_id>/duplicate/", views.duplicate, name="tool-duplicate"),
    path("<slug:entry_id>/delete/", views.delete, name="tool-delete"),
]

urlpatterns = [path("s/<slug:key>/tools/", include(_TOOLS))]
