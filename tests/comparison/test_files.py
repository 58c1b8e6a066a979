from playground.comparison.changes import changes_between
from playground.comparison.questions import opening_of
from playground.runs.models import Exchange
from playground.sessions.draft import Draft
from translators import Media, Message, ToolResult


def drafts_with(*contents):
    for content in contents:
        file = Media.of(content * 500, "application/zip", "notes.zip")
        yield Draft(messages=[Message(role="user", parts=(file, ToolResult(call_id="a", media=(file,))))])


def test_another_file_is_another_question():
    threads = [[Exchange().with_values(conversation=draft.conversation())] for draft in drafts_with(b"a", b"a", b"b")]
    assert [opening_of(thread) == opening_of(threads[0]) for thread in threads] == [True, True, False]


def test_a_changed_file_is_named_and_not_spelled_out():
    changes = changes_between(*drafts_with(b"a", b"b"))
    assert [(change.pointer, change.after[:-8]) for change in changes] == [
        (pointer, "notes.zip (application/zip), digest ") for pointer in ("/0", "/1/media/0")
    ]
