"""Changes to a draft's tools. Each keeps a named tool choice pointing at a tool that is sent."""

from itertools import count

from playground.sessions.draft import Draft, ToolEntry
from playground.web.errors import Refusal
from translators.conversation import ToolChoice
from translators.limits import MAX_TOOLS
from translators.tool import Tool


def insert_tool(draft: Draft, entry: ToolEntry, position: int = MAX_TOOLS) -> None:
    """The tool gets a numbered name if its own is taken."""
    if len(draft.tools) >= MAX_TOOLS:
        raise Refusal(f"A session can have up to {MAX_TOOLS:,} tools. Delete one first.")
    taken = {each.tool.name for each in draft.tools}
    if entry.tool.name in taken:
        names = (f"{entry.tool.name}_{number}" for number in count(2))
        entry.tool = entry.tool.model_copy(update={"name": next(name for name in names if name not in taken)})
    draft.tools.insert(position, entry)


def replace_tool(draft: Draft, entry: ToolEntry, tool: Tool) -> None:
    if is_chosen(draft, entry):
        choose(draft, tool)
    entry.tool = tool


def is_chosen(draft: Draft, entry: ToolEntry) -> bool:
    return entry.enabled and draft.tool_choice == ToolChoice(mode="named", name=entry.tool.name)


def choose(draft: Draft, tool: Tool) -> None:
    draft.tool_choice = ToolChoice(mode="named", name=tool.name)


def release_choice(draft: Draft) -> str | None:
    """If the tool choice names a tool that is no longer sent, go back to auto and return that name."""
    choice = draft.tool_choice
    if choice.mode != "named" or any(each.enabled and each.tool.name == choice.name for each in draft.tools):
        return None
    draft.tool_choice = ToolChoice()
    return choice.name
