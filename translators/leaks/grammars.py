"""The grammars whose arguments are JSON or literals. Each reads what follows an opening marker."""

import re

from translators.leaks.cursor import NoCallError, Reading
from translators.leaks.literals import read_members
from translators.leaks.preview import EnvelopeWatch
from translators.leaks.results import LeakedCall
from translators.leaks.source import Calls, Grammar, Source, load_call_json, one_call

_NAME_KEYS = ("name", "tool_name", "tool")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")


def _from_envelopes(text: str) -> list[LeakedCall]:
    value, calls = load_call_json(text), []
    for envelope in value if isinstance(value, list) and value else [value]:
        fields = envelope if isinstance(envelope, dict) else {}
        fields = fields["function"] if isinstance(fields.get("function"), dict) else fields
        name = next((fields[key] for key in _NAME_KEYS if key in fields), None)
        if not name or not isinstance(name, str):
            raise NoCallError("its JSON names no tool")
        arguments = [fields[key] for key in _ARGUMENT_KEYS if key in fields]
        if not arguments and fields.keys() - {*_NAME_KEYS, "id", "type", "tool_call_id"}:
            raise NoCallError("its JSON has no `arguments` field")
        calls += one_call(name, arguments[0] if arguments else {})
    return calls


def json_envelope(source: Source) -> Calls:
    """`{"name": …, "arguments": …}`, or a list of them."""
    yield from source.space()
    if not (yield from source.peek("{", "[")):
        raise NoCallError("no call follows it")
    return _from_envelopes((yield from source.bracketed(0, EnvelopeWatch(source.preview).write)))


def open_json_list(source: Source) -> Calls:
    """The same, where the marker ends with the list's bracket."""
    yield from source.space()
    if not (yield from source.peek("{")):
        raise NoCallError
    return _from_envelopes("[" + (yield from source.bracketed(1, EnvelopeWatch(source.preview).write)))


def name_then_json(*separators: str) -> Grammar:
    """`add[ARGS]{…}`, or an envelope. Kimi spells the name `functions.add:0`."""

    def read(source: Source) -> Calls:
        yield from source.space()
        if (yield from source.peek("{", "[")):
            return (yield from json_envelope(source))
        name = yield from source.name()
        yield from source.space()
        if (yield from source.take("[CALL_ID]")):
            yield from source.name()
        yield from source.take(*separators)
        if name not in source.tools:
            name = re.sub(r"^functions\.|:\d+$", "", name)
        yield from source.space()
        if (yield from source.peek("<|tool_call_end|>")):
            return one_call(name, {})
        return (yield from source.call_with_json(name))

    return read


def solar(source: Source) -> Calls:
    """An id, the name and the JSON, each after its own marker."""
    yield from source.name()
    yield from source.expect("<|tool_call:name|>")
    return (yield from name_then_json("<|tool_call:args|>")(source))


def deepseek(source: Source) -> Calls:
    """V3 writes `function`, the separator, the name and a code fence; V3.1 the name, the separator and the JSON."""
    name = yield from source.name()
    yield from source.space()
    yield from source.expect("<｜tool▁sep｜>")
    yield from source.space()
    if (yield from source.peek("{")):
        return (yield from source.call_with_json(name))
    name = yield from source.name()
    yield from source.space()
    if fence := (yield from source.take("```")):
        yield from source.take("json")
    calls = yield from source.call_with_json(name)
    if fence:
        yield from source.space()
        yield from source.take(fence)
    return calls


def python_calls(source: Source) -> Calls:
    """`add(a=1)`, one a line, or a list of them."""
    yield from source.space()
    if (yield from source.take("[")):
        return (yield from _python_list(source, (yield from source.name())))
    name = yield from source.name()
    yield from source.expect("(")
    # Llama writes its built-in tools as `search.call(…)`.
    name = name if name in source.tools else name.removesuffix(".call")
    return one_call(name, (yield from read_members(source, ")")))


def _python_list(source: Source, name: str) -> Calls:
    calls: list[LeakedCall] = []
    while True:
        yield from source.expect("(")
        calls += one_call(name, (yield from read_members(source, ")")))
        yield from source.space()
        if (yield from source.expect("]", ",")) == "]":
            return calls
        name = yield from source.name()


def python_or_json(source: Source) -> Calls:
    yield from source.space()
    return (yield from (json_envelope if (yield from source.peek("{")) else python_calls)(source))


def untagged(source: Source) -> Calls:
    """Forms with no marker, or one that also means other things, count only when they name a declared tool."""
    try:
        return (yield from _declared_calls(source))
    except NoCallError:
        raise NoCallError from None


def _declared_calls(source: Source) -> Calls:
    start, depth = len(source.held()), 0
    if (yield from source.take("[")):
        depth = 1
        yield from source.space()
        if not (yield from source.peek("{")):
            name = yield from source.name()
            if name not in source.tools:
                raise NoCallError
            return (yield from _python_list(source, name))
    yield from source.expect("{")
    if (yield from _quoted_member(source, "type")) == "function":
        yield from source.space()
        yield from source.expect(",")
    yield from source.space()
    if not (yield from source.peek('"arguments"')) and (yield from _quoted_member(source, "name")) not in source.tools:
        raise NoCallError
    watch = EnvelopeWatch(source.preview)
    watch.write(source.held()[start:])
    yield from source.bracketed(depth + 1, watch.write)
    value = load_call_json(text := source.held()[start:])
    # A tool's definition has a name and `parameters` too.
    for envelope in value if isinstance(value, list) else [value]:
        if not isinstance(envelope, dict) or "description" in envelope or not envelope.keys() & _ARGUMENT_KEYS:
            raise NoCallError
    calls = _from_envelopes(text)
    if calls[0].name not in source.tools:
        raise NoCallError
    return calls


def _quoted_member(source: Source, key: str) -> Reading[str]:
    yield from source.space()
    if not (yield from source.take(f'"{key}"')):
        return ""
    for mark in ':"':
        yield from source.space()
        yield from source.expect(mark)
    value = yield from source.name()
    yield from source.expect('"')
    return value
