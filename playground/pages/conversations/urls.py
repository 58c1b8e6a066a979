from django.urls import include, path

from playground.pages.conversations import (
    attaching,
    branching,
    continuing,
    inputs,
    mock_editor,
    pictures,
    prompt,
    result_previews,
    transcript,
)

_IN_SESSION = [
    path("prompt/", prompt.save, name="prompt-save"),
    path("prompt/unfold/", prompt.unfold, name="prompt-unfold"),
    path("inputs/unfold/", inputs.unfold, name="inputs-unfold"),
    path("inputs/tools/<slug:entry_id>/", inputs.show_tool, name="inputs-tool"),
    path("inputs/picture/", inputs.picture, name="inputs-picture"),
    path("files/", attaching.attach, name="files-attach"),
    path("files/picture/", pictures.held, name="held-picture"),
    path("results/preview/", result_previews.preview, name="result-preview"),
    path("turns/<int:exchange_id>/picture/", pictures.in_turn, name="turn-picture"),
    path("turns/<int:exchange_id>/result-text/", result_previews.prefilled_text, name="result-text"),
    path("prompt/tool-choice/", prompt.tool_choice, name="prompt-tool-choice"),
    path("mocks/<slug:entry_id>/", mock_editor.show, name="tool-mock"),
    path("mocks/<slug:entry_id>/save/", mock_editor.save, name="tool-mock-save"),
    path("mocks/<slug:entry_id>/remove/", mock_editor.remove, name="tool-mock-remove"),
    path("turns/continue/", continuing.continue_all, name="continue-all"),
    path("turns/<int:exchange_id>/continue/", continuing.continue_lane, name="continue"),
    path("turns/<int:exchange_id>/branch/", branching.show_branch, name="branch"),
    path("turns/<int:exchange_id>/branches/", branching.branches, name="branches"),
    path("turns/<int:exchange_id>/hand-off/", branching.hand_off, name="hand-off"),
    path("turns/<int:exchange_id>/hand-off/typed/", branching.hand_off_typed, name="hand-off-typed"),
    path("turns/<int:exchange_id>/branch/unfold/", branching.unfold, name="branch-unfold"),
    path("turns/<int:exchange_id>/transcript/", transcript.show, name="transcript"),
    # These two keep the addresses that they were released with. Elsewhere a fork is a copy of a shared session.
    path("turns/<int:exchange_id>/fork/preview/", branching.preview, name="branch-preview"),
    path("turns/<int:exchange_id>/fork/", branching.send, name="branch-send"),
]

urlpatterns = [path("s/<slug:key>/", include(_IN_SESSION))]
