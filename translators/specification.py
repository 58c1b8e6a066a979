"""All that shared code knows about a dialect. Each folder in `dialects` fills one in, in its `spec.py`."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import IntEnum
from typing import Any, Protocol

from translators.json_schema.rule_sets import SchemaRules
from translators.profile_fields import Profile
from translators.reply_codec.reader import ReplyReader
from translators.request_codec.media import NO_MEDIA, MediaCodec
from translators.request_codec.plan import Plan
from translators.request_codec.reader import RequestReader
from translators.request_codec.review import Review
from translators.request_codec.tool_shapes import NESTED, ToolShape
from translators.routes import Route
from translators.values import JsonObject

BEARER = ("authorization", "Bearer ")


class Parser(Protocol):
    """A dialect's `parse` module."""

    HISTORY_FIELD: str
    # The dotted paths that `read_body` and the tool reader account for.
    CONVERSATION_FIELDS: tuple[str, ...]

    def read_body(self, body: JsonObject, reader: RequestReader) -> None: ...

    def take_settings(self, rest: JsonObject, profile: Profile) -> JsonObject:
        """Remove the settings that have a neutral meaning from `rest`, and return them as fields of a target."""


class Likeness(IntEnum):
    """How surely a reply's frame is in a dialect. The surest dialect wins, then the first in the registry."""

    NONE = 0
    # It has fields that other dialects may have too.
    HINT = 1
    SHAPE = 2
    # It has a field that settles the matter, whatever else it resembles.
    PROOF = 3


@dataclass(frozen=True)
class RequestMarks:
    """What tells a request from those of the dialects with the same history field. The most marks win."""

    fields: tuple[str, ...] = ()
    # The `type` of a message or of a block in it.
    types: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    in_tool: Callable[[JsonObject], bool] = lambda tool: False
    in_message: Callable[[JsonObject], int] = lambda message: 0
    # A regular expression for the vendor's model ids, which breaks a tie.
    models: str = "(?!)"


@dataclass(frozen=True)
class ToolForm:
    """How a request offers tools, for checking one that was written elsewhere."""

    shape: ToolShape = NESTED
    # How the tool choice is written, for a message. Empty leaves a top-level `tool_choice` unchecked.
    choice_example: str = ""
    takes_choice: Callable[[Any], bool] = lambda choice: False


@dataclass(frozen=True)
class Signing:
    """How the dialect carries signed reasoning."""

    fields: tuple[str, ...] = ()
    # The `type` of a block that is sealed as a whole.
    sealed_types: tuple[str, ...] = ()
    # The opaque state that stands in for a call's signature, where a target needs one.
    placeholder: JsonObject | None = None
    # Whether a signature anywhere in a turn covers its calls.
    covers_turn: bool = False


@dataclass(frozen=True)
class Listing:
    """Where the models are listed. The fields are looked for before the usual ones."""

    path: str = "/models"
    query: str = ""
    cursor_parameter: str = "after"
    # The version of the API that has the list, if it is not the dialect's own.
    prefix: str = ""
    list_fields: tuple[str, ...] = ()
    id_fields: tuple[str, ...] = ()
    cursor_fields: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dialect:
    id: str
    label: str
    # The provider that a target means when it names none.
    vendor: str
    # What stands between a bare host and the request's path.
    prefix: str = "/v1"
    _: KW_ONLY

    route: Route
    # The header's name, and what goes before the key in its value.
    key_header: tuple[str, str] = BEARER
    # The headers that switch beta features on and choose the API's version, where there are such.
    beta_header: str = ""
    version_header: str = ""
    # Takes the finished body.
    choose_version: Callable[[Plan, JsonObject], str] = lambda plan, body: ""
    listing: Listing = Listing()
    # What may stand before a model's id, and is no part of it.
    model_prefix: str = ""

    encode_body: Callable[[Plan], JsonObject]
    parser: Parser
    reply_reader: type[ReplyReader]
    # Whether replies stream in AWS's binary framing.
    streams_binary: bool = False

    request_marks: RequestMarks = RequestMarks()
    # Takes a frame's payload, and its `type` or else the frame's name.
    reply_likeness: Callable[[JsonObject, str], Likeness]

    # The fields of a profile that differ from its defaults.
    traits: JsonObject
    # The traits that hold instead when a target asks for legacy functions. None where there are none.
    legacy_traits: JsonObject | None = None
    # For a schema field that has rules of its own: the field's name, and the rule set's.
    schema_field_rules: Mapping[str, SchemaRules] = field(default_factory=dict)

    tool_form: ToolForm = ToolForm()
    # The dialect's own checks of a request's body.
    checks: tuple[Callable[[Review], None], ...] = ()
    signing: Signing = Signing()
    # The fields by which a request continues a history that the provider holds.
    stored_history_fields: tuple[str, ...] = ()
    # Those of them that name a whole conversation. The others name the reply that is continued.
    stored_conversation_fields: tuple[str, ...] = ()
    # Finds that name of a reply in a frame's payload, where a request can continue one.
    reply_id: Callable[[JsonObject], Any] | None = None
    # The field that marks where the prompt's cache ends, and the `type` in it.
    cache_mark: tuple[str, str] | None = None
    # Whether an item of the history is a mere name for something in the provider's store.
    is_stored_item: Callable[[JsonObject], bool] = lambda item: False
    # How a call's item id starts, where that is easily mistaken for the id that a result must carry.
    item_id_prefix: str | None = None
    # The kinds of native part that cannot be sent back. Release 0.1.0 stored free-form calls so.
    unsendable_calls: tuple[str, ...] = ()
    # How images and files are read and written. Without one, each is left out with a finding.
    media: MediaCodec = NO_MEDIA
