from django.urls import path

from playground.pages.comparison import views

urlpatterns = [
    path("s/<slug:key>/runs/<int:number>/compare/", views.compare, name="compare"),
    path("s/<slug:key>/runs/<int:number>/compare/<int:other>/", views.compare, name="compare-runs"),
]
