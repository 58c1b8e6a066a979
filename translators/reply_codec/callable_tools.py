"""Which tool a call names: one of the request's, one that the reply loaded, or one that the provider defines."""

from collections.abc import Collection, Iterable, Mapping

from translators.reply_codec.buffers import CallBuffer
from translators.tool import Tool


class CallableTools:
    def __init__(
        self, tools: Iterable[Tool], aliases: Mapping[str, str], provider_defined: Collection[str], *, has_toolset: bool
    ) -> None:
        # By every name that a call may use. A tool outside any namespace has the first claim to its name.
        self.by_name: dict[str, Tool] = {}
        self._by_namespace: dict[tuple[str, str], Tool] = {}
        self._provider_defined = provider_defined
        self._has_toolset = has_toolset
        tools = sorted(tools, key=lambda tool: not tool.namespace)
        # A model may use the name that was sent or the authored one, which the prompt can mention.
        for name, tool in [(tool.name, tool) for tool in tools] + [(aliases[tool.name], tool) for tool in tools]:
            self.by_name[name] = self._by_namespace[tool.namespace, name] = tool
        # Without the request's tools, no name can be called wrong.
        self.are_known = bool(tools)

    def load(self, tools: Iterable[Tool]) -> None:
        """Take tools that the reply brings, as a tool search does. The request's own definition stays in force."""
        for tool in tools:
            self.by_name.setdefault(tool.name, tool)
            self._by_namespace.setdefault((tool.namespace, tool.name), tool)

    def find(self, call: CallBuffer) -> Tool | None:
        if call.is_free_form or call.is_of_toolset:
            return None
        if not call.namespace:
            return self.by_name.get(call.name)
        # A deferred tool with no namespace is given one when it is loaded.
        return self._by_namespace.get((call.namespace, call.name)) or self._by_namespace.get(("", call.name))

    def is_provider_defined(self, call: CallBuffer) -> bool:
        """For a call that names none of the declared tools."""
        is_named = self._has_toolset or call.name in self._provider_defined
        return self.are_known and not call.is_free_form and (is_named or call.is_of_toolset)
