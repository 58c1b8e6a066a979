"""The inputs of a session, as one document. A run keeps a copy, so later edits never change what it shows."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from playground.base.ids import new_short_id
from playground.base.limits import MAX_LANES, MAX_TURNS
from playground.sessions.case import MAX_CASES, Case
from playground.sessions.expectation import Expectation
from translators.conversation import Conversation, Message, ToolChoice
from translators.limits import MAX_TOOLS
from translators.providers import PROVIDERS
from translators.registry import DEFAULT_DIALECT
from translators.target import Target
from translators.tool import ServerTool, Tool
from translators.values import JsonObject, Value

SIMULATOR = "simulator"
# The connection of a lane that came from a capture or a file, until the user chooses one of their own.
CAPTURED = "captured"

# These become parts of URLs and element ids, also when they come from an imported file.
ShortId = Annotated[str, Field(pattern=r"^[a-z0-9]{1,16}$")]


class Editable(BaseModel):
    model_config = ConfigDict(extra="forbid")


class MockResult(Editable):
    kind: Literal["fixed", "template", "error"] = "fixed"
    text: str = ""


class ToolEntry(Editable):
    id: ShortId = Field(default_factory=new_short_id)
    tool: Tool
    enabled: bool = True
    mock: MockResult | None = None
    # The tool as it came into the session, while it differs from that.
    imported: Tool | None = None
    # Made in the session, so there is no imported version to keep.
    written_here: bool = False


class Origin(Value):
    """A connection as a copy of a session describes it. It only picks among the reader's own: nothing is sent there."""

    name: str = Field(max_length=100)
    base_url: str = Field(default="", max_length=500)
    # Recognises the connection on the server that has it, and means nothing elsewhere.
    mark: str = Field(default="", max_length=16)


class Lane(Editable):
    id: ShortId = Field(default_factory=new_short_id)
    # "simulator", a provider's id for its usual address and key variable, or "saved:" and a connection's id.
    connection: str = SIMULATOR
    # Kept beside the connection, so that a lane still makes sense to someone who lacks it.
    provider: str | None = None
    dialect: str = DEFAULT_DIALECT
    model: str = ""
    stream: bool = True
    strict: bool = False
    max_tokens: int | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra_body: JsonObject = {}
    as_authored: bool = False
    legacy_functions: bool = False
    recover_leaked_calls: bool = True
    ask_for_native_calls: bool = False
    profile_overrides: JsonObject = {}
    betas: str = ""
    # The connection that it had elsewhere, for as long as it has none here.
    origin: Origin | None = None

    @property
    def simulated(self) -> bool:
        return self.connection == SIMULATOR

    @property
    def title(self) -> str:
        """A simulated lane has a scenario in place of a model, and that must not pass for a model's name."""
        return self.dialect if self.simulated else self.model or "No model"

    @property
    def subtitle(self) -> str:
        return self.model if self.simulated else self.dialect

    def target(self, host: str = "") -> Target:
        return Target(**self.model_dump(exclude={"id", "connection", "origin"}), host=host)


class Draft(Editable):
    tools: list[ToolEntry] = Field(default=[], max_length=MAX_TOOLS)
    system: str = ""
    messages: list[Message] = []
    tool_choice: ToolChoice = ToolChoice()
    parallel_calls: bool | None = None
    lanes: list[Lane] = Field(default=[], max_length=MAX_LANES)
    auto_continue: bool = False
    turn_limit: int = Field(default=5, ge=1, le=MAX_TURNS)
    expectation: Expectation | None = None
    server_tools: list[ServerTool] = Field(default=[], max_length=MAX_TOOLS)
    cases: list[Case] = Field(default=[], max_length=MAX_CASES, exclude_if=lambda cases: not cases)

    @classmethod
    def of(cls, conversation: Conversation, lanes: list[Lane]) -> Self:
        return cls(
            tools=[ToolEntry(tool=tool) for tool in conversation.tools],
            system=conversation.system,
            messages=list(conversation.messages),
            tool_choice=conversation.tool_choice,
            parallel_calls=conversation.parallel_calls,
            server_tools=list(conversation.server_tools),
            lanes=lanes,
        )

    def editable_copy(self) -> Self:
        """Copies what can be edited in place. Messages and tools are immutable, so they are shared."""
        tools, lanes = [entry.model_copy() for entry in self.tools], [lane.model_copy() for lane in self.lanes]
        lists = {"messages": list(self.messages), "server_tools": list(self.server_tools), "cases": list(self.cases)}
        return self.model_copy(update={"tools": tools, "lanes": lanes, **lists})

    @property
    def server_tool_rows(self) -> list[tuple[ServerTool, str]]:
        """Each with the name of the only provider that it is sent to."""
        providers = (PROVIDERS.get(tool.issuer.provider) for tool in self.server_tools)
        return [
            (tool, tool.issuer.host or (provider.label if provider else tool.issuer.provider))
            for tool, provider in zip(self.server_tools, providers, strict=True)
        ]

    def find_lane(self, lane_id: str) -> Lane | None:
        return next((lane for lane in self.lanes if lane.id == lane_id), None)

    def find_case(self, case_id: str) -> Case | None:
        return next((case for case in self.cases if case.id == case_id), None)

    def for_run(self, *, of_cases: bool) -> Self:
        """A run sends either the prompt or the cases, and keeps only what it sends."""
        return self.model_copy(update={"messages": [], "expectation": None} if of_cases else {"cases": []})

    def expectation_of(self, case_id: str) -> Expectation | None:
        """That of the prompt, with no id."""
        return case.expectation if (case := self.find_case(case_id)) else self.expectation

    def expect(self, case_id: str, expectation: Expectation | None) -> None:
        if case_id:
            self.change_case(case_id, expectation=expectation)
        else:
            self.expectation = expectation

    def change_case(self, case_id: str, **changes: object) -> None:
        self.cases = [case.model_copy(update=changes) if case.id == case_id else case for case in self.cases]

    def conversation(self, case: Case | None = None) -> Conversation:
        return Conversation(
            system=self.system,
            messages=case.messages if case else tuple(self.messages),
            tools=tuple(entry.tool for entry in self.tools if entry.enabled),
            tool_choice=self.tool_choice,
            parallel_calls=self.parallel_calls,
            server_tools=tuple(self.server_tools),
        )
