"""What a server has changed since a session last loaded it, and how that joins the user's own edits."""

from collections.abc import Collection
from dataclasses import dataclass

from playground.base.json_merge import is_identical, merge_json
from playground.mcp.sources import Loaded, Memory, offered_before, sources_by_id
from playground.pages.importing.merging import merge_tools
from playground.pages.importing.servers import Catalogue
from playground.pages.tools.changes import replace_tool
from playground.portability.differences import Differences, differences
from playground.sessions.draft import Draft, ToolEntry
from playground.sessions.models import Session
from translators.reading import read_tool_definitions
from translators.tool import Tool


@dataclass(frozen=True)
class Changed:
    entry: ToolEntry
    remote_name: str
    # The server's two versions, under the name that the tool came in with.
    before: Tool
    after: Tool
    is_allowed: bool

    @property
    def by_server(self) -> Differences:
        return differences(self.before, self.after)

    @property
    def by_user(self) -> Differences:
        return differences(self.before, self.entry.tool)

    @property
    def has_clash(self) -> bool:
        return self.merge()[1]

    def merge(self) -> tuple[Tool, bool]:
        merged, has_clash = merge_json(*(tool.model_dump() for tool in (self.before, self.entry.tool, self.after)))
        return Tool.model_validate(merged), has_clash


class Changes:
    def __init__(self, session: Session, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.changed: list[Changed] = []
        self.gone: list[ToolEntry] = []
        self.same_count = 0
        entries = {entry.id: entry for entry in session.draft.tools}
        listed = {tool.name: tool for tool in reversed(catalogue.tools)}
        known = set(offered_before(session, catalogue.server.key))
        for entry_id, source in sources_by_id(session).items():
            if source.server_key != catalogue.server.key:
                continue
            entry, name = entries[entry_id], source.remote_name
            known.add(name)
            if name not in listed or name not in catalogue.definitions:
                self.gone.append(entry)
            elif is_identical(source.definition, catalogue.definitions[name]):
                self.same_count += 1
            else:
                own_name = {"name": (entry.imported or entry.tool).name}
                loaded = next(iter(read_tool_definitions([source.definition])), entry.tool)
                before, after = (tool.model_copy(update=own_name) for tool in (loaded, listed[name]))
                self.changed.append(Changed(entry, name, before, after, source.is_allowed))
        # With their places in the catalogue.
        self.new = [(place, tool) for place, tool in enumerate(catalogue.tools) if tool.name not in known]

    def __bool__(self) -> bool:
        return bool(self.changed or self.gone or self.new)

    def apply(self, draft: Draft, adding: Collection[str], removing: Collection[str]) -> Memory:
        """`draft` is the one that was compared. A tool that is gone, but kept, becomes an ordinary one."""
        sources: dict[str, Loaded | None] = {entry.id: None for entry in self.gone}
        for each in self.changed:
            merged, _ = each.merge()
            each.entry.imported, each.entry.written_here = each.after, False
            replace_tool(draft, each.entry, merged)
            sources[each.entry.id] = self.catalogue.loaded(each.remote_name)
        removed = {entry.id for entry in self.gone}.intersection(removing)
        draft.tools = [entry for entry in draft.tools if entry.id not in removed]
        _, names = merge_tools(draft, [tool for place, tool in self.new if str(place) in adding], "both")
        memory = self.catalogue.memory_of(names)
        return Memory(sources=sources | memory.sources, offers=memory.offers)
