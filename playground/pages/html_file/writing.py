"""Puts a file together: its first page, the archive of all else that it shows, and the session file."""

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from playground.pages.html_file import assets
from playground.pages.html_file.markup import with_own_icons
from playground.pages.html_file.site import Site
from playground.pages.html_file.streams import draw_blank_frame
from playground.runs.credentials import RunsState, credentials_in
from playground.runs.models import Exchange
from playground.session_files.format import FORMAT, SessionFile
from playground.session_files.restoring import hidden_copy
from playground.sessions.models import Session
from playground.trials.models import Series

# Text is always escaped, so no model or user can write this.
_SESSION_FILE = "<!--session file-->"


def write_html(session: Session, file: SessionFile, data: bytes, *, state: RunsState, is_masked: bool) -> bytes:
    """`data` is `file` as JSON, and `state` that of the session before it was packed.

    The page must show what the session file holds and no more. Where the session itself differs, a copy is drawn.
    """
    is_whole = len(file.runs) == session.runs.count()
    if is_whole and _is_at_rest(session, state) and not (is_masked and credentials_in(session)):
        exchanges = Exchange.objects.filter(run__session=session).order_by("run__number", "id")
        page = _draw(session, {each: number for number, each in enumerate(exchanges.values_list("id", flat=True), 1)})
        if _is_at_rest(session, state):
            return _with_session_file(page, data)
    with hidden_copy(file, session.owner) as (copy, numbers):
        return _with_session_file(_draw(copy, numbers), data)


def _is_at_rest(session: Session, state: RunsState) -> bool:
    is_busy = session.tool_runs.filter(ending="").exists() or Series.alive().filter(run__session=session).exists()
    return not is_busy and not state.active_count and RunsState.of(session) == state


def _draw(session: Session, numbers: dict[int, int]) -> str:
    site = Site(session, numbers)
    page = site.draw()
    context = {
        "access": site.access,
        "format": FORMAT,
        "page": page,
        "blank_frame": site.fit(draw_blank_frame()),
        "policy": SafeString(assets.policy()),
        "favicon": assets.image_url("favicon.svg"),
        "style": SafeString(f"<style>{assets.style()}</style>"),
        "icons": SafeString(assets.icons()),
        "archive": SafeString(site.archive.write()),
        "session_file": SafeString(_SESSION_FILE),
        "script": SafeString(f'<script type="module">{assets.script()}</script>'),
    }
    return with_own_icons(render_to_string("html_file/file.html", context))


def _with_session_file(page: str, data: bytes) -> bytes:
    before, _, after = page.partition(_SESSION_FILE)
    # JSON has this character only inside strings, and without it no text can end the element.
    return b"".join([before.encode(), data.replace(b"<", rb"\u003c"), after.encode()])
