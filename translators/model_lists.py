"""Where a provider lists its models, and how to read one page of the list."""

import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from translators.errors import InputError
from translators.json_text import JsonError, load_json
from translators.providers import provider_of, request_url
from translators.registry import dialect_named
from translators.specification import Dialect
from translators.target import Target
from translators.untyped import as_object, as_string

# Gateways answer in any of the usual shapes, whatever the dialect.
_LIST_FIELDS = ("data", "models")
_ID_FIELDS = ("id", "name", "model")
_CURSOR_FIELDS = ("nextPageToken", "next_page_token")


def model_list_url(base_url: str, target: Target, cursor: str | None = None) -> str:
    """The address of a page. It is on the base URL's host, unless the provider's row names its own listing host."""
    dialect = dialect_named(target.dialect)
    listing = dialect.listing
    query = "&".join(filter(None, (listing.query, urlencode({listing.cursor_parameter: cursor}) if cursor else "")))
    url = urlsplit(request_url(base_url, f"{listing.path}?{query}", Target(target.dialect, target.provider)))
    if listing.prefix:
        url = url._replace(path=url.path.replace(dialect.prefix + listing.path, listing.prefix + listing.path))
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
    page, dialect = as_object(body), dialect_named(target.dialect)
    list_fields, cursor_fields = (
        dialect.listing.list_fields + _LIST_FIELDS,
        dialect.listing.cursor_fields + _CURSOR_FIELDS,
    )
    entries = body if isinstance(body, list) else next((page[name] for name in list_fields if name in page), "")
    if not isinstance(entries, list | None):
        raise InputError(f"The answer from {provider_of(target).label} holds no list of models.")
    ids = (_id_of(entry, dialect) for entry in entries or ())
    cursor = next(filter(None, map(page.get, cursor_fields)), page.get("last_id") if page.get("has_more") else None)
    return list(dict.fromkeys(filter(None, ids))), as_string(cursor) or None


def _id_of(entry: Any, dialect: Dialect) -> str:
    """Empty for a model that says it cannot chat."""
    fields = as_object(entry)
    methods = fields.get("supportedGenerationMethods")
    if isinstance(methods, list) and "generateContent" not in methods:
        return ""
    names = (as_string(fields.get(field)) for field in dialect.listing.id_fields + _ID_FIELDS)
    return next(filter(None, names), as_string(entry)).removeprefix(dialect.model_prefix)
