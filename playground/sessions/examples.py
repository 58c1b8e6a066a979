"""Worked examples. They run on the simulator, so they need no key."""

from collections.abc import Callable
from dataclasses import dataclass

from playground.sessions.case import user_message
from playground.sessions.draft import Draft, Lane, ToolEntry
from translators.conversation import Message
from translators.tool import Tool

GET_WEATHER = Tool(
    name="get_weather",
    description="Get the weather forecast for a city.",
    parameters={
        "type": "object",
        "properties": {
            "city": {"type": "string", "description": "The city's name."},
            "unit": {"type": "string", "enum": ["celsius", "fahrenheit"]},
            "days": {"type": "integer", "description": "How many days ahead.", "minimum": 1, "maximum": 7},
        },
        "required": ["city", "unit", "days"],
    },
)
SEARCH_DOCS = Tool(
    name="search_docs",
    description="Search the documentation.",
    parameters={
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "What to look for."},
            "limit": {"type": "integer", "description": "The most results to return."},
        },
        "required": ["query"],
    },
)
CREATE_ORDER = Tool(
    name="create_order",
    description="Place an order for delivery.",
    parameters={
        "type": "object",
        "properties": {
            "items": {"type": "array", "items": {"$ref": "#/$defs/Item"}},
            "ship_to": {"$ref": "#/$defs/Address"},
        },
        "required": ["items", "ship_to"],
        "$defs": {
            "Item": {
                "type": "object",
                "properties": {"product": {"type": "string"}, "quantity": {"type": "integer"}},
                "required": ["product", "quantity"],
            },
            "Address": {
                "type": "object",
                "properties": {
                    "city": {"type": "string"},
                    "service": {"type": "string", "enum": ["standard", "express"]},
                },
                "required": ["city", "service"],
            },
        },
    },
)
BOOK_TABLE = Tool(
    name="book_table",
    description="Book a table at a restaurant.",
    parameters={
        "type": "object",
        "properties": {
            "city": {"type": "string"},
            "guests": {"type": "integer", "minimum": 1, "maximum": 12},
            "diets": {"type": "array", "items": {"type": "string"}, "uniqueItems": True},
        },
        "required": ["city", "guests"],
    },
)
PLAN_ROUTE = Tool(
    name="plan_route",
    description="Plan a route between two cities.",
    parameters={
        "type": "object",
        "properties": {
            "start": {"type": "string"},
            "end": {"type": "string"},
            "break_minutes": {"type": "integer", "minimum": 0, "multipleOf": 5},
        },
        "required": ["start", "end"],
    },
)


def user_says(text: str) -> list[Message]:
    return [user_message(text)]


def weather_demo() -> Draft:
    """The first run shows two faults, since finding those is what Toolwire is for."""
    scenarios = {
        "openai-chat": "single-call",
        "openai-responses": "reasoning",
        "anthropic": "leaked-xml",
        "gemini": "wrong-arguments",
    }
    return Draft(
        tools=[ToolEntry(tool=GET_WEATHER), ToolEntry(tool=SEARCH_DOCS)],
        messages=user_says("What is the weather in Paris for the next 3 days, in celsius?"),
        lanes=[Lane(dialect=dialect, model=scenario) for dialect, scenario in scenarios.items()],
    )


def blank() -> Draft:
    return Draft(messages=user_says(""), lanes=[Lane(model="single-call")])


@dataclass(frozen=True)
class Example:
    title: str
    look_for: str
    tool: Tool
    message: str
    make_lanes: Callable[[], list[Lane]]
    # The address of the panel that opens with it.
    dock: str = ""
    # These stand around `tool`.
    other_tools: tuple[Tool, ...] = ()

    def make_draft(self) -> Draft:
        tools = [*self.other_tools[:-1], self.tool, *self.other_tools[-1:]]
        return Draft(
            tools=[ToolEntry(tool=tool) for tool in tools], messages=user_says(self.message), lanes=self.make_lanes()
        )


_PARIS = "What is the weather in Paris for the next 3 days, in celsius?"

EXAMPLES = {
    "parallel-calls": Example(
        "Parallel calls",
        "Every lane gets two calls. In lane C both claim index 0, so a client that joins by index sees {…}{…}.",
        GET_WEATHER,
        "What is the weather in Paris and Tokyo for the next 3 days, in celsius?",
        lambda: [
            Lane(model="parallel-calls"),
            Lane(dialect="anthropic", model="parallel-calls"),
            Lane(model="reused-index"),
        ],
    ),
    "nested-schemas": Example(
        "Nested schemas",
        "Lanes A and B get the schema with its $defs. Lane C uses Gemini’s older field, so each $ref is inlined.",
        CREATE_ORDER,
        'Order 2 of the product "teapot", and ship it to Lisbon by express.',
        lambda: [
            Lane(dialect="openai-responses", model="single-call"),
            Lane(dialect="anthropic", model="single-call"),
            Lane(dialect="gemini", model="single-call", profile_overrides={"gemini_schema_field": "parameters"}),
        ],
        dock="portability/?scope=lanes",
    ),
    "strict-losses": Example(
        "Strict-mode losses",
        "Lane A gets the schema as written. Strict mode costs lane B uniqueItems, and lane C the bounds on guests too.",
        BOOK_TABLE,
        "Book a table in Lyon for 4 guests.",
        lambda: [
            Lane(dialect="openai-responses", model="single-call"),
            Lane(dialect="openai-responses", model="single-call", strict=True),
            Lane(dialect="anthropic", model="single-call", strict=True),
        ],
        dock="portability/?scope=lanes",
    ),
    "leaked-xml": Example(
        "Grok’s leaked XML",
        "The call comes as XML in the text. Lane A recovers it, lane B shows what your app sees, "
        "and lane C gets only an opening tag.",
        GET_WEATHER,
        _PARIS,
        lambda: [
            Lane(model="leaked-xml"),
            Lane(model="leaked-xml", recover_leaked_calls=False),
            Lane(model="bare-tag"),
        ],
    ),
    "cut-off-arguments": Example(
        "Cut-off arguments",
        "Lanes B and C hit the token limit inside the call. Both answer HTTP 200, with arguments that are not JSON.",
        GET_WEATHER,
        _PARIS,
        lambda: [
            Lane(model="single-call"),
            Lane(model="cut-off-arguments"),
            Lane(dialect="anthropic", model="cut-off-arguments"),
        ],
    ),
    "vague-refusal": Example(
        "A refusal that gives no reason",
        "The provider says only “invalid argument”, and no check objects. Find the cause names the keyword.",
        PLAN_ROUTE,
        _PARIS,
        lambda: [Lane(model="vague-refusal")],
        other_tools=(GET_WEATHER, SEARCH_DOCS, CREATE_ORDER, BOOK_TABLE),
    ),
}
