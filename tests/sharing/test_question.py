"""What an audience is shown of a run's inputs."""

import re

import pytest
from django.utils.html import strip_tags

from playground.sessions.draft import ToolEntry
from tests.support.sessions import make_run, make_session
from translators.conversation import Message, ToolChoice
from translators.parts import Text, ToolCall, ToolResult
from translators.tool import Tool

pytestmark = pytest.mark.usefixtures("engine")


def said(text):
    return Message(role="user", parts=(Text(text=text),))


def question_on(client, session, query=""):
    html = re.search(r'<section id="question".*?</section>', client.get(f"/s/{session.id}/{query}").text, re.DOTALL)
    return " ".join(strip_tags(html[0]).split())


def test_a_run_keeps_its_question_when_the_session_is_edited(client):
    session = make_session(messages=[said("First")], tool_choice=ToolChoice(mode="required"))
    tools = "Tools get_weather(city, unit, days) search_docs(query, limit) The model must call one."
    assert question_on(client, session) == f"Prompt First {tools}"
    make_run(session)
    session.draft = session.draft.model_copy(update={"messages": [said("Second")], "tools": []})
    session.save()
    assert question_on(client, session) == f"Prompt run 1 First {tools}"
    make_run(session)
    assert question_on(client, session).startswith("Prompt run 2 Second Tools None")
    assert question_on(client, session, "?run=1") == f"Prompt run 1 First {tools}"


def test_a_long_history_and_many_tools_take_a_few_lines(client):
    messages = [said("Hello"), said("Fix the build. " * 1000)]
    for turn in range(200):
        messages += [
            Message(role="assistant", parts=(ToolCall(id=f"c{turn}", name="t1", arguments={}),)),
            Message(role="tool", parts=(ToolResult(call_id=f"c{turn}", content=f"Log {turn}"),)),
        ]
    tools = [ToolEntry(tool=Tool(name=f"t{number}"), enabled=number > 0) for number in range(1000)]
    question = question_on(client, make_session([], system="Be brief.", messages=messages, tools=tools))
    assert question.startswith("System Be brief. Prompt message 2 of 402 Fix the build.")
    assert question.endswith("… Ends with Result t1 Log 199 Tools t1 t2 t3 t4 t5 t6 t7 t8 and 991 more")
    assert len(question) < 1000


def test_no_message_and_a_malformed_schema_are_shown_as_they_are(client):
    session = make_session([], messages=[], tools=[ToolEntry(tool=Tool(name="odd", parameters={"properties": 3}))])
    assert question_on(client, session) == "Prompt No message from the user. Tools odd"
