from django.urls import path

from playground.pages.captures import views

urlpatterns = [
    path("inspect/", views.show, name="inspect"),
    path("inspect/preview/", views.preview, name="inspect-preview"),
    path("inspect/open/", views.open_capture, name="inspect-open"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/dialect/", views.change_dialect, name="capture-dialect"),
]
