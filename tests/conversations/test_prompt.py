import json

import pytest

from playground.sessions.draft import Lane
from tests.conversations.forms import fields_of, words_of
from translators import Target, parse_request
from translators.conversation import Message, ToolChoice
from translators.parts import Text, ToolCall, ToolResult

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
PASTED = {
    "messages": [
        {"role": "user", "content": [{"type": "text", "text": "\nTwo\r\nlines </textarea> "}, IMAGE]},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
                {"type": "tool_use", "id": "toolu_1", "name": "get_weather", "input": {"days": 2**70}},
            ],
        },
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "toolu_1", "content": [{"type": "text", "text": "18"}, IMAGE]}
            ],
        },
    ]
}


def edit(page, **typed):
    """Post the editor as the page shows it, with some fields changed. `m1_0_text` is the field `m1-0-text`."""
    changed = {name.replace("_", "-") if name[1].isdigit() else name: value for name, value in typed.items()}
    return page.post("prompt/", fields_of(page.page(), "prompt") | changed)


def pasted_messages():
    return list(parse_request(PASTED, Target("anthropic")).messages)


def test_the_prompt_and_its_settings_are_saved(visit):
    page = visit()
    settings = {"tool_choice": "named:search_docs", "parallel_calls": "false", "auto_continue": "on", "turn_limit": 9}
    edit(page, system=" Be brief.\n", m0_0_text="Oslo?", **settings)
    draft = page.draft
    assert (draft.system, draft.messages) == (" Be brief.\n", [Message(role="user", parts=(Text(text="Oslo?"),))])
    assert draft.tool_choice == ToolChoice(mode="named", name="search_docs")
    assert (draft.parallel_calls, draft.auto_continue, draft.turn_limit) == (False, True, 9)
    edit(page)
    assert page.draft == draft


@pytest.mark.parametrize("limit", ["0", "51", "many", ""])
def test_a_bad_turn_limit_is_named_and_the_rest_is_saved(visit, limit):
    page = visit()
    response = edit(page, turn_limit=limit, system="Kept")
    assert "from 1 to 50" in response.text
    assert response.headers["X-Unsaved"]
    assert (page.draft.turn_limit, page.draft.system) == (5, "Kept")


def test_a_history_written_by_hand_is_sent(visit, run):
    page = visit()
    assert "This call has no result" in words_of(edit(page, action="call"))
    edit(page, m1_0_text='{"city": "Oslo"}', action="result 1 0")
    assert "no result" not in words_of(edit(page, m2_0_text='{"temp": 3}', m2_0_error="on"))
    call = ToolCall(id="call_1", name="get_weather", arguments_text='{"city": "Oslo"}', arguments={"city": "Oslo"})
    assert page.draft.messages[1:] == [
        Message(role="assistant", parts=(call,)),
        Message(role="tool", parts=(ToolResult(call_id="call_1", content={"temp": 3}, is_error=True),)),
    ]
    (exchange,) = run(page.session)
    assert exchange.reply.text == 'Simulated answer: get_weather returned Error: {"temp": 3}'


def test_an_orphan_result_is_pointed_out(visit):
    page = visit()
    edit(page, action="result")
    assert "The result for 'call_9' matches no earlier call." in words_of(edit(page, m1_0_id="call_9"))


@pytest.mark.parametrize(
    ("text", "problem"),
    [('{"a": ', "Line 1, column 7"), ("[1]", "Arguments are an object"), ('{"a": "\\ud800"}', "surrogate")],
)
def test_bad_arguments_are_explained_and_kept(visit, text, problem):
    page = visit()
    edit(page, action="call")
    assert problem in words_of(edit(page, m1_0_text=text))
    assert fields_of(page.page(), "prompt")["m1-0-text"] == text


def test_a_pasted_history_is_unchanged_by_edits_elsewhere(visit):
    page = visit(messages=pasted_messages(), system="a\r\nb")
    edit(page, action="user")
    edit(page, m3_0_text="And tomorrow?")
    assert (page.draft.messages[:3], page.draft.system) == (pasted_messages(), "a\r\nb")


def test_an_edit_keeps_signatures_and_files(visit, run):
    page = visit(Lane(dialect="anthropic", model="single-call"), messages=pasted_messages())
    edit(page, m1_1_text='{"days": 1}', m2_0_text="20")
    before, after = pasted_messages()[1], page.draft.messages[1]
    assert (after.issuer, after.parts[0], after.parts[1].arguments) == (before.issuer, before.parts[0], {"days": 1})
    (exchange,) = run(page.session)
    assert json.loads(bytes(exchange.request_body))["messages"][2]["content"][0]["content"] == [
        {"type": "text", "text": "20"},
        IMAGE,
    ]


def test_entries_are_moved_and_removed(visit):
    page = visit()
    for action in ("assistant", "call 1", "system", "up 2", "down 0", "remove 2 0"):
        edit(page, action=action)
    shapes = [(message.role, [part.type for part in message.parts]) for message in page.draft.messages]
    assert shapes == [("system", ["text"]), ("user", ["text"]), ("assistant", ["call"])]
    for _ in range(3):
        edit(page, action="remove 0")
    assert fields_of(page.page(), "prompt")["m0-0-text"] == ""


@pytest.mark.parametrize("typed", [{"base": "["}, {"action": "remove 7"}, {"action": "up x"}, {"action": "result 0 0"}])
def test_a_stale_form_changes_nothing(visit, typed):
    page = visit()
    before = page.draft
    response = edit(page, **typed)
    assert (response.status_code, page.draft) == (400, before)


def test_the_tool_choice_follows_the_tool_list(visit):
    page = visit(tool_choice=ToolChoice(mode="named", name="search_docs"))
    address = "prompt/tool-choice/" + page.page().text.partition("prompt/tool-choice/")[2].partition('"')[0]
    assert page.get(address).status_code == 204
    page.session.draft.tools[1].enabled = False
    page.session.save()
    assert "switched off or gone" in page.get(address).text
