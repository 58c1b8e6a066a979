"""What each lane was asked. Only answers to one question can agree or differ."""

from collections.abc import Collection, Hashable, Sequence

from playground.runs.models import Exchange
from translators.conversation import Message
from translators.parts import Media, Part, Text, ToolCall, ToolResult
from translators.request_codec.wire import as_text

Thread = Sequence[Exchange]


def is_plainly_one_question(threads: Collection[Thread]) -> bool:
    """True where that shows without reading a request, as it does just after Run."""
    references = {Exchange.conversation.reference(thread[0]) for thread in threads}
    return len(references) == 1 and None not in references and min(map(len, threads)) == 1


def opening_of(thread: Thread) -> Hashable:
    """All that the first turn was sent."""
    conversation = thread[0].conversation
    tools = conversation.model_dump_json(include={"system", "tools", "tool_choice"})
    return tools, _contents_of(conversation.messages)


def question_of(thread: Thread, turn: int) -> Hashable:
    """The results and the messages that a turn was sent after the reply before it."""
    messages = thread[turn].conversation.messages
    start = next((at + 1 for at in reversed(range(len(messages))) if messages[at].role == "assistant"), 0)
    # Parallel calls may come in any order, and their results with them.
    return tuple(sorted(_contents_of(messages[start:])))


def _contents_of(messages: Sequence[Message]) -> tuple[str, ...]:
    """Ids, signatures and reasoning are left out, since they differ with the provider."""
    return tuple(f"{each.role} {text}" for each in messages for part in each.parts if (text := _content_of(part)))


def _content_of(part: Part) -> str:
    if isinstance(part, ToolCall):
        return f"{part.name} {part.arguments_text if part.arguments is None else as_text(part.arguments)}"
    if isinstance(part, ToolResult):
        return " ".join([str(part.is_error), as_text(part.content), *(media.source for media in part.media)])
    if isinstance(part, Media):
        return part.source
    return part.text if isinstance(part, Text) else ""
