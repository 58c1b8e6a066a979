"""A request as a program on Google's SDK."""

from urllib.parse import urlsplit

from translators.dialects.gemini.spec import DIALECT
from translators.snippets.literals import Code, python_call, python_literal
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program, address_of, extra_headers, given, key_code, query_notes

WHOLE_BODY_NOTE = "The request goes through extra_body, because the SDK's typed arguments would rewrite its fields."


def google_setup(request: SnippetRequest, base: str) -> list[str]:
    root, version = base.rsplit("/", 1) if urlsplit(base).path else (base, "")
    options = {"base_url": root, "api_version": version, **given(headers=extra_headers(request, "x-goog-api-key"))}
    client = python_call("genai.Client", {"vertexai": False, "api_key": key_code(request), "http_options": options})
    return [f"client = {client}", f"body = {python_literal(request.body)}"]


def write_program(request: SnippetRequest) -> Program:
    address = address_of(request, DIALECT.route)
    streams = bool(address.stream)
    arguments = {
        # The SDK puts it in the address as it is.
        "model": address.quoted_model,
        "contents": "replaced by body",
        "config": {"http_options": {"extra_body": Code("body")}},
    }
    call = python_call("client.models.generate_content" + ("_stream" if streams else ""), arguments)
    notes = [WHOLE_BODY_NOTE, *query_notes(request, "alt")]
    if "generationConfig" not in request.body:
        notes.append("The SDK adds an empty /generationConfig.")
    return Program(
        "google-genai", "from google import genai", google_setup(request, address.base), call, streams, notes=notes
    )
