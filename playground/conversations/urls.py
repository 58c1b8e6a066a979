from django.urls import include, path

from playground.conversations import prompt

_IN_SESSION = [
    path("prompt/", prompt.save, name="prompt-save"),
    path("prompt/tool-choice/", prompt.tool_choice, name="prompt-tool-choice"),
]

urlpatterns = [path("s/<slug:key>/", include(_IN_SESSION))]
