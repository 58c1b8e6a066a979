from django.urls import path

from playground.pages.trials import starting, views

urlpatterns = [
    path("s/<slug:key>/exchanges/<int:exchange_id>/expect/", views.expect_this, name="expect-this"),
    path("s/<slug:key>/expectation/", views.expectation, name="expectation"),
    path("s/<slug:key>/expectation/save/", views.save_expectation, name="expectation-save"),
    path("s/<slug:key>/expectation/clear/", views.clear_expectation, name="expectation-clear"),
    path("s/<slug:key>/case/<slug:case_id>/save/expectation/", views.save_expectation, name="case-expectation-save"),
    path("s/<slug:key>/repeat/", starting.offer_repeat, name="repeat-plan"),
    path("s/<slug:key>/repeat/start/", starting.repeat, name="repeat-start"),
    path("s/<slug:key>/cases/run/", starting.offer_repeat, {"of_cases": True}, name="cases-plan"),
    path("s/<slug:key>/cases/run/start/", starting.repeat, {"of_cases": True}, name="cases-start"),
    path("s/<slug:key>/runs/<int:number>/rest/", starting.offer_rest, name="rest-plan"),
    path("s/<slug:key>/runs/<int:number>/rest/start/", starting.run_rest, name="rest-start"),
]
