"""A conversation fitted to one target. Every decision is made by now: a dialect's encoder only spells it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from translators.conversation import ToolChoice
from translators.findings import Finding, FindingKind
from translators.parts import Part, Text, ToolCall, ToolResult
from translators.profile_fields import Profile
from translators.target import Issuer, Target
from translators.tool import ServerTool
from translators.values import JsonObject, Value

# For models that take a number of thinking tokens in place of an effort.
THINKING_BUDGETS = {"none": 0, "minimal": 1024, "low": 2048, "medium": 8192, "high": 16384, "xhigh": 24576}


def thinking_budget(effort: str) -> int:
    return THINKING_BUDGETS.get(effort, max(THINKING_BUDGETS.values()))


class SignatureRecord(Value):
    """What became of one piece of opaque state."""

    # Into the neutral conversation, since what was dropped has no place in the body.
    pointer: str
    issuer: Issuer | None
    fate: Literal["kept", "dropped", "replaced"]


@dataclass
class PlannedTool:
    authored_name: str
    name: str
    description: str
    schema: JsonObject | None
    strict: bool
    hints: JsonObject


@dataclass
class Turn:
    """Its parts carry wire ids (empty for none) and names, and only the opaque state that may be sent."""

    role: str
    parts: list[Part]

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def results(self) -> list[ToolResult]:
        return [part for part in self.parts if isinstance(part, ToolResult)]


@dataclass
class Plan:
    target: Target
    profile: Profile
    # The provider, as messages name it.
    label: str
    system: str = ""
    turns: list[Turn] = field(default_factory=list)
    tools: list[PlannedTool] = field(default_factory=list)
    server_tools: list[ServerTool] = field(default_factory=list)
    # Whether the history names items that only the provider's store holds.
    names_stored_items: bool = False
    choice: ToolChoice = field(default_factory=ToolChoice)
    parallel_calls: bool | None = None
    tool_aliases: dict[str, str] = field(default_factory=dict)
    call_ids: dict[str, str] = field(default_factory=dict)
    # By pointer.
    signatures: dict[str, SignatureRecord] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    @property
    def strict(self) -> bool:
        return bool(self.tools) and all(tool.strict for tool in self.tools)

    def report(self, kind: FindingKind, message: str, **details: Any) -> None:
        self.findings.append(kind.found(message, **details))

    def beside_server_tools(self, functions: list[JsonObject]) -> list[JsonObject]:
        """The list of tools, with each server tool where it stood."""
        places = [(at, 1, entry) for at, entry in enumerate(functions)]
        places += [(tool.position, 0, tool.definition) for tool in self.server_tools]
        return [entry for _, _, entry in sorted(places, key=lambda place: place[:2])]

    @property
    def chosen_server_tool(self) -> ServerTool | None:
        return next((tool for tool in self.server_tools if tool.name == self.choice.name), None)

    def alternating(
        self, spell: Callable[[Part], JsonObject], assistant: str = "assistant"
    ) -> list[tuple[str, list[JsonObject]]]:
        """Roles and blocks for a dialect in which results are the user's, and the two roles take turns."""
        messages: list[tuple[str, list[JsonObject]]] = []
        for turn in self.turns:
            role = assistant if turn.role == "assistant" else "user"
            is_own_message = turn.role == "assistant" and self.profile.joins_messages
            if not messages or messages[-1][0] != role or is_own_message:
                messages.append((role, []))
            messages[-1][1].extend(map(spell, turn.parts))
        return messages
