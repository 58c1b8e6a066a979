"""Describes public names as a flat table, from a path to its parameters, its value, or nothing.

A class that has no public name is described under the way to it, as in `translators.encode_request().body`. So it may
move or be renamed, but keeps its members.
"""

import ast
import inspect
import pkgutil
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from inspect import Parameter
from typing import Literal, get_args, get_origin, get_type_hints

_PACKAGES = ("translators", "playground")
_IN_DOCS = ("translators.profiles:Profile", "translators.providers:Provider", "translators.events:Event")
_PLAIN = (str, bytes, int, float, type(None))


def public_names():
    import translators
    from playground import settings
    from translators import events

    modules = [each.name for each in pkgutil.walk_packages(translators.__path__, "translators.")]
    names = [
        *_IN_DOCS,
        "playground.asgi:application",
        *(f"translators.events:{c.__name__}" for c in get_args(events.Event)),
    ]
    for module in ("translators", *modules, "playground.simulator"):
        if exported := getattr(import_module(module), "__all__", None):
            names += [f"{module}:{name}" for name in ("__all__", *exported)]
    return sorted({*names, *(f"playground.settings:{name}" for name in dir(settings) if name.isupper())})


def finding_codes():
    from translators.findings import KINDS_BY_STAGE

    return sorted({kind.code for kinds in KINDS_BY_STAGE.values() for kind in kinds})


def describe(names):
    found = {}
    for name in names:
        with suppress(ImportError, AttributeError):
            found[name] = pkgutil.resolve_name(name)
    named = [value for value in found.values() if inspect.isclass(value)]
    table = {}
    for name, value in found.items():
        # The settings' values depend on the machine.
        table |= (
            {name: None} if name.startswith(("playground.settings", "playground.asgi")) else _of(name, value, named)
        )
    return table


def breaks(then, now):
    """Why a program that was written against `then` may fail on `now`."""
    for path, before in then.items():
        if path not in now:
            yield f"{path} is gone"
        elif before is not None and not (
            _accepts(now[path], before) if isinstance(before, list) else now[path] == before
        ):
            yield f"{path} was {before}, and is {now[path]}"


def _accepts(now, then):
    if not isinstance(now, list):
        return False
    (old_order, old), (new_order, new) = _read(then), _read(now)
    return (
        new_order[: len(old_order)] == old_order
        and all(name in new and default in ("", "...", new[name]) for name, default in old.items())
        and all(new[name] for name in new if old.get(name, "...") and not name.startswith("*"))
    )


def _read(parameters):
    """The names that can be given by position, and the default of every name."""
    names = [each.partition("=")[0] for each in parameters]
    defaults = {name: each.partition("=")[2] for name, each in zip(names, parameters, strict=True) if name != "*"}
    return names[: names.index("*")] if "*" in names else names, defaults


def _parameters(function):
    written = []
    for each in inspect.signature(function).parameters.values():
        if each.kind == Parameter.KEYWORD_ONLY and "*" not in written:
            written.append("*")
        stars = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}.get(each.kind, "")
        default = repr(each.default) if type(each.default) in (*_PLAIN, bool) else "..."
        written.append(stars + each.name + ("" if each.default is Parameter.empty else f"={default}"))
    return written


def _of(path, value, known):
    if inspect.isclass(value) and not get_origin(value):
        has_own_constructor = issubclass(value, Exception) <= inspect.isfunction(value.__init__)
        table = {path: _parameters(value) if has_own_constructor else None}
        table |= {f"{path}({base.__name__})": None for base in value.__mro__[1:] if base.__module__ == "builtins"}
        return table | _members(path, value, known)
    if inspect.isroutine(value):
        return {path: _parameters(value)} | _reached(f"{path}()", _hints(value).get("return"), known)
    if get_origin(value):
        members = [each.__name__ if inspect.isclass(each) else each for each in get_args(value)]
        return {path: None} | {f"{path}[{each!r}]": None for each in members if isinstance(each, str)}
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        first = next(iter(value.values() if isinstance(value, Mapping) else value), None)
        keys = {f"{path}[{key!r}]": None for key in sorted(key for key in value if isinstance(key, str))}
        return {path: None} | keys | _reached(f"{path}[]", type(first), known)
    return {path: repr(value) if isinstance(value, str) else None}


def _members(path, kind, known):
    own = [base for base in kind.__mro__ if _is_ours(base)]
    hints = {name: hint for base in reversed(own) for name, hint in _hints(base).items()}
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base), *_assigned_in(base))}
    table = {}
    for name in sorted(names):
        if name.startswith(("_", "model_config", "model_post_init")):
            continue
        member = inspect.getattr_static(kind, name, None)
        if isinstance(member, property | cached_property):
            hint = _hints(member.fget if isinstance(member, property) else member.func).get("return")
        elif name not in hints and inspect.isroutine(getattr(kind, name, None)):
            table |= _of(f"{path}.{name}", getattr(kind, name), known)
            continue
        else:
            hint = hints.get(name)
        table |= {f"{path}.{name}": None} | _reached(f"{path}.{name}", hint, known)
    return table


def _reached(path, hint, known):
    table = {}
    if get_origin(hint) is not Literal:
        for inner in get_args(hint):
            table |= _reached(path, inner, known)
    if inspect.isclass(hint) and _is_ours(hint) and hint not in known:
        table |= _members(path, hint, [*known, hint])
    return table


def _assigned_in(kind):
    with suppress(OSError):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(kind)))):
            if (
                isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Store)
                and ast.unparse(node.value) == "self"
            ):
                yield node.attr


def _hints(value):
    try:
        return get_type_hints(value)
    except NameError:
        # Some name is imported for the type checker only.
        return inspect.get_annotations(value)


def _is_ours(kind):
    return kind.__module__.partition(".")[0] in _PACKAGES
