"""Changes to a draft's tools. Each keeps a named tool choice pointing at a tool that is sent."""

from playground.base.refusal import Refusal
from playground.pages.support.responses import notice
from playground.sessions.draft import Draft, ToolEntry
from translators.conversation import ToolChoice, unused_id
from translators.limits import MAX_TOOLS
from translators.redaction import Redaction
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
    if not entry.written_here:
        # Compared as text, since the order of keys counts.
        original = entry.imported or entry.tool
        is_original = original.model_dump_json() == tool.model_dump_json()
        entry.imported = None if is_original else entry.imported or _without_credentials(original)
    entry.tool = tool


def _without_credentials(tool: Tool) -> Tool:
    """Someone who deletes a key from a tool means it to be gone."""
    text = tool.model_dump_json()
    redacted = Redaction().text(text, "the tool")
    return tool if redacted == text else Tool.model_validate_json(redacted)


def is_chosen(draft: Draft, entry: ToolEntry) -> bool:
    return entry.enabled and draft.tool_choice == ToolChoice(mode="named", name=entry.tool.name)


def choose(draft: Draft, tool: Tool) -> None:
    draft.tool_choice = ToolChoice(mode="named", name=tool.name)


def release_choice(draft: Draft) -> list[str]:
    """If the tool choice names a tool that is no longer sent, go back to auto. Return the notices of that."""
    choice = draft.tool_choice
    sent = {each.tool.name for each in draft.tools if each.enabled} | {tool.name for tool in draft.server_tools}
    if choice.mode != "named" or choice.name in sent:
        return []
    draft.tool_choice = ToolChoice()
    return [notice(f"The tool choice named {choice.name}, so it is back to auto.")]
