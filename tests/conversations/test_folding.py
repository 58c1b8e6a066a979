"""A long history is folded: its pages stay small, every entry can be reached, and an edit loses nothing."""

import json
import re
from html import escape, unescape

import pytest

from playground.pages.conversations.folding import LONG_CHARACTERS
from playground.runs.lines import text_of
from playground.sessions.draft import Lane
from playground.sessions.examples import user_says
from tests.conversations.forms import Visit, fields_of, words_of
from tests.importing.samples import as_source
from tests.sharing.links import share
from tests.support.agent import agent_draft, agent_messages
from tests.support.engine import settle
from tests.support.fields import edit, states_in
from tests.support.sessions import HTMX, make_session
from translators import encode_request
from translators.conversation import Message
from translators.limits import MEGABYTE
from translators.parts import Text, ToolResult

TURNS = 30
ENTRIES = 2 * TURNS + 1
LONG_TEXT = "A long text. " * (LONG_CHARACTERS // 10) + "Its end."


def numbered(count=ENTRIES):
    roles = ("user", "assistant")
    return [Message(role=roles[index % 2], parts=(Text(text=f"Text {index + 1}."),)) for index in range(count)]


def numbers_in(html):
    # What a presenter's audience is shown repeats the last entries.
    html = re.sub(r'(?s)<section id="question".*?</section>', "", html)
    return [int(number) for number in re.findall(r"Text (\d+)\.", html)]


def folds_in(html):
    """Each fold's address, from the session's own."""
    return [re.sub(r"^/s/\w+/", "", unescape(url)) for url in re.findall(r'data-fold="([^"]+)"', html)]


def open_every_fold(html, fetch):
    """All that was drawn on the way."""
    return html + "".join(open_every_fold(fetch(f"{url}&entry=1").text, fetch) for url in folds_in(html))


def with_text(message, text):
    return message.model_copy(update={"parts": (Text(text=text),)})


class Tab:
    """Posts the prompt's form as the page's script does. Entries keep the keys that they were drawn with."""

    def __init__(self, page):
        self._page = page
        self.html = page.page().text
        self._stored = {key: text_of(each.parts[0]) for key, each in enumerate(page.draft.messages)}

    def type(self, key, text):
        """What became of the edit."""
        response = self._page.post("prompt/", edit(**{f"m{key}-0-text": (self._stored[key], text)}))
        self._stored[key] = text
        return states_in(response)[f"m{key}-0-text"]

    def press(self, action):
        return self._page.post("prompt/", {"edit": "", "action": action})

    def get(self, address):
        return self._page.get(address)


@pytest.mark.parametrize("turns", [200, 2000])
def test_every_page_of_a_long_history_is_small(client, run, turns):
    draft = agent_draft(turns, lanes=[Lane(dialect=dialect, model="single-call") for dialect in ("ollama", "cohere")])
    page = Visit(client, make_session(**dict(draft)))
    pages = {"before a run": page.page()}
    exchange, _ = run(page.session)
    pasted = encode_request(draft.conversation(), draft.lanes[0].target()).content
    capture = client.post("/inspect/open/", as_source(pasted), headers=HTMX)["HX-Redirect"]
    pages |= {
        "after a run": page.page(),
        "an earlier run": client.get(f"/s/{page.session.id}/?run=1"),
        "a share link": client.get(f"/s/{share(client, page.session)}/"),
        "a capture": client.get(capture),
        **{name: page.get(f"turns/{exchange.id}/{name}/") for name in ("branch", "hand-off", "branches", "transcript")},
    }
    last_result = escape(draft.messages[-1].parts[0].content.split()[0])
    for name, response in pages.items():
        assert (response.status_code, last_result in response.text) == (200, True), name
        assert folds_in(response.text), name
        assert len(response.content) < MEGABYTE / 2, name


def test_a_short_history_is_not_folded(visit):
    html = visit(messages=numbered(20)).page().text
    assert (numbers_in(html), folds_in(html)) == (list(range(1, 21)), [])


def test_the_editor_shows_the_task_and_the_latest_entries_and_its_folds_hold_the_rest(visit):
    tab = Tab(visit(messages=numbered()))
    assert numbers_in(tab.html) == [1, *range(ENTRIES - 7, ENTRIES + 1)]
    assert sorted(numbers_in(open_every_fold(tab.html, tab.get))) == list(range(1, ENTRIES + 1))


def test_a_fold_opens_at_the_entry_that_is_asked_for(visit):
    tab = Tab(visit(messages=numbered()))
    [fold] = folds_in(tab.html)
    opened = tab.get(f"{fold}&entry=10")
    assert numbers_in(opened.text) == list(range(10, 30))
    assert re.findall(r"Entries \d+ to \d+", words_of(opened)) == ["Entries 2 to 9", "Entries 30 to 53"]


@pytest.mark.parametrize("query", ["", "?run=1"])
def test_a_viewer_can_open_every_entry(client, visit, run, query):
    page = visit(messages=numbered())
    run(page.session)
    base = f"/s/{share(client, page.session)}/"
    html = open_every_fold(client.get(base + query).text, lambda url: client.get(base + url, headers=HTMX))
    assert sorted(numbers_in(html)) == list(range(1, ENTRIES + 1))
    assert page.session.id not in html


def test_a_transcript_can_be_opened_to_its_every_entry(visit, run):
    page = visit(messages=numbered())
    (exchange,) = run(page.session)
    html = open_every_fold(page.get(f"turns/{exchange.id}/branches/").text, page.get)
    assert sorted(numbers_in(html)) == list(range(1, ENTRIES + 1))


def test_a_viewer_is_not_shown_a_page_of_a_prompt_that_has_changed(client, visit):
    page = visit(messages=numbered())
    base = f"/s/{share(client, page.session)}/"
    [fold] = folds_in(client.get(base).text)
    Tab(page).press("remove 0")
    response = client.get(f"{base}{fold}&entry=2", headers=HTMX)
    assert (response.status_code, numbers_in(response.text)) == (409, [])


@pytest.mark.parametrize(
    "query", ["first=0&last=5&entry=1", "first=2&last=999&entry=2", "first=x", "text=m99-0", "text=m0-9", "text="]
)
def test_a_fold_that_does_not_exist_is_refused(visit, query):
    assert Tab(visit(messages=numbered())).get(f"prompt/unfold/?{query}").status_code == 400


def test_a_long_text_is_folded_and_survives_other_edits(client, visit):
    result = Message(role="tool", parts=(ToolResult(call_id="a", content=LONG_TEXT),))
    page = visit(system=LONG_TEXT, messages=[*user_says(LONG_TEXT), result])
    tab, base = Tab(page), f"/s/{share(client, page.session)}/"
    shared = client.get(base).text
    assert "Its end." not in tab.html + shared
    assert [LONG_TEXT in tab.get(url).text for url in folds_in(tab.html)] == [True] * 3
    assert [LONG_TEXT in client.get(base + url, headers=HTMX).text for url in folds_in(shared)] == [True] * 3
    page.post("prompt/", fields_of(page.page(), "prompt") | {"m1-0-id": "b", "m1-0-error": "on"})
    assert (page.draft.system, page.draft.messages[:1]) == (LONG_TEXT, list(user_says(LONG_TEXT)))
    assert page.draft.messages[1].parts == (ToolResult(call_id="b", content=LONG_TEXT, is_error=True),)


def test_a_fold_points_to_an_entry_with_a_problem(visit):
    messages = agent_messages(TURNS)
    del messages[20]
    assert "Entry 20 has a problem." in words_of(visit(messages=messages).page())


def test_edits_leave_the_folded_entries_as_they_were(visit):
    messages = agent_messages(TURNS)
    page = visit(messages=list(messages))
    tab = Tab(page)
    for index, text in ((0, "A"), (0, "A new task"), (21, "Once folded")):
        assert tab.type(index, text) == "saved"
    tab.press("user")
    remark = messages[21].model_copy(update={"parts": (Text(text="Once folded"), messages[21].parts[1])})
    assert page.draft.messages == [*user_says("A new task"), *messages[1:21], remark, *messages[22:], *user_says("")]


def test_an_entry_that_moves_into_a_fold_stays_in_view(visit):
    page = visit(messages=numbered())
    assert numbers_in(Tab(page).press("down 0").text)[:3] == [2, 1, ENTRIES - 7]
    first, second, *rest = numbered()
    assert page.draft.messages == [second, first, *rest]


@pytest.mark.parametrize("action", ["remove 3", "down 3", "remove 39", "up 42", "up 40", "system"])
def test_an_edit_finds_its_entry_after_another_tab_has_rearranged_the_history(visit, action):
    page = visit(messages=numbered())
    ours, theirs = Tab(page), Tab(page)
    ours.type(40, "Our")
    assert Tab(page).press(action).status_code == 200
    rearranged = page.draft.messages
    assert ours.type(40, "Ours") == "saved"
    theirs.type(ENTRIES - 1, "Theirs")
    typed = {"Our": "Ours", f"Text {ENTRIES}.": "Theirs"}
    assert page.draft.messages == [
        with_text(message, typed.get(message.parts[0].text, message.parts[0].text)) for message in rearranged
    ]


def test_a_button_finds_its_entry_after_another_tab_has_removed_one(visit):
    page = visit(messages=numbered())
    ours = Tab(page)
    Tab(page).press("remove 3")
    ours.press("remove 55")
    assert page.draft.messages == [message for index, message in enumerate(numbered()) if index not in (3, 55)]


@pytest.mark.parametrize("actions", [["remove 60"], ["remove 60", "user"]])
def test_an_edit_whose_entry_is_gone_goes_nowhere_else(visit, actions):
    page = visit(messages=[*numbered(60), *user_says("")])
    ours, theirs = Tab(page), Tab(page)
    for action in actions:
        theirs.press(action)
    left = page.draft.messages
    assert (ours.type(60, "Ours"), page.draft.messages) == ("gone", left)


def test_what_is_unfolded_is_drawn_again_for_another_tabs_change(visit):
    page = visit(system=LONG_TEXT, messages=[*numbered(), *user_says(LONG_TEXT)])
    unfolded = {"shown": "29", "opened": ["system", "m9-0-text", f"m{ENTRIES}-0-text"]}
    html = page.post("redraw/", {"shows": "page"} | unfolded).text
    assert (numbers_in(html)[:4], html.count(LONG_TEXT)) == ([1, 10, 30, ENTRIES - 6], 2)


def test_a_branch_sends_its_folded_entries(visit, run, engine):
    page = visit(messages=numbered())
    (source,) = run(page.session)
    dialog = page.get(f"turns/{source.id}/branch/")
    fields = fields_of(dialog, "fork")
    assert numbers_in(page.post(f"{folds_in(dialog.text)[0]}&entry=30", fields).text)[0] == 30
    page.post(f"turns/{source.id}/fork/", fields | {"m29-0-text": "Changed"})
    settle(engine)
    expected = numbered()
    expected[29] = with_text(expected[29], "Changed")
    assert list(page.exchanges[-1].conversation.messages) == expected
    assert page.draft.messages == numbered()


def as_released(fields, messages):
    """The first release's forms held the whole history in `base`, and a field for every part."""
    kept = {name: value for name, value in fields.items() if not re.match(r"m\d|pieces|shown", name)}
    base = json.dumps([message.model_dump(mode="json") for message in messages])
    return kept | {"base": base} | {f"m{index}-0-text": each.parts[0].text for index, each in enumerate(messages)}


def test_the_released_prompt_form_replaces_the_history(visit):
    page = visit()
    fields = as_released(fields_of(page.page(), "prompt"), numbered())
    assert page.post("prompt/", fields | {"m29-0-text": "Changed", "action": "remove 0"}).status_code == 200
    expected = numbered()
    expected[29] = with_text(expected[29], "Changed")
    assert page.draft.messages == expected[1:]


def test_the_released_branch_form_is_previewed_and_sent(visit, run, engine):
    page = visit()
    (source,) = run(page.session)
    fields = as_released(fields_of(page.get(f"turns/{source.id}/branch/"), "fork"), numbered(3)) | {"m2-0-text": "New"}
    assert "On the way to openai-chat" in page.post(f"turns/{source.id}/fork/preview/", fields).text
    page.post(f"turns/{source.id}/fork/", fields)
    settle(engine)
    assert list(page.exchanges[-1].conversation.messages) == [*numbered(2), *user_says("New")]


def test_what_recurs_in_every_turn_is_said_once(visit, run):
    page = visit(Lane(dialect="gemini", model="single-call"), messages=agent_messages(TURNS))
    words = words_of(page.page())
    assert (f"{TURNS} warnings" in words, words.count("needs a thought signature")) == (True, 1)
    (source,) = run(page.session)
    words = words_of(page.get(f"turns/{source.id}/hand-off/"))
    assert (words.count("goes as"), f"renamed {TURNS - 4} more call ids" in words) == (4, True)
