from django.urls import path

from playground.pages.sharing import forking, links, presenting

urlpatterns = [
    path("s/<slug:key>/share/", links.share, name="share"),
    path("s/<slug:key>/links/", links.create, name="link-create"),
    path("s/<slug:key>/links/<int:link_id>/revoke/", links.revoke, name="link-revoke"),
    path("s/<slug:key>/links/<int:link_id>/allow/", links.allow, name="link-allow"),
    path("s/<slug:key>/present/", presenting.present, name="present"),
    path("s/<slug:key>/fork/", forking.fork, name="session-fork"),
    path("s/<slug:key>/fork/offer/", forking.offer, name="session-fork-offer"),
]
