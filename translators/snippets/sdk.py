"""A request as a Python program on the provider's official SDK. What an SDK cannot send is said in a comment."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from translators.errors import InputError
from translators.routes import Route, RouteMatch
from translators.snippets.literals import Code, comment
from translators.snippets.request import SnippetRequest
from translators.values import JsonObject

_LISTED_LOSSES = 20


@dataclass
class Program:
    package: str
    imports: str
    setup: list[str]
    call: str
    streams: bool
    events: str = "response"
    notes: list[str] = field(default_factory=list)


# A dialect's `sdk` module has one, as `write_program`. It raises `InputError` if the SDK cannot send the request.
ProgramWriter = Callable[[SnippetRequest], Program]


def render_program(program: Program) -> str:
    heading = [f"pip install {program.package}", *program.notes]
    show = f"for event in {program.events}:\n    print(event)" if program.streams else "print(response)"
    sections = [
        "\n".join(map(comment, heading)) + "\nimport os",
        program.imports,
        *program.setup,
        f"response = {program.call}\n{show}\n",
    ]
    return "\n\n".join(sections)


def address_of(request: SnippetRequest, route: Route, version: str = "") -> RouteMatch:
    """Split the URL into the base that an SDK takes and what it adds by itself: the route, and perhaps a version."""
    url = urlsplit(request.url)
    found = route.find(url.path)
    if found is None or found.quoted_model == "" or not found.base.endswith(version):
        raise InputError(
            f"The SDK for {request.dialect} cannot send to the path {url.path}. Use the httpx or curl snippet."
        )
    return replace(found, base=f"{url.scheme}://{url.netloc}{found.base.removesuffix(version)}")


def query_of(request: SnippetRequest) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(request.url).query, keep_blank_values=True))


def query_notes(request: SnippetRequest, *sent_anyway: str) -> list[str]:
    lost = [name for name in query_of(request) if name not in sent_anyway]
    return [f"This SDK cannot send these query parameters: {', '.join(lost)}"] if lost else []


def key_code(request: SnippetRequest) -> Code:
    # Given no key, an SDK would send its vendor's usual one to this host.
    return Code(request.key.python_value(fallback="unused"))


def extra_headers(request: SnippetRequest, *own_key_headers: str) -> JsonObject:
    """Return the headers that the SDK would not send by itself."""
    headers: JsonObject = {
        name: value for name, value in request.headers.items() if name not in ("content-type", "accept")
    }
    for secret in request.secrets:
        if secret is not request.key or secret.header not in own_key_headers:
            headers[secret.header] = Code(secret.python_header(fallback="unused"))
    return headers


def split_body(body: JsonObject, names: tuple[str, ...]) -> tuple[JsonObject, JsonObject]:
    return {key: body[key] for key in body if key in names}, {key: body[key] for key in body if key not in names}


def given(**arguments: Any) -> JsonObject:
    return {name: value for name, value in arguments.items() if value}


def loss_notes(pointers: list[str]) -> list[str]:
    if not pointers:
        return []
    listed = [f"  {pointer}" for pointer in pointers[:_LISTED_LOSSES]]
    if len(pointers) > _LISTED_LOSSES:
        listed.append(f"  and {len(pointers) - _LISTED_LOSSES} more")
    return ["This SDK cannot send these fields; the httpx snippet can:", *listed]
