"""The parts of a message.

`opaque` holds wire fields that only the issuer understands, in the dialect's unstreamed spelling.
On `Reasoning` and `Native` it is the whole block, item, part or step; where a dialect keeps reasoning in
fields of the message (`reasoning_content`, `reasoning_details`, `thinking`, `tool_plan`), it is those fields,
with thinking blocks under `content`. On `Text` and `ToolCall` it is the fields that stood beside the neutral
ones (`thoughtSignature`, `extra_content`, an item's `id` and `phase`). On `ToolResult` it is the same, and also
the wire's own content when that held more than text.
"""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from translators.values import JsonObject, Value

# The wire fields under which a result's own content can stay in `opaque`.
ResultField = Literal["content", "output", "result"]


class Text(Value):
    type: Literal["text"] = "text"
    text: str
    opaque: JsonObject = {}


class Reasoning(Value):
    type: Literal["reasoning"] = "reasoning"
    # Empty when the provider sent only a signature or an encrypted form.
    text: str = ""
    opaque: JsonObject = {}


class ToolCall(Value):
    type: Literal["call"] = "call"
    # Derived from the call's position, so decoding twice gives equal values.
    id: str
    provider_id: str | None = None
    # The authored name, with any alias mapped back.
    name: str
    arguments_text: str = ""
    # None when the text does not parse as an object, or was cut off.
    arguments: JsonObject | None = None
    # The family of markup that the call was recovered from, if it leaked as text.
    recovered_from: str | None = None
    opaque: JsonObject = {}

    @property
    def is_free_form(self) -> bool:
        """Whether the tool takes plain text, which stands in the arguments as `input`."""
        return self.opaque.get("type") in ("custom", "custom_tool_call")


class ToolResult(Value):
    type: Literal["result"] = "result"
    call_id: str
    # Text, or any JSON value.
    content: Any = ""
    is_error: bool = False
    # Needed only when the call is not in the history; otherwise the name is looked up.
    name: str = ""
    opaque: JsonObject = {}

    def with_content(self, content: Any) -> "ToolResult":
        """A copy with other content. The wire's own form is left out, or it would be sent in its place."""
        opaque = {name: value for name, value in self.opaque.items() if name not in get_args(ResultField)}
        return self.model_copy(update={"content": content, "opaque": opaque})


class Native(Value):
    """A block with no neutral meaning, such as a tool that the provider ran itself, or an image."""

    type: Literal["native"] = "native"
    kind: str
    opaque: JsonObject = {}


Part = Annotated[Text | Reasoning | ToolCall | ToolResult | Native, Field(discriminator="type")]
