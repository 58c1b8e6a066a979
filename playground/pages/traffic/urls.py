from django.urls import path

from playground.pages.traffic import taps, views

urlpatterns = [
    path("recordings/new/", views.create, name="recording-create"),
    path("s/<slug:key>/next-problem/", views.next_problem, name="next-problem"),
    path("s/<slug:key>/clear/", views.clear, name="recording-clear"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/open/", views.open_as_session, name="exchange-open"),
    path("s/<slug:key>/taps/", taps.show, name="taps"),
    path("s/<slug:key>/taps/add/", taps.add, name="tap-add"),
    path("s/<slug:key>/taps/pause/", taps.pause, name="taps-pause"),
    path("s/<slug:key>/taps/<int:tap_id>/close/", taps.close, name="tap-close"),
]
