"""Tells where a file or a paste belongs. The page takes it there, and that place reads it and reports its faults."""

from typing import Literal

from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from playground.pages.importing.source import Source, read_source
from playground.pages.sessions.library import create_blank
from playground.pages.support.users import acting_user
from playground.session_files.reading import looks_like_session_file
from playground.trials.case_files import names_case_columns
from translators.captures import Capture, looks_like_har, read_capture
from translators.errors import InputError
from translators.reading import read_tools

Place = Literal["session", "traffic", "tools", "cases"]

_SHEETS = {"tools": "tools-import/", "cases": "cases/"}
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@require_POST
def place(request: HttpRequest) -> JsonResponse:
    """`open` is the place whose box the page shows, and `editing` is set on a session that can be edited."""
    owner, is_editing = acting_user(request), "editing" in request.POST
    fitting, shown = places_for(read_source(request), is_editing=is_editing), request.POST.get("open", "")
    if shown in (*_SHEETS, "traffic") and (shown in fitting or not fitting):
        return JsonResponse({"place": shown})
    if not fitting and "pasted" in request.POST:
        return JsonResponse({"place": None})
    # Either of these says what it could not read.
    chosen = fitting[0] if fitting else "tools" if is_editing else "traffic"
    if chosen not in _SHEETS:
        return JsonResponse({"place": chosen, "page": reverse("inspect" if chosen == "traffic" else "session-import")})
    if is_editing:
        return JsonResponse({"place": chosen, "sheet": _SHEETS[chosen]})
    return JsonResponse({"place": chosen, "page": f"{create_blank(owner).get_absolute_url()}?sheet={_SHEETS[chosen]}"})


def places_for(source: Source, *, is_editing: bool) -> list[Place]:
    """The best first. A request holds tools, which is what someone who is editing a session wants from it."""
    if looks_like_session_file(source.data):
        return ["session"]
    if looks_like_har(source.data):
        return ["traffic", "tools"]
    if source.file_name.lower().endswith(_TABLES) or names_case_columns(source.data):
        return ["cases"]
    if source.is_mcp_config:
        return ["tools", "traffic"] if is_editing else ["traffic", "tools"]
    tools: list[Place] = ["tools"] if _holds_tools(source.data) else []
    try:
        captures = read_capture(source.data)
    except InputError:
        return tools
    if not any(each.dialect or each.status or each.request_body or _is_error(each) for each in captures):
        return tools
    is_answered = any(each.response_body is not None and each.dialect for each in captures)
    is_request = any(each.request_body and each.dialect for each in captures)
    return ["traffic", *tools] if is_answered or (is_request and not is_editing) else [*tools, "traffic"]


def _holds_tools(data: bytes) -> bool:
    try:
        return bool(read_tools(data))
    except InputError:
        return False


def _is_error(capture: Capture) -> bool:
    """The body of an error shows no dialect."""
    return b'"error"' in (capture.response_body or b"")
