"""What shared code knows about Responses."""

from translators.dialects.openai_chat.spec import OPENAI_TRAITS, takes_openai_choice
from translators.dialects.openai_responses import check, decode, encode, parse
from translators.dialects.openai_responses.media import MEDIA
from translators.request_codec import tool_shapes
from translators.routes import Route
from translators.specification import Dialect, Likeness, RequestMarks, Signing, ToolForm
from translators.untyped import as_object
from translators.values import JsonObject


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    if kind.startswith("response.") or payload.get("object") == "response" or isinstance(payload.get("output"), list):
        return Likeness.SHAPE
    return Likeness.NONE


DIALECT = Dialect(
    "openai-responses",
    "OpenAI Responses",
    "openai",
    route=Route("/responses"),
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.ResponsesReader,
    request_marks=RequestMarks(
        fields=("instructions", "max_output_tokens", "previous_response_id", "include", "reasoning"),
        types=("function_call_output", "reasoning", "message", "input_text", "output_text"),
        in_tool=lambda tool: "strict" in tool and not tool.keys() & {"input_schema", "function"},
    ),
    reply_likeness=_reply_likeness,
    traits={
        **OPENAI_TRAITS,
        "lenient_schema_rules": "openai-responses",
        "call_id_pattern": ".{1,64}",
        "results_follow_calls": False,
    },
    tool_form=ToolForm(
        tool_shapes.FLAT,
        choice_example='"auto", "none", "required" or {"type": "function", "name"}',
        takes_choice=lambda choice: takes_openai_choice(choice, is_nested=False),
    ),
    checks=(check.check_items, check.check_reasoning, check.check_deferred_tools),
    is_stored_item=parse.is_stored_item,
    signing=Signing(fields=("encrypted_content",)),
    stored_history_fields=("previous_response_id", "conversation"),
    stored_conversation_fields=("conversation",),
    reply_id=lambda payload: as_object(payload.get("response", payload)).get("id"),
    item_id_prefix="fc_",
)
