"""The parts of a message.

`opaque` holds wire fields that only the issuer understands, in the dialect's unstreamed spelling.
On `Reasoning` and `Native` it is the whole block, item, part or step; where a dialect keeps reasoning in
fields of the message (`reasoning_content`, `reasoning_details`, `thinking`, `tool_plan`), it is those fields,
with thinking blocks under `content`. On `Text` and `ToolCall` it is the fields that stood beside the neutral
ones (`thoughtSignature`, `extra_content`, an item's `id` and `phase`). On `ToolResult` it is the same, and also
the wire's own content when that held more than text followed by files. On `Media` it is the block that it came in.
"""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from translators.media_types import (
    RASTER_TYPES,
    UNKNOWN,
    decode_base64,
    encode_base64,
    is_textual,
    plain_type,
    type_by_content,
)
from translators.values import JsonObject, Value

# The wire fields under which a result's own content can stay in `opaque`.
ResultField = Literal["content", "output", "result"]
# Opens the user message that carries a result's files where the result cannot.
MOVED_FILES_HEADING = "From the result of"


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


class Media(Value):
    """An image or another file, in a user message or a result. It has one of `data`, `url` and `file_id`."""

    type: Literal["media"] = "media"
    # Such as `image/png`, or `image/*` where only that much is known.
    media_type: str
    # Base64.
    data: str = ""
    url: str = ""
    # The id of an upload, or a place in a provider's store such as `s3://…`.
    file_id: str = ""
    # The provider that `file_id` belongs to. Empty sends it to any.
    provider: str = ""
    name: str = ""
    opaque: JsonObject = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.data, self.url, self.file_id))) != 1:
            raise ValueError("needs exactly one of `data`, `url` and `file_id`")
        return self

    @classmethod
    def of(cls, content: bytes, media_type: str = UNKNOWN, name: str = "") -> Self:
        """The bytes decide the type of a raster image or a PDF, and whether it is one."""
        stated = plain_type(media_type)
        actual = type_by_content(content) or (UNKNOWN if stated in RASTER_TYPES else stated)
        return cls(media_type=actual, data=encode_base64(content), name=name)

    @property
    def source(self) -> str:
        return self.data or self.url or self.file_id

    @property
    def family(self) -> str:
        """Such as `image` or `audio`."""
        return self.media_type.partition("/")[0]

    @property
    def label(self) -> str:
        """Names it in a note or a finding."""
        kind = plain_type(self.media_type)
        return f"{self.name[:80]} ({kind})" if self.name else f"a file of type {kind}"

    def content(self) -> bytes | None:
        """None unless it has data, and that is Base64."""
        return decode_base64(self.data) if self.data else None

    def type_by_content(self) -> str | None:
        """Reads only the first bytes."""
        return type_by_content(decode_base64("".join(self.data[:64].split())[:24]) or b"")

    def as_text(self) -> str | None:
        """None unless it is a text file in UTF-8."""
        content = self.content() if is_textual(self.media_type) else None
        try:
            return content.decode("utf-8-sig") if content else None
        except UnicodeDecodeError:
            return None


class ToolResult(Value):
    type: Literal["result"] = "result"
    call_id: str
    # Text, or any JSON value.
    content: Any = ""
    is_error: bool = False
    # Needed only when the call is not in the history; otherwise the name is looked up.
    name: str = ""
    opaque: JsonObject = {}
    # Not written when empty, so a result without files is saved as it always was.
    media: tuple[Media, ...] = Field(default=(), exclude_if=lambda media: not media)

    def with_media(self, media: Iterable[Media]) -> "ToolResult":
        """A copy with other files, and like `with_content` without the wire's own form."""
        return self.with_content(self.content).model_copy(update={"media": tuple(media)})

    def with_content(self, content: Any) -> "ToolResult":
        """A copy with other content. The wire's own form is left out, or it would be sent in its place."""
        opaque = {name: value for name, value in self.opaque.items() if name not in get_args(ResultField)}
        return self.model_copy(update={"content": content, "opaque": opaque})


class Native(Value):
    """A block with no neutral meaning, such as a tool that the provider ran itself, or an image that a model made."""

    type: Literal["native"] = "native"
    kind: str
    opaque: JsonObject = {}


Part = Annotated[Text | Reasoning | ToolCall | ToolResult | Native | Media, Field(discriminator="type")]
