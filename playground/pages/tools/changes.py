"""Changes to a draft's tools. Each keeps a named tool choice pointing at a tool that is sent."""

from playground.base.refusal import Refusal
from playground.pages.support.responses import notice
from playground.sessions.draft import Draft, ToolEntry
from translators.conversation import ToolChoice, unused_id
from translators.limits import MAX_TOOLS
from translators.tool import Tool


def insert_tool(draft: Draft, entry: ToolEntry, position: int = MAX_TOOLS) -> None:
    """The tool gets a numbered name if its own is taken."""
    if len(draft.tools) >= MAX_TOOLS:
        raise Refusal(f"A session can have up to {MAX_TOOLS:,} tools. Delete one first.")
    taken = {each.tool.name for each in draft.tools}
    entry.tool = entry.tool.model_copy(update={"name": unused_id(entry.tool.name, taken)})
    draft.tools.insert(position, entry)


def replace_tool(draft: Draft, entry: ToolEntry, tool: Tool) -> None:
    if is_chosen(draft, entry):
        choose(draft, tool)
    entry.tool = tool


def is_chosen(draft: Draft, entry: ToolEntry) -> bool:
    return entry.enabled and draft.tool_choice == ToolChoice(mode="named", name=entry.tool.name)


def choose(draft: Draft, tool: Tool) -> None:
    draft.tool_choice = ToolChoice(mode="named", name=tool.name)


def release_choice(draft: Draft) -> list[str]:
    """If the tool choice names a tool that is no longer sent, go back to auto. Return the notices of that."""
    choice = draft.tool_choice
    if choice.mode != "named" or any(each.enabled and each.tool.name == choice.name for each in draft.tools):
        return []
    draft.tool_choice = ToolChoice()
    return [notice(f"The tool choice named {choice.name}, so it is back to auto.")]
