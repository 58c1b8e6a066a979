"""The environment variables from which SDKs take their base URL, one row each.

An address of ours stands for exactly `upstream`: what the SDK puts after the one goes after the other.
"""

import configparser
import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from translators.errors import InputError
from translators.providers import PROVIDERS, origin_of
from translators.registry import DIALECTS
from translators.routes import without_version

_DEFAULT_REGION = "us-east-1"
_OLLAMA_PORT = 11434


@dataclass(frozen=True)
class Sdk:
    provider: str
    variable: str
    # Whether the SDK's default has the path of the provider's base URL, such as `/v1`, and not only its host.
    has_path: bool = False
    # The variables that it reads when its own is not set.
    fallbacks: tuple[str, ...] = ()
    # Turns a value into the URL that the SDK makes of it.
    spell: Callable[[str], str] = str
    # Whether some of the SDKs that read the variable expect the API's version in it, and others add that themselves.
    is_version_disputed: bool = False
    # For an SDK that refuses to send the provider's key without HTTPS: the variables with which it signs instead.
    signing_keys: tuple[str, ...] = ()

    def upstream(self, environ: Mapping[str, str]) -> str:
        """The base URL that the SDK would use in this environment, with no slash at its end."""
        for name in (self.variable, *self.fallbacks):
            if value := environ.get(name, "").strip():
                return self._read(name, value)
        base_url = PROVIDERS[self.provider].base_url
        base_url = base_url if self.has_path else origin_of(base_url)
        return base_url.replace("{region}", _aws_region(environ)) if "{region}" in base_url else base_url

    def path_after(self, upstream: str, path: str) -> str:
        """What goes after `upstream` when an SDK asks an address of ours for `path`.

        It is `path`, but for an SDK that would have added the version to the provider's own host and not to ours.
        """
        provider = PROVIDERS[self.provider]
        dialect = DIALECTS[provider.dialects[0]]
        is_bare_host = self.is_version_disputed and upstream == without_version(provider.base_url)
        return dialect.prefix + path if is_bare_host and path.startswith(dialect.route.path) else path

    def _read(self, name: str, value: str) -> str:
        try:
            url = self.spell(value).rstrip("/")
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                return url
        except ValueError:
            pass
        # The value may hold a password, so it is not repeated.
        raise InputError(f"{name} is not a URL that starts with http:// or https://. Correct or unset it.")


def _aws_region(environ: Mapping[str, str]) -> str:
    region = environ.get("AWS_DEFAULT_REGION") or environ.get("AWS_REGION") or _region_of_profile(environ)
    if region and not re.fullmatch(r"[a-z0-9-]+", region):
        raise InputError(f"{region[:60]!r} is not the name of an AWS region. Set AWS_DEFAULT_REGION to one.")
    return region or _DEFAULT_REGION


def _region_of_profile(environ: Mapping[str, str]) -> str:
    home = environ.get("HOME") or environ.get("USERPROFILE")
    profile, config = environ.get("AWS_PROFILE") or "default", configparser.RawConfigParser()
    with suppress(configparser.Error, UnicodeError):
        config.read(environ.get("AWS_CONFIG_FILE") or (f"{home}/.aws/config" if home else []))
    return config.get(f"profile {profile}", "region", fallback="") or config.get(profile, "region", fallback="")


def _spell_ollama_host(value: str) -> str:
    """The scheme, the host and the port may each be left out."""
    has_scheme = "://" in value
    parts = urlsplit(value if has_scheme else f"http://{value}")
    host = parts.hostname or "127.0.0.1"
    port = parts.port or (None if has_scheme else _OLLAMA_PORT)
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{f':{port}' if port else ''}{parts.path}"


SDKS: tuple[Sdk, ...] = (
    Sdk("openai", "OPENAI_BASE_URL", has_path=True),
    # Anthropic's own SDKs ask for `/v1/messages`, and Node's @ai-sdk/anthropic for `/messages`.
    Sdk("anthropic", "ANTHROPIC_BASE_URL", is_version_disputed=True),
    Sdk("google", "GOOGLE_GEMINI_BASE_URL"),
    Sdk(
        "bedrock",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        fallbacks=("AWS_ENDPOINT_URL",),
        signing_keys=("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    ),
    Sdk("ollama", "OLLAMA_HOST", spell=_spell_ollama_host),
    Sdk("cohere", "CO_API_URL"),
    # pydantic-ai has a variable of its own for Cohere, and does not read the one above.
    Sdk("cohere", "CO_BASE_URL"),
    Sdk("groq", "GROQ_BASE_URL"),
)

# These SDKs have no usual host, or another one for each customer. They send somewhere only when the variable is set.
OPTIONAL_SDKS: tuple[Sdk, ...] = (
    Sdk("azure", "AZURE_OPENAI_ENDPOINT"),
    Sdk("ollama", "OLLAMA_BASE_URL"),
    Sdk("vllm", "VLLM_BASE_URL"),
)


def sdks_in(environ: Mapping[str, str]) -> list[Sdk]:
    """The rows that have an upstream in this environment."""
    return [*SDKS, *(sdk for sdk in OPTIONAL_SDKS if environ.get(sdk.variable, "").strip())]


def placeholder_keys(environ: Mapping[str, str], provider_ids: Container[str] = PROVIDERS) -> dict[str, str | None]:
    """For when no provider will be contacted, since most SDKs refuse to start without a key. None unsets one."""
    keys: dict[str, str | None] = {}
    for sdk in sdks_in(environ):
        provider = PROVIDERS[sdk.provider]
        if sdk.signing_keys:
            keys |= {name: None for name in provider.key_variables if name in environ}
        has_key = any(map(environ.get, sdk.signing_keys or provider.key_variables))
        if provider.id in provider_ids and provider.needs_key and not has_key:
            keys |= dict.fromkeys(sdk.signing_keys or provider.key_variables[:1], "not-needed")
    return keys
