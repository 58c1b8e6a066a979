"""What shared code knows about Interactions."""

import base64

from translators.dialects.gemini import spec as gemini
from translators.dialects.gemini_interactions import decode, encode, parse
from translators.dialects.gemini_interactions.media import MEDIA
from translators.request_codec import tool_shapes
from translators.routes import Route
from translators.specification import Dialect, Likeness, RequestMarks, Signing, ToolForm
from translators.untyped import as_object
from translators.values import JsonObject


def _reply_likeness(payload: JsonObject, kind: str) -> Likeness:
    if "event_type" in payload or payload.get("object") == "interaction":
        return Likeness.PROOF
    return Likeness.HINT if isinstance(payload.get("steps"), list) else Likeness.NONE


DIALECT = Dialect(
    "gemini-interactions",
    "Gemini Interactions",
    "google",
    route=Route("/interactions"),
    key_header=gemini.DIALECT.key_header,
    listing=gemini.DIALECT.listing,
    model_prefix=gemini.DIALECT.model_prefix,
    encode_body=encode.encode_body,
    parser=parse,
    media=MEDIA,
    reply_reader=decode.InteractionsReader,
    request_marks=RequestMarks(
        fields=("generation_config", "system_instruction", "previous_interaction_id"),
        types=("user_input", "model_output", "function_result", "thought"),
        models=r"(models/)?gemini-.*",
    ),
    reply_likeness=_reply_likeness,
    traits={
        **gemini.GEMINI_TRAITS,
        "temperature": "ignored",
        "refused_efforts": ("none", "xhigh", "max"),
        "tool_hints": ("defer_loading", "short_description"),
    },
    tool_form=ToolForm(tool_shapes.FLAT, choice_example="`generation_config.tool_choice`"),
    # The signature is on the thought step before a call.
    signing=Signing(
        fields=("signature",),
        placeholder={"signature": base64.b64encode(gemini.SKIP_SIGNATURE.encode()).decode()},
        covers_turn=True,
    ),
    stored_history_fields=("previous_interaction_id",),
    reply_id=lambda payload: as_object(payload.get("interaction", payload)).get("id") or payload.get("interaction_id"),
)
