"""Worked examples. They run on the simulator, so they need no key."""

from playground.sessions.draft import Draft, Lane, ToolEntry
from translators.conversation import Message
from translators.parts import Text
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


def user_says(text: str) -> list[Message]:
    return [Message(role="user", parts=(Text(text=text),))]


def weather_demo() -> Draft:
    scenarios = {
        "openai-chat": "single-call",
        "openai-responses": "reasoning",
        "anthropic": "text-then-call",
        "gemini": "single-call",
    }
    return Draft(
        tools=[ToolEntry(tool=GET_WEATHER), ToolEntry(tool=SEARCH_DOCS)],
        messages=user_says("What is the weather in Paris for the next 3 days, in celsius?"),
        lanes=[Lane(dialect=dialect, model=scenario) for dialect, scenario in scenarios.items()],
    )


def blank() -> Draft:
    return Draft(messages=user_says(""), lanes=[Lane(model="single-call")])
