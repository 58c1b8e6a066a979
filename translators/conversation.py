"""The neutral request: everything that is said to a model, whichever dialect will carry it."""

from collections.abc import Iterable
from typing import Literal

from translators.findings import Finding
from translators.parts import Part, ToolCall, ToolResult
from translators.reply import Reply
from translators.target import Issuer
from translators.tool import ServerTool, Tool
from translators.values import Value


class Message(Value):
    # A `tool` message holds the results for the calls of the assistant message before it.
    role: Literal["system", "user", "assistant", "tool"]
    parts: tuple[Part, ...]
    # None for what a person wrote, unless it was parsed with parts that only its dialect can carry.
    issuer: Issuer | None = None
    # True when the issuer is only where a parsed request was addressed: the ids may have come from anywhere.
    issuer_assumed: bool = False


class ToolChoice(Value):
    mode: Literal["auto", "none", "required", "named"] = "auto"
    name: str | None = None


class Conversation(Value):
    system: str = ""
    messages: tuple[Message, ...] = ()
    tools: tuple[Tool, ...] = ()
    tool_choice: ToolChoice = ToolChoice()
    # None leaves it to the provider.
    parallel_calls: bool | None = None
    # What `parse_request` noticed or left out.
    findings: tuple[Finding, ...] = ()
    server_tools: tuple[ServerTool, ...] = ()

    def only_tools(self) -> "Conversation":
        """All that decoding a reply needs."""
        return Conversation(tools=self.tools, server_tools=self.server_tools)

    def after(self, reply: Reply, results: Iterable[ToolResult] = ()) -> "Conversation":
        """Append a reply and the results for its calls, making the calls' ids unique in the conversation."""
        taken = {part.id for message in self.messages for part in message.parts if isinstance(part, ToolCall)}
        ids: dict[str, str] = {}
        for call in reply.tool_calls:
            ids[call.id] = unused_id(call.id, taken)
            taken.add(ids[call.id])
        parts = tuple(p.model_copy(update={"id": ids[p.id]}) if isinstance(p, ToolCall) else p for p in reply.parts)
        answers = tuple(r.model_copy(update={"call_id": ids.get(r.call_id, r.call_id)}) for r in results)
        added = [Message(role="assistant", parts=parts, issuer=reply.issuer)]
        if answers:
            added.append(Message(role="tool", parts=answers))
        return self.model_copy(update={"messages": (*self.messages, *added)})


def unused_id(wanted: str, taken: set[str]) -> str:
    candidate, suffix = wanted, 1
    while candidate in taken:
        suffix += 1
        candidate = f"{wanted}_{suffix}"
    return candidate
