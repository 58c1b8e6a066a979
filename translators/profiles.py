"""What a target accepts: the dialect's defaults, then the provider's, the model's and the user's.

Shared code asks a profile about abilities. It never looks at a provider's name.
"""

import json
import re
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from translators.json_text import reload_json
from translators.model_rules import MODEL_FAMILY, MODEL_RULES, ModelRule
from translators.providers import EVERY_DIALECT, Provider, provider_of
from translators.target import Issuer, Target
from translators.values import JsonObject, Value

SchemaRules = Literal[
    "plain", "openai-chat", "openai-strict", "anthropic", "anthropic-strict", "bedrock", "bedrock-strict", "xai",
    "gemini-openapi", "gemini-json-schema", "cohere", "cohere-strict", "ollama", "deepseek-strict", "openai-responses",
]  # fmt: skip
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
    # Fields of a tool definition, beyond name, description and schema, that the target takes.
    tool_hints: tuple[str, ...] = ()
    tool_choices: tuple[str, ...] = ("auto", "none", "required", "named")
    # Whether the choice `any` is taken as another word for `required`.
    takes_choice_any: bool = False
    has_parallel_switch: bool = False

    has_error_flag: bool = False
    takes_arguments_as_text: bool = False
    results_follow_calls: bool = True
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

    # Why each of the user's overrides that could not be used was left out.
    ignored_overrides: tuple[str, ...] = ()

    @field_validator("tool_name_characters", "tool_name_start")
    @classmethod
    def _admits_aliases(cls, characters: str) -> str:
        if not _matches_whole(f"[{characters}]+", "az_"):
            raise ValueError("must be a character class that holds at least lower-case letters and the underscore")
        return characters

    @field_validator("call_id_pattern")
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


_OPENAI: JsonObject = {
    "strict_schema_rules": "openai-strict", "has_parallel_switch": True, "takes_arguments_as_text": True,
}  # fmt: skip
_CONTENT_BLOCKS: JsonObject = {
    "needs_unique_call_ids": True, "takes_blank_text": False, "takes_system_messages": False,
    "refused_efforts": ("minimal",),
}  # fmt: skip
_LEGACY_FUNCTIONS: JsonObject = {
    "tool_choices": ("auto", "none", "named"), "strict_schema_rules": None, "has_parallel_switch": False,
    "tool_hints": (),
}  # fmt: skip
_GEMINI: JsonObject = {
    "lenient_schema_rules": "gemini-json-schema", "strict_schema_rules": "gemini-json-schema",
    "tool_name_characters": "A-Za-z0-9_.:-", "tool_name_start": "A-Za-z_", "tool_name_length": 128, "max_tools": 512,
    "needs_call_signature": True, "has_error_flag": True, "takes_system_messages": False,
    "needs_parameters": False,
}  # fmt: skip
DIALECT_TRAITS: dict[str, JsonObject] = {
    "openai-chat": _OPENAI | {"lenient_schema_rules": "openai-chat"},
    "openai-responses": _OPENAI | {
        "lenient_schema_rules": "openai-responses", "call_id_pattern": ".{1,64}", "results_follow_calls": False,
    },
    "anthropic": _CONTENT_BLOCKS | {
        "lenient_schema_rules": "anthropic", "strict_schema_rules": "anthropic-strict", "tool_name_length": 128,
        "call_id_pattern": "[A-Za-z0-9_-]+", "has_parallel_switch": True, "has_error_flag": True,
        "tool_hints": ("cache_control", "defer_loading", "eager_input_streaming", "input_examples", "allowed_callers"),
    },
    "gemini": _GEMINI | {
        "needs_description": True, "needs_call_ids": False, "refused_efforts": ("xhigh", "max"),
        "tool_hints": ("behavior", "response", "responseJsonSchema"),
    },
    "gemini-interactions": _GEMINI | {
        "temperature": "ignored", "refused_efforts": ("none", "xhigh", "max"),
        "tool_hints": ("defer_loading", "short_description"),
    },
    "bedrock-converse": _CONTENT_BLOCKS | {
        "lenient_schema_rules": "bedrock", "strict_schema_rules": "bedrock-strict",
        "call_id_pattern": "[A-Za-z0-9_.:-]{1,64}", "tool_choices": ("auto", "required"), "history_needs_tools": True,
    },
    "ollama": {
        "lenient_schema_rules": "ollama", "tool_choices": ("auto",), "needs_call_ids": False,
        "refused_efforts": ("minimal", "xhigh"),
    },
    "cohere": {
        "lenient_schema_rules": "cohere", "strict_schema_rules": "cohere-strict", "strict_scope": "request",
        "tool_name_characters": "A-Za-z0-9_", "tool_name_start": "A-Za-z_",
        "tool_choices": ("auto", "none", "required"), "takes_arguments_as_text": True,
    },
}  # fmt: skip


def resolve_profile(target: Target) -> Profile:
    overrides = json.dumps(target.profile_overrides, default=repr)
    legacy = target.legacy_functions and target.dialect == "openai-chat"
    return _resolve(target.dialect, provider_of(target).id, target.model, target.strict, legacy, overrides)


def issuer_of(target: Target) -> Issuer:
    return Issuer(dialect=target.dialect, provider=provider_of(target).id, model=target.model, host=target.host)


def is_issuer(target: Target, issuer: Issuer | None) -> bool:
    """Whether a message's ids and opaque state may go to this target as they are."""
    if issuer is None or issuer.model_copy(update={"model": target.model}) != issuer_of(target):
        return False
    # One reseller can stand in front of several makers, and none can verify another's signatures.
    families = {found[0] for model in (issuer.model, target.model) if (found := MODEL_FAMILY.search(model.lower()))}
    return len(families) < 2


@lru_cache(maxsize=512)
def _resolve(dialect: str, provider_id: str, model: str, strict: bool, legacy: bool, overrides_json: str) -> Profile:
    provider = provider_of(Target(dialect, provider_id))
    traits = DIALECT_TRAITS[dialect] | provider.traits.get(EVERY_DIALECT, {}) | provider.traits.get(dialect, {})
    for rule in MODEL_RULES:
        if _applies(rule, provider, dialect, model):
            efforts = (*traits.get("refused_efforts", ()), *rule.traits.get("refused_efforts", ()))
            traits |= rule.traits | {"refused_efforts": efforts}
    if legacy:
        traits |= _LEGACY_FUNCTIONS
    overrides, ignored = _usable(reload_json(overrides_json))
    profile = Profile(**(traits | overrides | {"ignored_overrides": ignored}))
    lenient, enforced = profile.lenient_schema_rules, profile.strict_schema_rules
    if "schema_rules" in overrides:
        lenient = enforced = profile.schema_rules
    elif dialect == "gemini" and profile.gemini_schema_field == "parameters":
        lenient = enforced = "gemini-openapi"
    rules = enforced if strict and enforced else lenient
    return profile.model_copy(update={"schema_rules": rules, "lenient_schema_rules": lenient})


def _applies(rule: ModelRule, provider: Provider, dialect: str, model: str) -> bool:
    resold = rule.provider in provider.upstreams and not rule.direct_only
    return (
        (rule.provider == provider.id or resold)
        and (not rule.dialects or dialect in rule.dialects)
        and re.search(rule.pattern, model, re.IGNORECASE) is not None
    )


def _usable(overrides: dict[str, Any]) -> tuple[JsonObject, tuple[str, ...]]:
    usable, ignored = {}, []
    for name, value in overrides.items():
        try:
            Profile(**{name: value})
        except ValidationError as error:
            reason = error.errors()[0]["msg"] if name in Profile.model_fields else "A profile has no such field"
            ignored.append(f"{name}: {reason}")
        else:
            usable[name] = value
    return usable, tuple(ignored)
