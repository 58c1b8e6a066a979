from django.urls import path

from playground.pages.trials import views

urlpatterns = [
    path("s/<slug:key>/exchanges/<int:exchange_id>/expect/", views.expect_this, name="expect-this"),
    path("s/<slug:key>/expectation/", views.expectation, name="expectation"),
    path("s/<slug:key>/expectation/save/", views.save_expectation, name="expectation-save"),
    path("s/<slug:key>/expectation/clear/", views.clear_expectation, name="expectation-clear"),
    path("s/<slug:key>/repeat/", views.plan_repeat, name="repeat-plan"),
    path("s/<slug:key>/repeat/start/", views.repeat, name="repeat-start"),
]
