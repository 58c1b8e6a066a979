from django.urls import path

from playground.pages.portability import views

urlpatterns = [
    path("s/<slug:key>/portability/", views.show, name="portability"),
    path("s/<slug:key>/portability/refresh/", views.refresh, name="portability-refresh"),
    path("s/<slug:key>/portability/locate/", views.locate, name="portability-locate"),
    path("s/<slug:key>/portability/lanes/<slug:lane_id>/", views.send_as_authored, name="portability-as-authored"),
]
