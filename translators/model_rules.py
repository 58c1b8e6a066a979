"""What particular models refuse or need, as data. Later rows win. A user's profile overrides win over them all."""

import re
from dataclasses import dataclass

from translators.values import JsonObject


@dataclass(frozen=True)
class ModelRule:
    # Applies at this provider, and at those that name it among their upstreams.
    provider: str
    # Searched for in the model id, ignoring case.
    pattern: str
    traits: JsonObject
    summary: str
    # Empty means every dialect.
    dialects: tuple[str, ...] = ()
    # True for a limit of the provider's own endpoint, which a reseller works around.
    direct_only: bool = False


MODEL_FAMILY = re.compile(r"claude|gpt|gemini|grok|nova|mistral|deepseek")

_CHAT = ("openai-chat",)
_CONVERSE = ("bedrock-converse",)
_CLAUDES_OWN = ("anthropic", *_CONVERSE)
_CLAUDE_TRAITS: JsonObject = {
    "max_temperature": 1,
    "refuses": (
        "empty-text", "empty-message", "empty-error-result", "untyped-block", "field-missing", "thinking-missing",
        "thinking-conflict", "cache-mark-refused", "deferred-tool-refused",
    ),
}  # fmt: skip
_GPT_6_ON = r"gpt-[6-9]"
_ALWAYS_REASONING = r"gpt-[\d.]+-astra|gpt-6\.[12]-sol|gpt-6\.1-terra"

MODEL_RULES = (
    ModelRule(
        "openai", r"^openai/", {"call_id_pattern": ".{1,40}"},
        "OpenAI's limit on the length of call ids also applies through a reseller.", _CHAT,
    ),
    ModelRule(
        "openai", r"^openai/(gpt-\d|o\d)",
        {"lenient_schema_rules": "openai-chat", "strict_schema_rules": "openai-strict"},
        "OpenAI's schema rules also apply through a reseller.", _CHAT,
    ),
    ModelRule(
        "openai", r"^(?!.*audio)(gpt-[3-9]|o\d)", {"refused_blocks": "input_audio"},
        "Only the audio models accept audio.", _CHAT, direct_only=True,
    ),
    ModelRule(
        "openai", r"^(gpt-[5-9](?!-chat)|o[134]\b)", {"refused_fields": ("max_tokens",)},
        "Reasoning models accept the token limit as `max_completion_tokens` only.", _CHAT, direct_only=True,
    ),
    ModelRule(
        "openai", r"^(gpt-5(?![.\d]|-chat)|o[134]\b)", {"refuses": ("reasoning-missing",)},
        "These reason before each turn of calls, and a stored call must be sent back with that reasoning.",
        ("openai-responses",),
    ),
    ModelRule(
        "openai", r"gpt-[34]", {"lenient_schema_rules": "openai-chat"},
        "Before GPT-5, Responses refuses a union at the top level of a schema.", ("openai-responses",),
    ),
    ModelRule(
        "openai", r"gpt-[5-9]|(^|/)o[134]\b",
        {"temperature": "refused-with-reasoning", "asks_for_encrypted_reasoning": True},
        "Reasoning models refuse a temperature while they reason, and Toolwire asks them for encrypted reasoning.",
    ),
    ModelRule(
        "openai", rf"gpt-5(?![.\d]|-chat)|gpt-5\.[6-9]|{_GPT_6_ON}|(^|/)o[134]\b", {"reasons_by_default": True},
        "These reason unless told not to.",
    ),
    ModelRule(
        "openai", rf"gpt-5\.\d|{_GPT_6_ON}", {"refused_efforts": ("minimal",)},
        "From GPT-5.1, the effort `minimal` is refused.",
    ),
    ModelRule(
        "openai", rf"gpt-5\.[4-9]|{_GPT_6_ON}", {"tools_with_reasoning": False},
        "From GPT-5.4, Chat Completions refuses tools while reasoning is on.", _CHAT, direct_only=True,
    ),
    ModelRule(
        "openai", _ALWAYS_REASONING, {"refused_efforts": ("none",)}, "These cannot turn reasoning off.",
    ),
    ModelRule(
        "openai", r"gpt-6\.[2-9]|gpt-[7-9]", {"system_as_message": True},
        "From GPT-6.2, `instructions` is read last, so the system prompt goes in a first developer message.",
        ("openai-responses",),
    ),
    ModelRule(
        "anthropic", r"claude",
        {"lenient_schema_rules": "anthropic", "strict_schema_rules": "anthropic-strict",
         "call_id_pattern": "[A-Za-z0-9_-]{1,64}"},
        "Claude's rules for schemas and call ids also apply through an OpenAI dialect.",
        ("openai-chat", "openai-responses"),
    ),
    ModelRule(
        "anthropic", r"^", _CLAUDE_TRAITS, "Claude's rules for empty content, thinking and cache breakpoints.",
        ("anthropic",), direct_only=True,
    ),
    ModelRule(
        "anthropic", r"claude", _CLAUDE_TRAITS,
        "Claude's rules for empty content, thinking and caching also apply through a reseller.", _CLAUDES_OWN,
    ),
    ModelRule(
        "anthropic", r"claude-(opus-4[-.][7-9]|[a-z]+-[5-9])(?!\d)",
        {"temperature": "refused", "refused_thinking": ("enabled",)},
        "Opus 4.7 and later, and all 5.x models, refuse a temperature and a thinking budget.",
    ),
    ModelRule(
        "anthropic", r"claude-[a-z]+-(4[-.][6-9]|[5-9])(?!\d)", {"refuses": ("ends-with-assistant",)},
        "From 4.6, Claude refuses a conversation that ends with assistant text.", _CLAUDES_OWN,
    ),
    ModelRule(
        "anthropic", r"claude-[a-z]+-4[-.]6(?!\d)", {"nearest_efforts": {"xhigh": "high"}},
        "The effort `xhigh` came with 4.7.", _CLAUDES_OWN,
    ),
    ModelRule(
        "anthropic", r"claude-[a-z]+-4[-.][156](?!\d)", {"refuses": ("sampling-conflict",)},
        "These take `temperature` or `top_p`, not both.", _CLAUDES_OWN,
    ),
    ModelRule(
        "anthropic", r"claude-(3|[a-z]+-4(?![-.][89](?!\d)))", {"refuses": ("system-message-refused",)},
        "Before Opus 4.8, a system message is not allowed in the middle of a conversation.", _CLAUDES_OWN,
    ),
    ModelRule(
        "anthropic", r"claude-((fable|mythos)-5[-.][1-9]|(opus|sonnet)-5[-.][5-9])(?!\d)",
        {"forced_choice": "refused"}, "These refuse a required or named tool choice.",
    ),
    ModelRule(
        "anthropic", r"claude-(fable|mythos|opus-5[-.][5-9]|sonnet-5[-.][5-9])", {"refused_efforts": ("none",)},
        "These refuse to have thinking disabled.",
    ),
    ModelRule(
        "anthropic", r"claude-(fable-5[-.][1-9]|(opus|sonnet|haiku)-5[-.][5-9])(?!\d)",
        {"reasoning_after_edit": "refused"},
        "A thinking block is tied to the system prompt, tools and messages before it.",
    ),
    ModelRule(
        "anthropic", r"claude-(3|[a-z]+-4([-.][015])?(-\d{8}|$))",
        {"thinks_by_budget": True, "forced_choice": "refused-with-reasoning", "refused_thinking": ("adaptive",)},
        "Before 4.6, thinking takes a token budget and rules out a forced tool choice.",
    ),
    ModelRule(
        "bedrock", r"claude",
        {"takes_claude_fields": True, "has_parallel_switch": True, "has_error_flag": True,
         "needs_reasoning_signature": True, "refused_blocks": ".*(video|from S3).*",
         "tool_choices": ("auto", "none", "required", "named"), "call_id_pattern": "[A-Za-z0-9_-]{1,64}"},
        "Claude takes its native tool choice in `additionalModelRequestFields`, and a result's status.", _CONVERSE,
    ),
    ModelRule(
        "bedrock", r"^(?!.*(claude|nova))", {"takes_media_in_results": False},
        "Only Claude and Nova take an image in a result.", _CONVERSE,
    ),
    ModelRule(
        "bedrock", r"nova",
        {"has_error_flag": True, "tool_choices": ("auto", "required", "named"),
         "refused_blocks": "video.* in a result"},
        "Nova takes a named tool choice and a result's status, but no video in a result.", _CONVERSE,
    ),
    ModelRule(
        "bedrock", r"llama", {"user_may_follow_result": False},
        "Llama takes no text in the same turn as results.", _CONVERSE,
    ),
    ModelRule(
        "bedrock", r"mistral", {"call_id_pattern": "[A-Za-z0-9]{9}|tooluse_[A-Za-z0-9_-]{1,56}"},
        "Mistral models take Bedrock's own ids or nine letters and digits.", _CONVERSE,
    ),
    ModelRule(
        "google", r"gemini", {"lenient_schema_rules": "gemini-json-schema", "strict_schema_rules": None},
        "Gemini's schema rules also apply through another dialect.", ("openai-chat", "openai-responses", "anthropic"),
    ),
    ModelRule(
        "google", r"gemini-[12]\b", {"needs_call_signature": False, "thinks_by_budget": True},
        "Before Gemini 3, calls need no signature and thinking takes a token budget.",
    ),
    ModelRule(
        "google", r"gemini-[12]\b", {"takes_media_in_results": False},
        "Before Gemini 3, a result holds no image or file.",
    ),
    ModelRule(
        "custom", r"gemini-[12]\b", {"needs_call_signature": False},
        "Before Gemini 3, calls need no signature through a gateway either.",
    ),
    ModelRule(
        "google", r"gemini-[12]\b", {"refuses": ("json-with-tools", "search-with-functions")},
        "Before Gemini 3, functions cannot be combined with a JSON reply or Google Search.", ("gemini",),
    ),
    ModelRule(
        "google", r"gemini-(3\.5-flash-lite|3\.[6-9]|[4-9])", {"temperature": "ignored"},
        "From 3.6 Flash and 3.5 Flash-Lite, a temperature is accepted and ignored.",
    ),
    ModelRule(
        "google", r"gemini-(3\.[78]-flash|4)", {"refused_efforts": ("minimal", "none")},
        "These refuse the lowest thinking level.",
    ),
    ModelRule(
        "xai", r"grok", {"lenient_schema_rules": "xai", "strict_schema_rules": "xai"},
        "Grok always enforces its own subset of JSON Schema.",
    ),
    ModelRule(
        "xai", r"grok-(4\.[5-9]|[5-9])", {"refused_efforts": ("none",)}, "From Grok 4.5, reasoning cannot be off.",
    ),
    ModelRule(
        "xai", r"grok-(code-fast|4-fast|build)", {"leaks_calls": True},
        "Reported to write calls into the text as XML. `grok-code-fast-1` now redirects to `grok-build`.",
    ),
    ModelRule(
        "mistral", r"^mistralai/", {"call_id_pattern": "[A-Za-z0-9]{9}"},
        "Mistral's rule for call ids also applies through a reseller.",
    ),
    ModelRule(
        "deepseek", r"deepseek-chat", {"reasons_by_default": False}, "The older chat model does not think by default.",
    ),
    ModelRule(
        "deepseek", r"deepseek-(chat|reasoner|v4-(flash|pro)$)", {"refused_blocks": "(?!text$).*"},
        "These take only text.", _CHAT, direct_only=True,
    ),
)  # fmt: skip
