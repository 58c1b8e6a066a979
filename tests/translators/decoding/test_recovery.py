import json

import pytest

from tests.translators.decoding import wire
from tests.translators.leaks.test_scanner import ADD, EXAMPLES
from translators import Decoder, Target
from translators.events import ArgumentsDelta, CallEnded, CallStarted, CallWithdrawn

VALUE = 'a "long" value,\n\nwith <b> and \\ in it'
ARGUMENTS = json.dumps({"a": 1, "s": VALUE})
LONG_CALLS = [
    f'<xai:function_call name="add"><xai:parameter name="a">1</xai:parameter><xai:parameter name="s">{VALUE}'
    "</xai:parameter></xai:function_call>",
    f'<tool_call>\n{{"name": "add", "arguments": {ARGUMENTS}}}\n</tool_call>',
    f'{{"name": "add", "parameters": {ARGUMENTS}}}',
    f"<function=add>\n<parameter=a>\n1\n</parameter>\n<parameter=s>\n{VALUE}\n</parameter>\n</function>",
    f"<tool_call>add<arg_key>a</arg_key><arg_value>1</arg_value><arg_key>s</arg_key><arg_value>{VALUE}</arg_value>",
    f"[TOOL_CALLS]add[ARGS]{ARGUMENTS}",
]


def preview(chunks, dialect="openai-chat", **settings):
    decoder = Decoder(Target(dialect, **settings), [ADD], preview_leaks=True)
    events = [event for chunk in chunks for event in decoder.feed(chunk)] + decoder.close()
    return decoder.reply, events


def only(events, kind):
    return [event for event in events if isinstance(event, kind)]


@pytest.mark.parametrize("markup", LONG_CALLS)
@pytest.mark.parametrize("step", [1, 2, 7])
def test_arguments_show_while_the_markup_is_open(markup, step):
    reply, events = preview(wire.stream("openai-chat", [markup[at : at + step] for at in range(0, len(markup), step)]))
    deltas, middle = only(events, ArgumentsDelta), markup.index("with") // step + 1
    assert "value" in "".join(delta.text for delta in deltas if delta.frame <= middle)
    assert "".join(delta.text for delta in deltas) == reply.tool_calls[0].arguments_text == ARGUMENTS
    assert (len(only(events, CallStarted)), only(events, CallWithdrawn)) == (1, [])


@pytest.mark.parametrize("markup", [markup for _, markup in EXAMPLES])
def test_preview_changes_no_reply_and_leaves_no_call_open(markup):
    for text in (markup * 2, markup[: len(markup) * 2 // 3]):
        chunks = wire.stream("openai-chat", list(text), [wire.Call("x", "add", ['{"a":2}'])])
        reply, events = preview(chunks)
        assert reply == wire.decode("openai-chat", chunks, tools=[ADD])
        closed = sorted(event.part for event in only(events, CallEnded | CallWithdrawn))
        assert closed == [event.part for event in only(events, CallStarted)]


@pytest.mark.parametrize("dialect", wire.DIALECTS)
def test_call_that_is_cut_off_is_withdrawn_and_its_text_kept(dialect):
    text = LONG_CALLS[0].partition("with")[0]
    reply, events = preview(wire.stream(dialect, list(text), is_limited=True), dialect)
    assert [event.part for event in only(events, CallWithdrawn)] == [only(events, CallStarted)[0].part]
    assert (reply.text, reply.tool_calls, set(wire.codes(reply))) == (text, [], {"leaked-fragment", "truncated"})


def test_withdrawn_call_does_not_make_the_stop_a_call():
    reply, _ = preview(wire.stream("openai-chat", list(LONG_CALLS[0].partition("with")[0])))
    assert (reply.stop_reason, wire.codes(reply)) == ("end", ["leaked-fragment"])


def test_nothing_is_previewed_with_recovery_off():
    reply, events = preview(wire.stream("openai-chat", list(LONG_CALLS[0])), recover_leaked_calls=False)
    assert (reply.text, only(events, CallStarted), wire.codes(reply)) == (LONG_CALLS[0], [], ["leaked-call"])


def test_repeated_parameter_is_named():
    markup = "<function=add><parameter=a>1</parameter><parameter=a>2</parameter></function>"
    assert wire.codes(preview(wire.stream("openai-chat", [markup]))[0]) == ["leaked-call", "duplicate-key"]
