from django.urls import path

from playground.pages.shrinking import starting

urlpatterns = [
    path("s/<slug:key>/exchanges/<int:exchange_id>/cause/", starting.offer, name="search-offer"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/cause/start/", starting.start, name="search-start"),
]
