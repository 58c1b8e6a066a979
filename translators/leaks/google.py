"""The notations of Gemma and Gemini: `call:add{a:1}`, and Python that calls a member of `default_api`."""

import re

from translators.leaks.cursor import NoCallError, Reading
from translators.leaks.literals import DEFAULT_API, read_members, read_string
from translators.leaks.source import Calls, Source, one_call
from translators.values import JsonObject

_CLOSERS = {"{": "}", "(": ")"}
_NAME = re.compile(r"[\w.:-]*")
_NAMESPACE = re.compile(rf"{DEFAULT_API}[.:]")
# Models shorten `call:` to its colon, or leave it out.
_LEAD = re.compile(r"call:|[:-]")
_BLANKS = re.compile(r"[ \t]*")
_KEY = re.compile(r"[\w:-]*")
_UNQUOTED_ATTRIBUTE = re.compile(r"[^\s/>]*")
_TAG_ENDS = ("/>", "?>", ">")
_PRINT = "print("


def gemma(source: Source) -> Calls:
    """What follows an opening token. Tokens quote the strings too, so a number with no quotes is a number."""
    written = yield from source.name()
    name = _tool_named(source, written[lead.end() :] if (lead := _LEAD.match(written)) else written)
    yield from source.run(_BLANKS)
    closer = _CLOSERS[(yield from source.expect(*_CLOSERS))]
    if not name:
        raise NoCallError("it names no tool")
    return one_call(name, (yield from read_members(source, closer, source.expected(name, keeps_literals=True))))


def stripped_call(already_read: str, source: Source) -> Calls:
    """What follows `call:` where the tokens are gone, and with them the quotes around strings."""
    name, family = yield from _read_name(already_read, source)
    if not (opener := (yield from source.take(*_CLOSERS))):
        raise NoCallError
    arguments = yield from read_members(source, _CLOSERS[opener], source.expected(name))
    return source.declared_only(one_call(name, arguments, family))


def call_tag(source: Source) -> Calls:
    """`<call:default_api:add{a:1}/>`, or with attributes. Models end the tag in several ways, or not at all."""
    name, family = yield from _read_name("", source)
    yield from source.run(_BLANKS)
    if opener := (yield from source.take(*_CLOSERS)):
        arguments = yield from read_members(source, _CLOSERS[opener], source.expected(name))
        yield from source.run(_BLANKS)
    else:
        arguments = yield from _read_attributes(source, name)
    if (yield from source.take(*_TAG_ENDS)) == ">" and (yield from source.take("</call")):
        yield from source.run(_NAME)
        yield from source.take(">")
    elif not opener and not source.held().endswith("/>"):
        raise NoCallError("its tag has a body where arguments should be")
    return one_call(name, arguments, family)


def python_statement(already_read: str, source: Source) -> Calls:
    """`print(default_api.add(a=1))`, with or without the `print`."""
    if not already_read:
        yield from source.space()
        already_read = yield from source.take(_PRINT)
    name, _ = yield from _read_name(already_read.removeprefix(_PRINT), source)
    if not (yield from source.take("(")):
        raise NoCallError
    arguments = yield from read_members(source, ")")
    if already_read.startswith(_PRINT):
        yield from source.space()
        yield from source.expect(")")
    return source.declared_only(one_call(name, arguments))


def control_token(source: Source) -> Calls:
    """What follows `<ctrl42>`: the word `call`, then either notation."""
    if not (yield from source.take("call")):
        raise NoCallError
    return (yield from gemma(source) if (yield from source.peek(":")) else python_statement("", source))


def _read_name(already_read: str, source: Source) -> Reading[tuple[str, str]]:
    """Return the tool, and the family if the name shows it. Only a namespace or a declared tool marks a call."""
    written = already_read + (yield from source.run(_NAME))
    name, is_gemini = _tool_named(source, written), bool(_NAMESPACE.match(written))
    if not name or not (is_gemini or name in source.tools):
        raise NoCallError
    return name, "Gemini" if is_gemini else ""


def _tool_named(source: Source, written: str) -> str:
    """Models put namespaces of their own before a name: `google:mcp:add`."""
    name = written[namespace.end() :] if (namespace := _NAMESPACE.match(written)) else written
    endings = (name.split(":", count)[-1] for count in range(name.count(":") + 1))
    return next((each for each in (written, *endings) if each in source.tools), name)


def _read_attributes(source: Source, tool: str) -> Reading[JsonObject]:
    arguments: JsonObject = {}
    while not (yield from source.peek(*_TAG_ENDS)):
        key = yield from source.run(_KEY)
        if not key or not (yield from source.take("=")):
            raise NoCallError("an argument has no name")
        text = yield from read_string(source)
        text = (yield from source.run(_UNQUOTED_ATTRIBUTE)) if text is None else text
        if not key.startswith("xmlns"):
            arguments[key] = source.typed(tool, key, text)
        yield from source.space()
    return arguments
