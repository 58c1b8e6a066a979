"""Where a provider lists its models, and how to read one page of the list."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from translators.errors import InputError
from translators.json_text import JsonError, load_json
from translators.providers import provider_of, request_url
from translators.target import Target
from translators.untyped import as_object, as_string


@dataclass(frozen=True)
class _Listing:
    path: str = "/models"
    query: str = ""
    cursor_parameter: str = "after"


_LISTINGS = {
    "anthropic": _Listing(query="limit=1000", cursor_parameter="after_id"),
    "gemini": _Listing(query="pageSize=1000", cursor_parameter="pageToken"),
    "gemini-interactions": _Listing(query="pageSize=1000", cursor_parameter="pageToken"),
    "bedrock-converse": _Listing("/inference-profiles", "maxResults=1000", "nextToken"),
    "ollama": _Listing("/api/tags"),
    "cohere": _Listing(query="endpoint=chat&page_size=1000", cursor_parameter="page_token"),
}
_LIST_FIELDS = ("data", "models", "inferenceProfileSummaries", "modelSummaries")
_ID_FIELDS = ("inferenceProfileId", "modelId", "id", "name", "model")
_CURSOR_FIELDS = ("nextPageToken", "next_page_token", "nextToken")


def model_list_url(base_url: str, target: Target, cursor: str | None = None) -> str:
    """The address of a page. It is on the base URL's host, unless the provider's row names its own listing host."""
    listing = _LISTINGS.get(target.dialect, _Listing())
    query = "&".join(filter(None, (listing.query, urlencode({listing.cursor_parameter: cursor}) if cursor else "")))
    url = urlsplit(request_url(base_url, f"{listing.path}?{query}", Target(target.dialect, target.provider)))
    if target.dialect == "cohere":
        url = url._replace(path=url.path.replace("/v2/models", "/v1/models"))
    if hosts := provider_of(target).listing_host:
        url = url._replace(netloc=re.sub(*hosts, url.netloc))
    return url.geturl()


def parse_model_list(body: Any, target: Target) -> tuple[list[str], str | None]:
    """The ids on one page, and the cursor for the next if there is one. `body` is parsed JSON or its bytes."""
    if isinstance(body, bytes | str):
        try:
            body = load_json(body, lenient=True)
        except JsonError as error:
            raise InputError("The model list is not JSON.") from error
    page = as_object(body)
    entries = body if isinstance(body, list) else next((page[name] for name in _LIST_FIELDS if name in page), "")
    if not isinstance(entries, list | None):
        raise InputError(f"The answer from {provider_of(target).label} holds no list of models.")
    ids = (_id_of(entry, target) for entry in entries or ())
    cursor = next(filter(None, map(page.get, _CURSOR_FIELDS)), page.get("last_id") if page.get("has_more") else None)
    return list(dict.fromkeys(filter(None, ids))), as_string(cursor) or None


def _id_of(entry: Any, target: Target) -> str:
    """Empty for a model that says it cannot chat."""
    fields = as_object(entry)
    methods = fields.get("supportedGenerationMethods")
    if isinstance(methods, list) and "generateContent" not in methods:
        return ""
    name = next(filter(None, (as_string(fields.get(field)) for field in _ID_FIELDS)), as_string(entry))
    return name.removeprefix("models/") if target.dialect.startswith("gemini") else name
