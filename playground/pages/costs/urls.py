from django.urls import path

from playground.pages.costs import views

urlpatterns = [
    path("s/<slug:key>/lanes/<slug:lane_id>/price/", views.show, name="lane-price"),
    path("s/<slug:key>/lanes/<slug:lane_id>/price/set/", views.save, name="lane-price-set"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/price/", views.show, name="exchange-price"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/price/set/", views.save, name="exchange-price-set"),
]
