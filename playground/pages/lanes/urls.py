from django.urls import path

from playground.pages.lanes import views

urlpatterns = [
    path("s/<slug:key>/lanes/add/", views.add, name="lane-add"),
    path("s/<slug:key>/restore-lane/", views.restore, name="lane-restore"),
    path("s/<slug:key>/lanes/<slug:lane_id>/", views.settings, name="lane"),
    path("s/<slug:key>/lanes/<slug:lane_id>/preview/", views.preview, name="lane-preview"),
    path("s/<slug:key>/lanes/<slug:lane_id>/save/", views.save, name="lane-save"),
    path("s/<slug:key>/lanes/<slug:lane_id>/clone/", views.clone, name="lane-clone"),
    path("s/<slug:key>/lanes/<slug:lane_id>/remove/", views.remove, name="lane-remove"),
    path("s/<slug:key>/lanes/<slug:lane_id>/models/", views.fetch_models, name="lane-models"),
]
