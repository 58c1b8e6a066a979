"""The file that `--mcp-config` names: the `mcpServers` form of most clients, or VS Code's `servers`.

A mistake in it stops the start. An entry that is right for another client, but that Toolwire cannot use, becomes a
server with a problem, so that the file serves as it is. No message quotes a value, since any may be a key.
"""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from playground.connections.base_urls import is_http_url
from playground.connections.headers import fault_in_headers
from playground.mcp.values import Server, make_key
from translators.errors import InputError
from translators.limits import MEGABYTE
from translators.reading.documents import read_document
from translators.text import decode_bytes
from translators.untyped import as_object
from translators.values import JsonObject

# How `serve` hands its option to its workers. It is not a setting.
PATH_VARIABLE = "_MCP_CONFIG_FOR_WORKERS"
ONLY_ON_THE_COMMAND_LINE = (
    "Nothing that is typed or pasted here can start a program. Name the server in an mcpServers file, and start "
    "Toolwire with: toolwire serve --mcp-config FILE"
)
MAX_CONFIG_BYTES = 10 * MEGABYTE
_LARGEST_PASTE_BYTES = 100_000
_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>[^{}]+?)(?::-(?P<default>[^{}]*))?\}")
_KINDS = {"", "stdio", "local", "http", "streamablehttp", "remote"}
_Scalar = str | bool | int | float | None


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    type: str = Field(default="", validation_alias=AliasChoices("type", "transport", "transportType"))
    command: str = ""
    args: list[str] = []
    env: dict[str, _Scalar] = {}
    env_file: str = Field(default="", alias="envFile")
    cwd: str = ""
    url: str = Field(default="", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    disabled: bool = False


def named_servers() -> tuple[Server, ...]:
    return _read_once(path) if (path := os.environ.get(PATH_VARIABLE)) else ()


def name_servers(path: Path | None) -> tuple[Server, ...]:
    """Make the file's servers those of this process and of its workers."""
    os.environ[PATH_VARIABLE] = str(path.absolute()) if path else ""
    return named_servers()


@cache
def _read_once(path: str) -> tuple[Server, ...]:
    with Path(path).open("rb") as file:
        data = file.read(MAX_CONFIG_BYTES + 1)
    try:
        return read_config(data, Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_config(data: bytes, folder: Path) -> tuple[Server, ...]:
    if len(data) > MAX_CONFIG_BYTES:
        raise InputError(f"The file is past the limit of {MAX_CONFIG_BYTES // MEGABYTE} MB.")
    entries = _entries_in(read_document(decode_bytes(data)))
    if entries is None:
        raise InputError('Expected {"mcpServers": {"NAME": {"command": …}}}, or the same under "servers".')
    # An editor keeps the file in a hidden folder of the project.
    workspace = folder.parent if folder.name in (".vscode", ".cursor") else folder
    checked = {name: _check(name, entry) for name, entry in entries.items()}
    return tuple(_server(name, entry, workspace) for name, entry in checked.items() if not entry.disabled)


def is_config(data: bytes) -> bool:
    """Whether a paste names servers to start or reach. It is only looked at."""
    if len(data) > _LARGEST_PASTE_BYTES:
        return False
    try:
        text = decode_bytes(data).strip().removesuffix(",")
        # READMEs often show the members without the braces around them.
        value = as_object(read_document(f"{{{text}}}" if text.startswith('"') else text))
    except InputError:
        return False
    if entries := _entries_in(value):
        return any(as_object(entry).keys() & {"command", "url", "serverUrl", "httpUrl"} for entry in entries.values())
    entries_alone = map(as_object, (value, *value.values()))
    return any(isinstance(entry.get("command"), str) and isinstance(entry.get("args"), list) for entry in entries_alone)


def _entries_in(value: Any) -> JsonObject | None:
    document = as_object(value)
    places = (document.get("mcpServers"), document.get("servers"), as_object(document.get("mcp")).get("servers"))
    return next((place for place in places if isinstance(place, dict)), None)


def _check(name: str, value: Any) -> _Entry:
    if not isinstance(value, dict):
        raise InputError(f"The server {name!r} must be an object with a `command` or a `url`.")
    try:
        entry = _Entry.model_validate({key: held for key, held in value.items() if held is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"`{fault['loc'][0]}` of the server {name!r} is wrong. {fault['msg']}.") from None
    if bool(entry.command.strip()) == bool(entry.url) and not entry.disabled:
        raise InputError(f"The server {name!r} needs either a `command` or a `url`.")
    return entry


def _server(name: str, entry: _Entry, workspace: Path) -> Server:
    known = {**os.environ, "workspaceFolder": str(workspace), "userHome": str(Path.home()), "pathSeparator": os.sep}
    problems = []

    def fill(match: re.Match[str]) -> str:
        if (value := known.get(match["name"]) or match["default"]) is None and match["name"] not in known:
            problems.append(
                f"{name} needs ${{{match['name']}}}. Name an environment variable that is set, and restart."
            )
        return value or ""

    def expand(value: _Scalar) -> str:
        return _VARIABLE.sub(fill, str(value).lower() if isinstance(value, bool) else str(value))

    url, headers = expand(entry.url), {key.lower(): expand(value).strip() for key, value in entry.headers.items()}
    command = (os.path.expanduser(expand(entry.command)), *map(expand, entry.args)) if entry.command.strip() else ()  # noqa: PTH111
    environment = {key: expand(value) for key, value in entry.env.items() if value is not None}
    folder = os.path.expanduser(expand(entry.cwd)) or None  # noqa: PTH111
    if re.sub("[-_]", "", entry.type.lower()) not in _KINDS:
        problems.append(f"{name} has the type {entry.type[:40]!r}. Toolwire speaks stdio and Streamable HTTP.")
    if entry.env_file:
        problems.append(f"{name} has an `envFile`, which Toolwire does not read. Put its variables under `env`.")
    if not problems and not command and not is_http_url(url):
        raise InputError(f"`url` of the server {name!r} is not an http:// or https:// address.")
    if fault := fault_in_headers(headers):
        raise InputError(f"`headers` of the server {name!r} is wrong. {fault}")
    url = url if is_http_url(url) else ""
    return Server(
        make_key("named", name, url), name, url, headers, command, environment, folder, " ".join(problems[:1])
    )
