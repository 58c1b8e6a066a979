"""What shared code knows about Cohere's chat."""

from translators.dialects.cohere import decode, encode, parse
from translators.dialects.cohere.media import MEDIA
from translators.dialects.openai_chat.spec import count_chat_marks, is_nested_tool
from translators.routes import Route
from translators.specification import Dialect, Likeness, Listing, RequestMarks, ToolForm
from translators.untyped import as_object, as_string
from translators.values import JsonObject

_CHOICES = ("REQUIRED", "NONE")
_EVENT_TYPES = ("message-", "content-", "tool-call-", "tool-plan-", "citation-")


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    if kind.startswith(_EVENT_TYPES) or (as_object(payload.get("message")) and "finish_reason" in payload):
        return Likeness.SHAPE
    return Likeness.NONE


DIALECT = Dialect(
    "cohere",
    "Cohere Chat v2",
    "cohere",
    prefix="/v2",
    route=Route("/chat", only_after="/v2"),
    listing=Listing(query="endpoint=chat&page_size=1000", cursor_parameter="page_token", prefix="/v1"),
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.CohereReader,
    request_marks=RequestMarks(
        fields=("strict_tools", "documents", "citation_options", "safety_mode"),
        choices=_CHOICES,
        in_tool=is_nested_tool,
        in_message=lambda message: count_chat_marks(message) + ("tool_plan" in message),
        models=r"command-.*",
    ),
    reply_likeness=_reply_likeness,
    traits={
        "lenient_schema_rules": "cohere",
        "strict_schema_rules": "cohere-strict",
        "strict_scope": "request",
        "tool_name_characters": "A-Za-z0-9_",
        "tool_name_start": "A-Za-z_",
        "tool_choices": ("auto", "none", "required"),
        "takes_arguments_as_text": True,
        "system_as_message": True,
    },
    tool_form=ToolForm(
        choice_example='"REQUIRED" or "NONE"', takes_choice=lambda choice: as_string(choice).upper() in _CHOICES
    ),
)
