"""The live page's styles, icons and scripts, each as one text to put inside a file."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256

from playground.base.assets import STATIC_DIR

_STYLE_IMPORT = re.compile(r'@import "([\w.-]+)";')
_STYLE_IMAGE = re.compile(r'url\("\.\./([\w.-]+\.svg)"\)')
_IMPORT = re.compile(r'^import (?:(\{[^}]*\}) from )?"\./([\w.-]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)
# It gives the other modules what they use in place of the browser's own, under the same names.
_SERVER = "html-file-server.js"


@cache
def style() -> str:
    return _read_style("app.css") + _read_style("html-file.css")


@cache
def icons() -> str:
    """Their ids get a prefix, since they now share a page with other elements."""
    return _read("icons.svg").replace(' id="', ' id="icon-')


@cache
def script() -> str:
    """A file can load no module, so each becomes a function that runs once, in the order of the imports."""
    modules: dict[str, str] = {}
    _link(_SERVER, modules)
    server = len(modules)
    _link("html-file.js", modules)
    parts = list(modules.values())
    stand_ins = f'const {{ fetch, history, htmx }} = modules["{_SERVER}"];'
    return "\n".join(["const modules = {};", *parts[:server], "{", stand_ins, *parts[server:], "}"])


@cache
def policy() -> str:
    """Nothing is loaded, and only our own script and style take effect."""
    return (
        f"default-src 'none'; script-src '{_hash(script())}'; style-src '{_hash(style())}'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )


def image_url(name: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(_read(name).encode()).decode()}"


def _read(name: str) -> str:
    return (STATIC_DIR / name).read_text(encoding="utf-8")


def _read_style(name: str) -> str:
    text = _STYLE_IMAGE.sub(lambda match: f'url("{image_url(match[1])}")', _read(f"css/{name}"))
    return _STYLE_IMPORT.sub(lambda match: _read_style(match[1]), text)


def _link(name: str, modules: dict[str, str]) -> None:
    if name in modules:
        return
    source = _read(f"js/{name}")
    for _, imported in _IMPORT.findall(source):
        _link(imported, modules)
    exported = ", ".join(each for _, each in _EXPORT.findall(source))
    body = _IMPORT.sub(lambda match: f'const {match[1]} = modules["{match[2]}"];' if match[1] else "", source)
    body = _EXPORT.sub(r"\1", body)
    modules[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();'


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
