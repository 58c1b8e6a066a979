"""What a run asked, in a few lines, for an audience that has no sidebar. Its size does not grow with the inputs."""

from dataclasses import dataclass

from playground.runs.lines import Line, clip, lines_of, names_of_calls
from playground.sessions.draft import Draft
from translators.conversation import Message, ToolChoice
from translators.parts import Media, Text
from translators.tool import Tool

MAX_TOOLS = 8
# With more tools than this, their parameters would crowd out the names.
MAX_TOOLS_WITH_PARAMETERS = 4
MAX_TOOL_CHARACTERS = 60


@dataclass(frozen=True)
class Question:
    system: str
    # The last thing that the user said, and its place in the history, counted from 1.
    prompt: str
    prompt_number: int
    message_count: int
    # How the history ends, if it goes on after the prompt.
    ending: Line | None
    tools: tuple[str, ...]
    more_tools: int
    tool_choice: ToolChoice
    # Of a run that sent these in place of a prompt.
    case_count: int

    @classmethod
    def of(cls, draft: Draft) -> "Question":
        messages, tools = draft.messages, [entry.tool for entry in draft.tools if entry.enabled]
        number = next((n for n in range(len(messages), 0, -1) if messages[n - 1].role == "user"), 0)
        last_lines = lines_of(messages[number:][-1:], names_of_calls(messages[-2:]))
        has_few = len(tools) + len(draft.server_tools) <= MAX_TOOLS_WITH_PARAMETERS
        names = [_signature(tool) if has_few else tool.name for tool in tools]
        names += [tool.name for tool in draft.server_tools]
        return cls(
            system=clip(draft.system.strip()),
            prompt=_said_in(messages[number - 1]) if number else "",
            prompt_number=number,
            message_count=len(messages),
            ending=last_lines[-1] if last_lines else None,
            tools=tuple(clip(name, MAX_TOOL_CHARACTERS) for name in names[:MAX_TOOLS]),
            more_tools=len(names[MAX_TOOLS:]),
            tool_choice=draft.tool_choice,
            case_count=0 if messages else len(draft.cases),
        )


def _said_in(message: Message) -> str:
    parts = [part for part in message.parts if isinstance(part, Text | Media)]
    return clip(" ".join(part.text if isinstance(part, Text) else f"[{part.label}]" for part in parts).strip())


def _signature(tool: Tool) -> str:
    properties = tool.parameters.get("properties")
    return f"{tool.name}({', '.join(properties)})" if isinstance(properties, dict) else tool.name
