from django.urls import path

from playground.pages.importing import examples, views

urlpatterns = [
    path("s/<slug:key>/tools-import/", views.show, name="tools-import"),
    path("s/<slug:key>/tools-import/preview/", views.preview, name="tools-import-preview"),
    path("s/<slug:key>/tools-import/server/", views.preview_server, name="tools-import-server"),
    path("s/<slug:key>/tools-import/add/", views.add, name="tools-import-add"),
    path("s/<slug:key>/tools-import/undo/", views.undo, name="tools-import-undo"),
    path("examples/", examples.list_examples, name="examples"),
    path("examples/<slug:name>/start/", examples.start, name="example-start"),
    path("examples/<slug:name>/lesson/", examples.lesson, name="example-lesson"),
]
