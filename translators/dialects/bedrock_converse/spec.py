"""What shared code knows about Converse."""

from translators.dialects.anthropic.spec import CONTENT_BLOCK_TRAITS
from translators.dialects.bedrock_converse import check, decode, encode, parse
from translators.dialects.bedrock_converse.media import MEDIA
from translators.request_codec import tool_shapes
from translators.routes import Route
from translators.specification import Dialect, Likeness, Listing, RequestMarks, Signing, ToolForm
from translators.untyped import as_list, as_object
from translators.values import JsonObject


def _has_untyped_block(message: JsonObject) -> bool:
    return any(block and "type" not in block for block in map(as_object, as_list(message.get("content"))))


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    if kind in decode.EVENTS or payload.keys() & decode.EVENTS or "message" in as_object(payload.get("output")):
        return Likeness.SHAPE
    return Likeness.NONE


DIALECT = Dialect(
    "bedrock-converse",
    "Bedrock Converse",
    "bedrock",
    prefix="",
    route=Route("/model/{model}/converse", "/model/{model}/converse-stream", relatives="/converse(-stream)?"),
    listing=Listing(
        "/inference-profiles",
        "maxResults=1000",
        "nextToken",
        list_fields=("inferenceProfileSummaries", "modelSummaries"),
        id_fields=("inferenceProfileId", "modelId"),
        cursor_fields=("nextToken",),
    ),
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.ConverseReader,
    streams_binary=True,
    request_marks=RequestMarks(
        fields=("toolConfig", "inferenceConfig", "additionalModelRequestFields", "modelId"),
        in_message=_has_untyped_block,
    ),
    reply_likeness=_reply_likeness,
    traits={
        **CONTENT_BLOCK_TRAITS,
        "lenient_schema_rules": "bedrock",
        "strict_schema_rules": "bedrock-strict",
        "call_id_pattern": "[A-Za-z0-9_.:-]{1,64}",
        "tool_choices": ("auto", "required"),
        "history_needs_tools": True,
    },
    tool_form=ToolForm(tool_shapes.TOOL_SPEC, choice_example="`toolConfig.toolChoice`"),
    checks=(check.check_messages, check.check_tools, check.check_settings),
    signing=Signing(fields=("signature", "redactedContent")),
    cache_mark=("cachePoint", "default"),
)
