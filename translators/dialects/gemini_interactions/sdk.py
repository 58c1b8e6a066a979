"""A request as a program on Google's SDK."""

from translators.dialects.gemini.sdk import WHOLE_BODY_NOTE, google_setup
from translators.dialects.gemini_interactions.spec import DIALECT
from translators.snippets.literals import Code, python_call
from translators.snippets.request import SnippetRequest
from translators.snippets.sdk import Program, address_of, given, query_of, split_body


def write_program(request: SnippetRequest) -> Program:
    named, _ = split_body(request.body, ("model", "stream"))
    arguments = {
        **named,
        "input": "replaced by body",
        "extra_body": Code("body"),
        **given(extra_query=query_of(request)),
    }
    setup = google_setup(request, address_of(request, DIALECT.route).base)
    call = python_call("client.interactions.create", arguments)
    streams = bool(named.get("stream"))
    return Program("google-genai", "from google import genai", setup, call, streams, notes=[WHOLE_BODY_NOTE])
