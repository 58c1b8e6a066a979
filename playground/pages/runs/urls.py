from django.urls import path

from playground.pages.runs import views

urlpatterns = [
    path("s/<slug:key>/run/", views.start, name="run-start"),
    path("s/<slug:key>/stop/", views.stop_everything, name="session-stop"),
    path("s/<slug:key>/runs/", views.history, name="run-history"),
    path("s/<slug:key>/runs/<int:number>/stop/", views.stop, name="run-stop"),
    path("s/<slug:key>/runs/<int:number>/stop/<slug:lane_id>/", views.stop, name="lane-stop"),
    path("s/<slug:key>/runs/<int:number>/restore/", views.restore, name="run-restore"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/retry/", views.retry, name="exchange-retry"),
]
