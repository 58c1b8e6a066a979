"""Undo for an import. The page holds what it needs, as it does for a deleted tool."""

from typing import Self

from pydantic import BaseModel

from playground.base.refusal import Refusal
from playground.mcp.sources import Memory
from playground.portability.judging import digest_of
from playground.sessions.draft import Draft, ToolEntry
from translators.conversation import ToolChoice, unused_id
from translators.limits import MAX_TOOLS


class Import(BaseModel):
    # The tools that it replaced or removed, by their positions.
    before: dict[int, ToolEntry]
    # A digest of each tool that it brought, by id.
    brought: dict[str, str]
    tool_choice: ToolChoice
    # Which servers those tools came from before. Approvals do not come back.
    memory: Memory = Memory()

    @classmethod
    def between(cls, before: Draft, after: Draft, memory: Memory) -> Self:
        old, new = ({entry.id: entry for entry in draft.tools} for draft in (before, after))
        return cls(
            before={place: entry for place, entry in enumerate(before.tools) if entry != new.get(entry.id)},
            brought={entry.id: _digest(entry) for entry in after.tools if entry != old.get(entry.id)},
            tool_choice=before.tool_choice,
            memory=memory,
        )

    def undo(self, draft: Draft) -> None:
        for entry in draft.tools:
            if entry.id in self.brought and self.brought[entry.id] != _digest(entry):
                raise Refusal(f"{entry.tool.name} has been edited since, and Undo would lose that edit.", status=409)
        current = {entry.id: entry for entry in draft.tools}
        tools = [entry for entry in draft.tools if entry.id not in self.brought]
        ids, names = {entry.id for entry in tools}, {entry.tool.name for entry in tools}
        for place, entry in sorted(self.before.items()):
            if entry.id not in ids:
                now = current.get(entry.id, entry)
                tool = entry.tool.model_copy(update={"name": unused_id(entry.tool.name, names)})
                restored = entry.model_copy(update={"tool": tool, "mock": now.mock, "enabled": now.enabled})
                tools.insert(min(max(place, 0), len(tools)), restored)
                ids.add(entry.id)
                names.add(tool.name)
        if len(tools) > MAX_TOOLS:
            raise Refusal(f"That would make {len(tools):,} tools, and the limit is {MAX_TOOLS:,}. Delete some first.")
        draft.tools = tools
        if draft.tool_choice.mode == "auto" and self.tool_choice.mode == "named":
            draft.tool_choice = self.tool_choice


def _digest(entry: ToolEntry) -> str:
    return digest_of(entry.tool).hex()[:16]
