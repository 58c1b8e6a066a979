"""How one turn leads to the next: the history after a reply, the count of turns, and their limit."""

from collections.abc import Iterable, Sequence

from playground.base.limits import MAX_TURNS
from playground.base.refusal import Refusal
from playground.runs.models import Exchange, Run
from playground.sessions.case import user_message
from playground.sessions.draft import Draft
from translators.conversation import Conversation, Message
from translators.findings import Finding
from translators.parts import ToolResult
from translators.requests import voids_signed_reasoning
from translators.target import Target

AT_TURN_LIMIT = f"This conversation has reached the limit of {MAX_TURNS} turns. Branch from an earlier one."


def turn_number(messages: Sequence[Message], inputs: Draft) -> int:
    """Which turn sends these messages, from 1. Replies that were already in the prompt do not count."""
    return max(_count_replies(messages) - _count_replies(inputs.messages), 0) + 1


def history_after(exchange: Exchange, results: Iterable[ToolResult] = (), follow_up: str = "") -> tuple[Message, ...]:
    messages = exchange.conversation.after(exchange.reply, results).messages
    return (*messages, user_message(follow_up)) if follow_up.strip() else messages


def with_current_inputs(messages: Sequence[Message], draft: Draft) -> Conversation:
    """A history with the tools, the system prompt and the tool choice as they are now."""
    return draft.conversation().model_copy(update={"messages": tuple(messages)})


def voided_reasoning(source: Exchange, conversation: Conversation, target: Target) -> Finding | None:
    return voids_signed_reasoning(source.conversation.after(source.reply), conversation, target)


def check_is_open(run: Run) -> None:
    """Only the latest run takes more requests by hand. Any other is a record."""
    if run.is_tallied:
        raise Refusal("A trial of a repeat is not sent on by hand, as that would change its pass rate. Press Run.")
    check_is_latest(run)


def check_is_latest(run: Run) -> None:
    if Run.objects.filter(session_id=run.session_id, number__gt=run.number).exists():
        raise Refusal(
            "A newer run has taken this one’s place. Go on from that one, or restore these inputs.", status=409
        )


def check_can_go_on(run: Run, messages: Sequence[Message]) -> None:
    check_is_open(run)
    if turn_number(messages, run.inputs) > MAX_TURNS:
        raise Refusal(AT_TURN_LIMIT)


def _count_replies(messages: Sequence[Message]) -> int:
    return sum(message.role == "assistant" for message in messages)
