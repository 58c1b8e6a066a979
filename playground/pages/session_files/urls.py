from django.urls import path

from playground.pages.session_files import views

urlpatterns = [
    path("s/<slug:key>/export/", views.export, name="session-export"),
    path("sessions/import/", views.import_session, name="session-import"),
    path("sessions/schema.json", views.schema, name="session-schema"),
]
