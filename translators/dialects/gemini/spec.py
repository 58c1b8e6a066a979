"""What shared code knows about generateContent."""

from translators.dialects.gemini import check, decode, encode, parse
from translators.dialects.gemini.media import MEDIA
from translators.request_codec import tool_shapes
from translators.routes import Route
from translators.specification import Dialect, Likeness, Listing, Signing, ToolForm
from translators.values import JsonObject

# Google's documented stand-in for the signature of a call that it did not make.
SKIP_SIGNATURE = "skip_thought_signature_validator"
GEMINI_TRAITS: JsonObject = {
    "lenient_schema_rules": "gemini-json-schema",
    "strict_schema_rules": "gemini-json-schema",
    "tool_name_characters": "A-Za-z0-9_.:-",
    "tool_name_start": "A-Za-z_",
    "tool_name_length": 128,
    "max_tools": 512,
    "strict_scope": "request",
    "needs_call_signature": True,
    "has_error_flag": True,
    "takes_system_messages": False,
    "needs_parameters": False,
}


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    return Likeness.SHAPE if payload.keys() & {"candidates", "promptFeedback", "usageMetadata"} else Likeness.NONE


DIALECT = Dialect(
    "gemini",
    "Gemini generateContent",
    "google",
    route=Route(
        "/models/{model}:generateContent",
        "/models/{model}:streamGenerateContent?alt=sse",
        # Tuned models and Vertex AI's endpoints.
        relatives=r"(:|%3A)(stream)?generateContent",
    ),
    key_header=("x-goog-api-key", ""),
    listing=Listing(query="pageSize=1000", cursor_parameter="pageToken"),
    model_prefix="models/",
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.GeminiReader,
    reply_likeness=_reply_likeness,
    traits={
        **GEMINI_TRAITS,
        "joins_messages": True,
        "needs_call_ids": False,
        "refused_efforts": ("xhigh", "max"),
        "tool_hints": ("behavior", "response", "responseJsonSchema"),
    },
    schema_field_rules={"parameters": "gemini-openapi"},
    tool_form=ToolForm(tool_shapes.DECLARED, choice_example="`toolConfig.functionCallingConfig`"),
    checks=(check.check_contents, check.check_settings),
    signing=Signing(fields=("thoughtSignature",), placeholder={"thoughtSignature": SKIP_SIGNATURE}),
)
