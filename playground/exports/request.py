"""A request made ready to be written as code: credentials in headers have become environment variables."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from playground import simulator
from playground.base.environment import is_loopback
from translators.errors import InputError
from translators.json_text import JsonError, load_json
from translators.providers import key_header, provider_of
from translators.redaction import Redaction, is_secret_header
from translators.snippets.request import Secret, SnippetRequest
from translators.target import Target
from translators.values import JsonObject

# A name that nobody has set already, so a key goes to a foreign host only by choice.
NEUTRAL_KEY_VARIABLE = "KEY_FOR_THIS_HOST"
_SIMULATOR_HOST = urlsplit(simulator.BASE_URL).hostname
# Each client works these out for itself.
_TRANSPORT_HEADERS = ("host", "content-length", "connection", "accept-encoding", "transfer-encoding", "user-agent")
_HEADER_NAME = re.compile(r"[\w.-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def prepare_request(url: str, headers: Mapping[str, str], body: bytes, target: Target) -> SnippetRequest:
    redaction = Redaction()
    # Only to learn them, in case the body repeats one.
    redaction.request_headers(headers, body)
    redaction.removals.clear()
    url = redaction.url(_checked(url), keeps_ids=True)
    key = _key_for(url, headers, target)
    plain, secrets = {"content-type": "application/json"}, {key.header: key}
    for name, value in ((name.lower(), value) for name, value in headers.items()):
        if not _HEADER_NAME.fullmatch(name) or _CONTROL.search(value):
            raise InputError(f"The header {name!r} holds characters that a snippet cannot send.")
        if is_secret_header(name, value):
            secrets.setdefault(name, Secret(name, "", "HEADER_" + re.sub(r"\W", "_", name).upper()))
        elif name not in _TRANSPORT_HEADERS:
            plain[name] = value
    text, document = _read_body(redaction.body(body, "the request"))
    return SnippetRequest(target.dialect, url, plain, key, tuple(secrets.values()), text, document, redaction.removals)


def _key_for(url: str, headers: Mapping[str, str], target: Target) -> Secret:
    """The address may come from a stranger's file, so the provider's usual key is named only where it is safe."""
    provider, (header, prefix) = provider_of(target), key_header(target)
    host = urlsplit(url).hostname or ""
    is_safe = (provider.owns(url) and not provider.lets_hosts) or is_loopback(host) or host == _SIMULATOR_HOST
    variable = provider.key_variables[0] if is_safe and provider.key_variables else NEUTRAL_KEY_VARIABLE
    recorded = {name.lower() for name, value in headers.items() if is_secret_header(name.lower(), value)}
    # A request that signed in with another header, as for Vertex AI, needs no key beside it.
    return Secret(header, prefix, variable, provider.needs_key and (header in recorded or not recorded))


def _checked(url: str) -> str:
    try:
        is_web = urlsplit(url).scheme in ("http", "https") and url == url.strip() and not _CONTROL.search(url)
    except ValueError:
        is_web = False
    if not is_web:
        raise InputError("A snippet needs the request's address, starting with http:// or https://.")
    return url.replace(" ", "%20")


def _read_body(body: bytes) -> tuple[str, JsonObject]:
    try:
        text = body.decode()
        document = load_json(text)
    except JsonError as error:
        raise InputError(f"The request is not JSON: {error.cause}.", line=error.line, column=error.column) from error
    except UnicodeDecodeError as error:
        raise InputError(f"The request is not JSON in UTF-8: {error}.") from error
    if not isinstance(document, dict):
        raise InputError("The request is not a JSON object.")
    return text, document
