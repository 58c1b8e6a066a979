"""Decides which call a Chat Completions `tool_calls` entry belongs to.

By the dialect, `index` alone says so. Hosts omit it, reuse it, offset it and advance it, and they repeat or change
ids and names, so all three are weighed, and each departure is reported.
"""

from typing import Any

from translators.reply_codec.accumulator import Accumulator
from translators.reply_codec.arguments import as_arguments_text, is_whole_object
from translators.reply_codec.buffers import CallBuffer
from translators.reply_codec.wire_values import as_count, as_label, excerpt
from translators.untyped import as_object, fields_beside
from translators.values import JsonObject

_NEUTRAL_FIELDS = ("index", "id", "type", "function", "name", "arguments")
_MISNAMED_ARGUMENTS = ("parameters", "args", "input")
_REUSED_INDEX_HINT = (
    "A client that keys calls by index alone joins their arguments into `{…}{…}`. "
    "Start a new call whenever a delta brings a name with a new id."
)


class CallRouter:
    def __init__(self, reply: Accumulator) -> None:
        self._reply = reply
        self._irregular = reply.log.irregular
        self._by_index: dict[int, CallBuffer] = {}
        self._by_id: dict[str, CallBuffer] = {}
        self._last: CallBuffer | None = None
        self._legacy: CallBuffer | None = None

    def read_whole(self, entries: list[JsonObject]) -> None:
        for entry in entries:
            function = self._function_of(entry)
            self._reply.add_text_arguments(self._open(entry, function), function.get("arguments"))

    def read_legacy(self, function: JsonObject) -> None:
        name = as_label(function.get("name"))
        if self._last or not (name or function.get("arguments")):
            return
        if self._legacy is None:
            self._legacy = self._reply.open_call(None, name)
        elif name:
            self._read_name(self._legacy, name)
        self._reply.add_text_arguments(self._legacy, function.get("arguments"))

    def read_deltas(self, entries: list[Any]) -> None:
        previous = None
        for entry in entries:
            try:
                # The common delta is an index and a fragment, and nothing else.
                function, buffer = entry["function"], self._by_index[entry["index"]]
                fragment = function["arguments"]
                is_plain = len(entry) == 2 and len(function) == 1 and type(fragment) is str
            except (KeyError, TypeError):
                is_plain = False
            if is_plain:
                self._last = buffer
                self._reply.add_arguments(buffer, fragment)
            elif isinstance(entry, dict):
                previous = self._read_delta(entry, previous)

    def _open(self, entry: JsonObject, function: JsonObject) -> CallBuffer:
        call_id, name = entry.get("id"), function.get("name")
        if _is_custom(entry):
            return self._reply.open_free_form_call(call_id, name, _extras_of(entry) | {"type": "custom"})
        return self._reply.open_call(call_id, name, _extras_of(entry))

    def _function_of(self, entry: JsonObject) -> JsonObject:
        if _is_custom(entry):
            return {"name": entry["custom"].get("name"), "arguments": entry["custom"].get("input")}
        if "function" not in entry and (entry.get("name") or entry.get("arguments")):
            self._irregular("A call has its name and arguments at the top level, instead of inside `function`.")
            return entry
        function = as_object(entry.get("function"))
        for key in () if function.get("arguments") else _MISNAMED_ARGUMENTS:
            if function.get(key):
                self._irregular(f"A call has its arguments in `{key}`, not in `arguments`.")
                return function | {"arguments": function[key]}
        return function

    def _read_delta(self, entry: JsonObject, neighbour: CallBuffer | None) -> CallBuffer | None:
        """`neighbour` is the call of the entry before this one in the same frame."""
        function = self._function_of(entry)
        call_id, name, arguments = as_label(entry.get("id")), as_label(function.get("name")), function.get("arguments")
        fragment, extras = as_arguments_text(arguments), _extras_of(entry)
        index = self._read_index(entry.get("index"))
        holder = self._last if index is None else self._by_index.get(index)
        # Free-form text may look like the start of another call's JSON.
        is_more_text = holder is not None and holder.is_free_form and not name and call_id in ("", holder.provider_id)
        buffer = holder if is_more_text else self._find(holder, call_id, name, fragment)
        if buffer and buffer is neighbour and name and buffer.fragments and is_whole_object(fragment):
            buffer = None
        if buffer:
            self._read_identity(buffer, call_id, name)
            buffer.opaque.update(extras)
        elif call_id or name or fragment:
            buffer = self._open(entry, function)
        else:
            return None
        self._place(buffer, holder, index)
        self._reply.add_text_arguments(buffer, arguments)
        return buffer

    def _read_index(self, index: Any) -> int | None:
        if isinstance(index, str) and index.isdecimal() and len(index) < 10:
            self._irregular("A call's `index` is a string, not a number.")
            return int(index)
        return as_count(index)

    def _find(self, holder: CallBuffer | None, call_id: str, name: str, fragment: str) -> CallBuffer | None:
        """Return the call that the delta continues, or None if it opens one."""
        known = self._by_id.get(call_id)
        if holder is None:
            if known and name == known.name and _goes_on(known, fragment):
                return known
            if name or self._last is None or (not known and (call_id or not fragment)):
                return None
            # A nameless fragment under a new index: some hosts count deltas, not calls.
            buffer = known or self._last
            return buffer if known or not _starts_over(buffer, fragment) else None
        buffer = holder if holder.provider_id == call_id else known or holder
        has_new_id = bool(call_id and buffer.provider_id and call_id != buffer.provider_id)
        if not name:
            return None if has_new_id and _starts_over(buffer, fragment) else buffer
        if not buffer.name:
            return None if has_new_id else buffer
        if name != buffer.name:
            tools = self._reply.calls.tools.by_name
            are_two_tools = buffer.name in tools and name in tools and buffer.name + name not in tools
            has_moved_on = buffer.fragments and not _goes_on(buffer, fragment)
            return None if has_new_id or has_moved_on or are_two_tools else buffer
        if has_new_id:
            return buffer if _goes_on(buffer, fragment) else None
        if buffer.provider_id:
            return None if _starts_over(buffer, fragment) and _differs(buffer, fragment) else buffer
        return None if _starts_over(buffer, fragment or "{") else buffer

    def _read_identity(self, buffer: CallBuffer, call_id: str, name: str) -> None:
        if call_id and buffer.provider_id is None:
            buffer.provider_id = call_id
            self._reply.calls.announce(buffer)
        elif call_id and call_id != buffer.provider_id:
            self._irregular("The call's id changed between its deltas. The first id is kept.", buffer)
        if name:
            self._read_name(buffer, name)

    def _read_name(self, buffer: CallBuffer, name: str) -> None:
        tools = self._reply.calls.tools.by_name
        if name == buffer.name and (name in tools or name * 2 not in tools):
            hint = "A client that joins every string field doubles the name. Take it from the first delta only."
            self._irregular("The call's name is repeated in later deltas.", buffer, hint=hint)
            return
        if buffer.name and name.startswith(buffer.name) and buffer.name + name not in tools:
            self._irregular("A later delta repeats the start of the call's name, instead of only adding to it.", buffer)
            buffer.name = name
        else:
            buffer.name += name
        self._reply.calls.announce(buffer)

    def _place(self, buffer: CallBuffer, holder: CallBuffer | None, index: int | None) -> None:
        is_new = buffer.frame == self._reply.log.frame and not buffer.fragments
        if index is None:
            self._irregular("A call's delta has no `index`. It was matched to a call by its id and name.", buffer)
        elif holder and holder is not buffer:
            message = f"Index {index} is reused: it already belongs to the call to `{excerpt(holder.name)}`."
            if is_new:
                self._irregular(f"{message} The two were kept apart.", buffer, hint=_REUSED_INDEX_HINT)
        elif holder is None and not is_new:
            self._irregular("The call's `index` changed between its deltas.", buffer)
        elif holder is None and index and index - 1 not in self._by_index:
            hint = "A client that uses the index as a list position fails here. Use it as a key."
            self._irregular(f"A call has index {index}, but none has index {index - 1}.", buffer, hint=hint)
        if index is not None:
            self._by_index[index] = buffer
        if buffer.provider_id:
            self._by_id[buffer.provider_id] = buffer
        self._last = buffer


def _is_custom(entry: JsonObject) -> bool:
    """Some hosts write out both halves of the call's union, one of them empty. Later deltas have no `type`."""
    if not isinstance(custom := entry.get("custom"), dict):
        return False
    kind = entry.get("type")
    return kind == "custom" or (
        not kind and any(custom.values()) and not any(as_object(entry.get("function")).values())
    )


def _extras_of(entry: JsonObject) -> JsonObject:
    return fields_beside(entry, *_NEUTRAL_FIELDS, *(("custom",) if _is_custom(entry) else ()))


def _is_complete(buffer: CallBuffer) -> bool:
    return bool(buffer.fragments) and buffer.fragments[-1].rstrip().endswith("}") and is_whole_object(buffer.text)


def _starts_over(buffer: CallBuffer, fragment: str) -> bool:
    return fragment.lstrip().startswith("{") and _is_complete(buffer)


def _goes_on(buffer: CallBuffer, fragment: str) -> bool:
    """Whether the fragment reads as more of this call's arguments, or their start, and not as another call's."""
    if not buffer.fragments:
        return fragment.strip() not in ("", "{}")
    if not fragment.lstrip().startswith("{"):
        return bool(fragment)
    return buffer.fragments[-1].rstrip().endswith((":", "[", ","))


def _differs(buffer: CallBuffer, fragment: str) -> bool:
    """Under one id and name, only a whole second object that is neither a resend nor a placeholder is a new call."""
    first, second = ("".join(text.split()) for text in (buffer.text, fragment))
    return "{}" not in (first, second) and first != second and is_whole_object(fragment)
