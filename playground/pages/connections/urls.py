from django.urls import path

from playground.pages.connections import views

urlpatterns = [
    path("connections/", views.list_connections, name="connections"),
    path("connections/new/", views.edit_connection, name="connection-new"),
    path("connections/test/", views.test_connection, name="connection-test"),
    path("connections/<slug:connection_id>/", views.edit_connection, name="connection"),
    path("connections/<slug:connection_id>/delete/", views.delete_connection, name="connection-delete"),
]
