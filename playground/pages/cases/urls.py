from django.urls import path

from playground.pages.cases import adding, editor, listing

urlpatterns = [
    path("s/<slug:key>/cases/", listing.show, name="cases"),
    path("s/<slug:key>/cases/list/", listing.refresh, name="cases-list"),
    path("s/<slug:key>/cases/export/", listing.export, name="cases-export"),
    path("s/<slug:key>/cases/clear/", listing.clear, name="cases-clear"),
    path("s/<slug:key>/cases/preview/", adding.preview, name="cases-preview"),
    path("s/<slug:key>/cases/add/", adding.add, name="cases-add"),
    path("s/<slug:key>/cases/from-prompt/", adding.from_prompt, name="case-from-prompt"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/case/", adding.offer_sessions, name="case-offer"),
    path("s/<slug:key>/exchanges/<int:exchange_id>/case/add/", adding.from_turn, name="case-from-turn"),
    path("s/<slug:key>/case/<slug:case_id>/", editor.show, name="case"),
    path("s/<slug:key>/case/<slug:case_id>/save/", editor.save, name="case-save"),
    path("s/<slug:key>/case/<slug:case_id>/delete/", editor.delete, name="case-delete"),
    path("s/<slug:key>/case/<slug:case_id>/use/", editor.use_as_prompt, name="case-use"),
]
