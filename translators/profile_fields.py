"""The abilities in which targets differ. `profiles` works them out for a target."""

import re
from typing import Literal

from pydantic import Field, field_validator

from translators.findings.refusal_codes import ALL_CODES
from translators.json_schema.rule_sets import SchemaRules
from translators.values import Value

Acceptance = Literal["accepted", "ignored", "refused", "refused-with-reasoning"]


class Profile(Value):
    # The rule set in force, worked out from the three fields below and the target's strict flag.
    schema_rules: SchemaRules = "plain"
    lenient_schema_rules: SchemaRules = "plain"
    # None where there is no strict mode.
    strict_schema_rules: SchemaRules | None = None
    gemini_schema_field: Literal["parametersJsonSchema", "parameters"] = "parametersJsonSchema"
    # `request` where either every tool is strict or none is.
    strict_scope: Literal["tool", "request"] = "tool"
    # Worked out too: the rule set is that of the dialect's vendor, and this host is not known to enforce it.
    borrows_schema_rules: bool = False

    # The insides of regular expression character classes.
    tool_name_characters: str = "A-Za-z0-9_-"
    tool_name_start: str = "A-Za-z0-9_-"
    tool_name_length: int = Field(default=64, ge=16)
    call_id_pattern: str = ".+"
    needs_call_ids: bool = True
    needs_unique_call_ids: bool = False
    max_tools: int | None = None
    needs_description: bool = False
    needs_parameters: bool = True
    # Whether a nested tool must say `"type": "function"`.
    needs_tool_type: bool = True
    # Fields of a tool definition, beyond name, description and schema, that the target takes.
    tool_hints: tuple[str, ...] = ()
    tool_choices: tuple[str, ...] = ("auto", "none", "required", "named")
    # Whether the choice `any` is taken as another word for `required`.
    takes_choice_any: bool = False
    has_parallel_switch: bool = False

    has_error_flag: bool = False
    takes_arguments_as_text: bool = False
    results_follow_calls: bool = True
    # Whether messages of one role in a row count as one turn.
    joins_messages: bool = False
    history_needs_tools: bool = False
    user_may_follow_result: bool = True
    needs_call_signature: bool = False
    needs_reasoning_signature: bool = False
    # A message field that every assistant turn must carry, empty if need be.
    required_reasoning_field: str | None = None
    # What becomes of signed reasoning once the system prompt, tools or messages before it change.
    reasoning_after_edit: Literal["kept", "dropped", "refused"] = "kept"
    asks_for_encrypted_reasoning: bool = False
    takes_blank_text: bool = True
    takes_system_messages: bool = True
    system_as_message: bool = False
    # False where the dialect has a place for files in a result, and the model does not read it.
    takes_media_in_results: bool = True
    # The block for a PDF in Chat Completions, where hosts differ. None where there is none.
    pdf_block: Literal["file", "document_url"] | None = "file"

    api_version: str = "2023-06-01"
    # A dot steps into an object.
    max_tokens_field: str = "max_tokens"
    effort_field: str = "reasoning_effort"
    asks_for_usage: bool = True
    takes_claude_fields: bool = False
    thinks_by_budget: bool = False

    temperature: Acceptance = "accepted"
    forced_choice: Acceptance = "accepted"
    reasons_by_default: bool = False
    tools_with_reasoning: bool = True
    refused_efforts: tuple[str, ...] = ()
    leaks_calls: bool = False
    max_temperature: float | None = None
    # For an effort that is past the model's range, the nearest one.
    nearest_efforts: dict[str, str] = {}
    # Values of `thinking.type`.
    refused_thinking: tuple[str, ...] = ()

    # Codes from `findings.refusal_codes`. Those of the dialect, the provider and the model add up.
    refuses: tuple[str, ...] = ()
    # Fields of the request, of a message and of a function. The request's add up in the same way.
    refused_fields: tuple[str, ...] = ()
    refused_message_fields: tuple[str, ...] = ()
    refused_tool_fields: tuple[str, ...] = ()
    # Regular expressions for the `type` of a tool that is no function, and for a kind of content.
    refused_tool_types: str = "(?!)"
    refused_blocks: str = "(?!)"

    # Why each of the user's overrides that could not be used was left out.
    ignored_overrides: tuple[str, ...] = ()

    @field_validator("tool_name_characters", "tool_name_start")
    @classmethod
    def _admits_aliases(cls, characters: str) -> str:
        if not _matches_whole(f"[{characters}]+", "az_"):
            raise ValueError("must be a character class that holds at least lower-case letters and the underscore")
        return characters

    @field_validator("refuses")
    @classmethod
    def _names_refusals(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [code for code in codes if code not in ALL_CODES]:
            raise ValueError(f"{unknown[0]!r} is not the code of a refusal, such as empty-text")
        return codes

    @field_validator("call_id_pattern", "refused_tool_types", "refused_blocks")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        _matches_whole(pattern, "")
        return pattern

    def takes_tool_name(self, name: str) -> bool:
        pattern = f"(?=[{self.tool_name_start}])[{self.tool_name_characters}]+"
        return len(name) <= self.tool_name_length and _matches_whole(pattern, name)

    def takes_call_id(self, call_id: str) -> bool:
        return _matches_whole(self.call_id_pattern, call_id)


def _matches_whole(pattern: str, text: str) -> bool:
    try:
        return re.fullmatch(pattern, text) is not None
    except re.error as error:
        raise ValueError(f"is not a regular expression ({error})") from error
