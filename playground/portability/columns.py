"""The targets that the grid compares: a session's lanes, or every provider."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from string import ascii_uppercase

from playground.sessions.draft import Lane
from translators.profiles import resolve_profile
from translators.providers import PROVIDERS, provider_of
from translators.target import Target

# All that a profile has to say about a tool's definition. Providers that agree on these share a column.
# Strict mode counts even where it is off, since a tool may ask for it.
_TOOL_TRAITS = {
    "schema_rules", "lenient_schema_rules", "strict_schema_rules", "strict_scope", "tool_name_characters",
    "tool_name_start", "tool_name_length", "max_tools", "needs_description", "needs_parameters",
    "borrows_schema_rules",
}  # fmt: skip


@dataclass(frozen=True)
class Column:
    id: str
    label: str
    detail: str
    target: Target
    # Other providers that treat every tool in the same way.
    alike: tuple[str, ...] = ()
    # Set for a lane's column.
    letter: str = ""

    @property
    def name(self) -> str:
        if self.letter:
            return f"lane {self.letter}"
        return f"{self.label} ({self.detail})" if self.detail else self.label

    @property
    def is_strict(self) -> bool:
        return self.target.strict and resolve_profile(self.target).strict_schema_rules is not None

    def as_written(self) -> "Column":
        return replace(self, target=replace(self.target, as_authored=True))


_OPENAPI_FIELD = {"gemini_schema_field": "parameters"}
MAIN_COLUMNS = (
    Column("openai-responses", "OpenAI", "Responses", Target("openai-responses")),
    Column("openai-chat", "OpenAI", "Chat Completions", Target("openai-chat")),
    Column("anthropic", "Anthropic", "", Target("anthropic")),
    Column("gemini-json", "Gemini", "parametersJsonSchema", Target("gemini")),
    Column("gemini-openapi", "Gemini", "parameters", Target("gemini", profile_overrides=_OPENAPI_FIELD)),
    Column("gemini-interactions", "Gemini", "Interactions", Target("gemini-interactions")),
)
# Gemini's older field refuses most generated schemas, so a verdict counts it only where it is asked for.
USUAL_COLUMNS = tuple(column for column in MAIN_COLUMNS if not column.target.profile_overrides)


def usual_scope(lanes: list[Lane]) -> str:
    """Simulated lanes say little about where the tools will go."""
    return "lanes" if any(lane.strict or not lane.simulated for lane in lanes) else "all"


def columns_in(scope: str, lanes: list[Lane]) -> list[Column]:
    return lane_columns(lanes) if scope == "lanes" else list(provider_columns(strict=scope == "strict"))


def lane_columns(lanes: list[Lane]) -> list[Column]:
    targets = [replace(lane.target(), extra_body={}) for lane in lanes]
    return [
        Column(lane.id, provider_of(target).label, lane.dialect, target, letter=letter)
        for letter, lane, target in zip(ascii_uppercase, lanes, targets, strict=False)
    ]


@cache
def provider_columns(*, strict: bool) -> tuple[Column, ...]:
    columns = [replace(column, target=replace(column.target, strict=strict)) for column in MAIN_COLUMNS]
    groups: dict[tuple[str, bool], list[Column]] = {}
    for column in _other_providers({provider_of(column.target).id for column in columns}, strict):
        traits = resolve_profile(column.target).model_dump_json(include=_TOOL_TRAITS)
        groups.setdefault((traits, column.is_strict), []).append(column)
    return (*columns, *(replace(first, alike=tuple(each.label for each in rest)) for first, *rest in groups.values()))


def columns_of(provider_id: str, dialect: str | None = None) -> list[Column]:
    """A provider in one dialect, or else in each of its usual ones."""
    provider = PROVIDERS[provider_id]
    main = [
        column
        for column in USUAL_COLUMNS
        if provider_of(column.target) is provider and dialect in (None, column.target.dialect)
    ]
    return main or [
        Column(provider.id, provider.label, dialect or "", Target(dialect or provider.dialects[0], provider.id))
    ]


def _other_providers(shown: set[str], strict: bool) -> Iterator[Column]:
    for provider in PROVIDERS.values():
        if provider.base_url and provider.id not in shown:
            yield Column(provider.id, provider.label, "", Target(provider.dialects[0], provider.id, strict=strict))
