from django.urls import include, path

from playground.pages.inspector import downloads, seeking, views

_exchange_patterns = [
    path("", views.opening_tab, name="exchange"),
    path("request/", views.request_tab, name="exchange-request"),
    path("frames/", views.frames_tab, name="exchange-frames"),
    path("reply/", views.reply_tab, name="exchange-reply"),
    path("findings/", views.findings_tab, name="exchange-findings"),
    path("timeline/", views.timeline_tab, name="exchange-timeline"),
    path("tool-runs/", views.tool_runs_tab, name="exchange-tool-runs"),
    path("code/", views.code_tab, name="exchange-code"),
    path("frames/rows/", seeking.rows, name="exchange-rows"),
    path("frames/seek/", seeking.seek, name="exchange-seek"),
    path("timeline/replay/", seeking.replay, name="exchange-replay"),
    path("download/<slug:name>/", downloads.download, name="exchange-download"),
    path("download/tool-run/<int:tool_run_id>/", downloads.download_tool_run, name="exchange-download-tool-run"),
    path("download/frame/<int:number>/", downloads.download_frame, name="exchange-download-frame"),
]

urlpatterns = [path("s/<slug:key>/exchanges/<int:exchange_id>/", include(_exchange_patterns))]
