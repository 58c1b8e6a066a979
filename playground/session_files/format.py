"""The session file. Version 2 only adds to version 1. The published JSON Schema is generated from these models.

A file holds no key and cannot say where one goes: a lane's `origin` only picks among the reader's own connections.
"""

from base64 import b64decode, b64encode
from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal, Self, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Discriminator, Field, Tag, model_serializer, model_validator

from playground.base.endings import Ending
from playground.base.limits import MAX_LANES, MAX_REPEATS, MAX_TITLE_LENGTH
from playground.costs.cost import Cost
from playground.mcp.values import Outcome
from playground.runs.progress import MAX_BLOCKS, Block
from playground.sessions.draft import Draft, Lane
from playground.sessions.search import Search
from translators.conversation import Conversation
from translators.findings import Finding
from translators.reply import Reply
from translators.target import Target

SessionKind = Literal["playground", "recording", "search"]

FORMAT: Final = "toolwire-session"
VERSION: Final = 2
# The two forms of a value, as pydantic names them in the place of a fault.
INLINE, SHARED = "(inline)", "(shared)"
MAX_RUN_NUMBER = 100_000_000

# For text with a column of its own: PostgreSQL refuses a NUL there.
_NO_NUL = r"^[^\x00]*$"
_Moment = Annotated[AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]
_Milliseconds = Annotated[float, Field(ge=0, le=1e12)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)


class Body(_Part):
    """Exact bytes: `text` if they are UTF-8, otherwise `base64`."""

    text: str | None = None
    base64: str | None = None

    @classmethod
    def of(cls, data: bytes) -> Self:
        try:
            return cls(text=data.decode())
        except UnicodeDecodeError:
            return cls(base64=b64encode(data).decode())

    @property
    def data(self) -> bytes:
        return b64decode(self.base64 or "", validate=True) if self.text is None else self.text.encode()

    @model_serializer
    def _write_one_form(self) -> dict[str, str | None]:
        return {"base64": self.base64} if self.text is None else {"text": self.text}

    @model_validator(mode="after")
    def _has_one_readable_form(self) -> Self:
        if (self.text is None) == (self.base64 is None):
            raise ValueError("Give either `text` or `base64`")
        if self.base64 is not None:
            try:
                b64decode(self.base64, validate=True)
            except ValueError:
                raise ValueError("`base64` is not valid Base64") from None
        return self


class Shared(_Part):
    """Stands for a value that the file holds once, however often it is used."""

    shared: int = Field(ge=0)
    """Its position in the file's `shared`."""


def _form_of(value: Any) -> str:
    return SHARED if isinstance(value, Shared) or (isinstance(value, dict) and "shared" in value) else INLINE


_T = TypeVar("_T")
_OrShared = Annotated[Annotated[_T, Tag(INLINE)] | Annotated[Shared, Tag(SHARED)], Discriminator(_form_of)]
Blocks = Annotated[list[Block], Field(max_length=MAX_BLOCKS)]


class FileLane(Lane):
    connection: Literal["simulator", "provider"] = Field(
        description="`provider` stands for the reader's own connection to the lane's provider."
    )


class FileInputs(Draft):
    # Narrowed for reading and writing only: `restore` makes a plain draft of it.
    lanes: list[FileLane] = Field(default=[], max_length=MAX_LANES)  # type: ignore[assignment]


class FileToolRun(_Part):
    """One of a reply's calls, run on an MCP server. It is a record: a file cannot name a server or allow a tool."""

    position: int = Field(ge=0, le=1_000_000)
    """The call's place among the reply's calls."""
    server_name: str
    tool_name: str
    started_at: _Moment
    ending: Ending
    duration_ms: _Milliseconds | None
    outcome: Outcome
    findings: list[Finding]


class FileExchange(_Part):
    """One request and its response. It is a record: nothing is ever sent to its `url` or with its headers."""

    id: int = Field(ge=1)
    """Unique in the file."""
    parent: int | None
    """The earlier exchange whose reply this one answers."""
    trial: int = Field(ge=0, lt=MAX_REPEATS)
    case_id: str = Field(default="", exclude_if=lambda case_id: not case_id)
    """In a run of cases: the one among its inputs that was sent."""
    lane: FileLane
    connection_label: str = Field(max_length=100, pattern=_NO_NUL)
    is_pasted: bool
    """Whether it was captured elsewhere and pasted in."""
    target: Target
    conversation: _OrShared[Conversation]
    url: str = Field(pattern=_NO_NUL)
    request_headers: dict[str, str]
    request_body: _OrShared[Body]
    request_findings: _OrShared[list[Finding]]
    state: Literal["done", "failed", "cancelled"]
    started_at: _Moment
    status: int | None = Field(ge=100, le=999)
    response_headers: dict[str, str]
    response_body: _OrShared[Body]
    chunks: list[tuple[Annotated[int, Field(ge=0)], _Milliseconds | None]]
    """Each network read of the response body: its length in bytes, and the milliseconds since sending."""
    ending: Ending
    ending_detail: str = Field(pattern=_NO_NUL)
    reply: _OrShared[Reply]
    """As it was decoded at the time. A later release shows it unchanged."""
    blocks: _OrShared[Blocks]
    first_token_ms: _Milliseconds | None
    duration_ms: _Milliseconds | None
    cost: Cost | None = Field(default=None, exclude_if=lambda cost: cost is None)
    """As it was worked out at the time. Absent if nothing was billed."""
    tool_runs: list[FileToolRun] = Field(default=[], exclude_if=lambda runs: not runs)
    # No field, so that a file cannot vouch for itself.
    _mismatch: str = ""


class FileRun(_Part):
    number: int = Field(ge=1, le=MAX_RUN_NUMBER)
    created_at: _Moment
    trials: int = Field(ge=1, le=MAX_REPEATS)
    inputs: _OrShared[FileInputs]
    exchanges: list[FileExchange]


class SessionFile(_Part):
    """A Toolwire session: its tools, prompt and lanes, and its runs with the bytes that crossed the wire."""

    format: Literal["toolwire-session"]
    version: Literal[1, 2]
    title: str = Field(min_length=1, max_length=MAX_TITLE_LENGTH, pattern=_NO_NUL)
    kind: SessionKind = "playground"
    """A recording holds an app's traffic, with a run for each of its conversations."""
    search: Search | None = None
    """Of a search for the cause of a refusal. Its steps go with the exchanges of the first run."""
    inputs: FileInputs
    runs: list[FileRun] = []
    shared: list[list[Annotated[int, Field(ge=0)]]] = []
    """Each value lists positions in `pieces`. Joined, those are a body's bytes, or any other value's JSON."""
    pieces: list[Body] = []
    # True when it was packed from the database, whose values need not fit the limits of an import.
    _is_trusted: bool = False


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **SessionFile.model_json_schema()}
