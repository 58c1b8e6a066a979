"""The hosts, one row each, and how a request finds its address. A new compatible host is a new row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from translators.errors import InputError
from translators.registry import DIALECTS, dialect_named
from translators.routes import without_version
from translators.specification import BEARER
from translators.target import Target
from translators.values import JsonObject

EVERY_DIALECT = "*"
CUSTOM = "custom"
# A region is matched closely, because `s3` in its place would name a bucket that anyone can own.
_BLANKS = {"{resource}": "[a-z0-9-]+", "{region}": "[a-z]+(-[a-z]+)+-[0-9]+"}


@dataclass(frozen=True)
class Provider:
    id: str
    label: str
    # The first is the default.
    dialects: tuple[str, ...]
    # May hold a `{resource}` or `{region}` that the user fills in.
    base_url: str
    # In order of precedence.
    key_variables: tuple[str, ...] = ()
    # The first is what a new lane gets, so it must take tools in each of the provider's dialects.
    models: tuple[str, ...] = ()
    needs_key: bool = True
    # Header name and value prefix, by dialect, where they are not the dialect's usual ones.
    key_headers: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    # For a host whose dialects live under different path prefixes.
    prefixes: Mapping[str, str] = field(default_factory=dict)
    # For a host that honours strict tools under one prefix only.
    strict_prefix: str | None = None
    # Profile fields, by dialect, that differ from the dialect's defaults.
    traits: Mapping[str, JsonObject] = field(default_factory=dict)
    # Whose model rules apply, beside its own, because it resells or runs their models.
    upstreams: tuple[str, ...] = ()
    # A pattern for the provider's own host and its replacement, where models are listed on a sister host.
    listing_host: tuple[str, str] | None = None
    # A regular expression for the provider's hosts beside that of `base_url`. It labels a capture, and gets no key.
    other_hosts: str = ""
    # A path after the base URL that needs the key, where the list of models does not.
    key_check: str = ""

    def owns(self, url: str) -> bool:
        """Whether the scheme, host and port of `url` are the provider's own, with any blank filled in."""
        pattern = re.escape(origin_of(self.base_url))
        for blank, filling in _BLANKS.items():
            pattern = pattern.replace(re.escape(blank), filling)
        return bool(self.base_url) and re.fullmatch(pattern, origin_of(url)) is not None

    @property
    def lets_hosts(self) -> bool:
        """Whether each customer gets a host name, so that one of the provider's own can be a stranger's."""
        return "{resource}" in self.base_url


_CHAT, _RESPONSES, _MESSAGES = "openai-chat", "openai-responses", "anthropic"
_ALL_TYPES = ".*"
# Anthropic's types end in a date. The others are xAI's, Google's, Groq's, OpenRouter's and the Assistants API's.
_OTHERS_TOOLS = r"\w+_\d{8}|google_search|url_context|browser_search|openrouter:.*|retrieval"
_OPENAI_TRAITS: Mapping[str, JsonObject] = {
    EVERY_DIALECT: {
        "strict_schema_rules": "openai-strict", "max_temperature": 2,
        "refuses": ("call-name-refused", "field-missing", "untyped-block", "setting-out-of-place"),
    },
    _CHAT: {
        "max_tokens_field": "max_completion_tokens", "max_tools": 128, "refused_efforts": ("max",),
        "call_id_pattern": ".{1,40}", "lenient_schema_rules": "openai-chat", "refused_tool_types": "(?!custom$).*",
        "refuses": ("empty-call-list", "empty-message", "result-not-text"),
        "refused_fields": ("max_output_tokens", "thinking"),
    },
    _RESPONSES: {
        "tool_hints": ("defer_loading", "allowed_callers", "output_schema", "async", "namespace"),
        "reasoning_after_edit": "dropped", "lenient_schema_rules": "openai-responses",
        "refused_tool_types": f"{_OTHERS_TOOLS}|x_search|code_execution", "refused_blocks": "(audio|video) file",
        "refuses": ("item-id-refused", "item-not-stored", "reasoning-dangling", "deferred-without-search"),
        "refused_fields": ("max_tokens", "max_completion_tokens", "response_format", "reasoning_effort", "functions"),
    },
}  # fmt: skip
# What clients carry over from other hosts' replies and requests.
_FOREIGN_MESSAGE_FIELDS = (
    "reasoning_content", "reasoning_details", "thinking_blocks", "provider_specific_fields", "cache_control",
)  # fmt: skip
_MCP_FIELDS = ("annotations", "title", "outputSchema", "_meta", "icons", "execution")
_ANY_SCHEMA: JsonObject = {"lenient_schema_rules": "plain"}
_NO_NAMED_CHOICE: JsonObject = {"tool_choices": ("auto", "none", "required")}
_FUNCTIONS_ONLY: JsonObject = {"refused_tool_types": _ALL_TYPES}

_ROWS = (
    Provider(
        "openai", "OpenAI", (_RESPONSES, _CHAT), "https://api.openai.com/v1", ("OPENAI_API_KEY",),
        ("gpt-5.5", "gpt-6.3-astra", "gpt-6.2-sol", "gpt-6.1-terra", "gpt-6-luna", "gpt-5.4-mini"),
        traits=_OPENAI_TRAITS,
    ),
    Provider(
        "anthropic", "Anthropic", (_MESSAGES,), "https://api.anthropic.com/v1", ("ANTHROPIC_API_KEY",),
        ("claude-sonnet-5-6", "claude-opus-5-6", "claude-fable-5-2", "claude-haiku-5-5", "claude-sonnet-4-6"),
        traits={_MESSAGES: {
            "api_version": "2026-10-21", "needs_reasoning_signature": True,
            "refused_tool_types": r"(?!\w+_\d{8}$|tool_search_tool_|\w+_toolset$).*",
            "refused_tool_fields": _MCP_FIELDS,
            "refused_fields": (
                "parallel_tool_calls", "response_format", "max_completion_tokens", "reasoning_effort", "stream_options",
            ),
        }},
    ),
    Provider(
        "google", "Google Gemini", ("gemini", "gemini-interactions", _CHAT),
        "https://generativelanguage.googleapis.com/v1", ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        ("gemini-3.8-flash", "gemini-4-hydrogen", "gemini-4-argon", "gemini-4-carbon", "gemini-4-neon"),
        prefixes={_CHAT: "/v1beta/openai"}, other_hosts=r"([\w-]+-)?aiplatform\.googleapis\.com",
        traits={
            _CHAT: {
                "needs_call_signature": True, "max_tools": 512, "tool_name_start": "A-Za-z_",
                "lenient_schema_rules": "gemini-json-schema", "strict_schema_rules": None,
            },
            "gemini": {
                "refuses": ("opens-with-call", "results-split", "empty-message", "setting-out-of-place"),
                "refused_tool_fields": (*_MCP_FIELDS, "strict", "type", "input_schema", "inputSchema"),
                "refused_tool_types": _ALL_TYPES, "max_temperature": 2,
            },
        },
    ),
    Provider(
        "xai", "xAI", (_RESPONSES, _CHAT), "https://api.x.ai/v1", ("XAI_API_KEY",),
        ("grok-4.7", "grok-4.6", "grok-4.3", "grok-build-0.1"),
        traits={EVERY_DIALECT: {
            "lenient_schema_rules": "xai", "strict_schema_rules": "xai", "max_tools": 128,
            "asks_for_encrypted_reasoning": True,
            "refused_tool_types": f"{_OTHERS_TOOLS}|web_search_preview|local_shell|computer_use_preview",
        }},
    ),
    Provider(
        "openrouter", "OpenRouter", (_CHAT, _RESPONSES, _MESSAGES), "https://openrouter.ai/api/v1",
        ("OPENROUTER_API_KEY",), ("x-ai/grok-4.3", "anthropic/claude-sonnet-5.6", "openai/gpt-6.2-sol"),
        key_headers={EVERY_DIALECT: BEARER},
        traits={_CHAT: {"effort_field": "reasoning.effort", "tool_hints": ("cache_control",)}},
        upstreams=("openai", "anthropic", "google", "xai", "mistral", "deepseek"), key_check="/key",
    ),
    Provider(
        "azure", "Azure OpenAI", (_RESPONSES, _CHAT), "https://{resource}.openai.azure.com/openai/v1",
        ("AZURE_OPENAI_API_KEY",),
        key_headers={EVERY_DIALECT: ("api-key", "")}, traits=_OPENAI_TRAITS, upstreams=("openai",),
        other_hosts=r"[\w-]+\.(services\.ai|cognitiveservices)\.azure\.com",
    ),
    Provider(
        "bedrock", "Amazon Bedrock", ("bedrock-converse",), "https://bedrock-runtime.{region}.amazonaws.com",
        ("AWS_BEARER_TOKEN_BEDROCK",),
        ("global.anthropic.claude-sonnet-5-5", "global.openai.gpt-6.2-sol", "global.amazon.nova-2-lite-v1:0"),
        upstreams=("anthropic", "openai"), other_hosts=r"bedrock-mantle\.[\w-]+\.api\.aws",
        listing_host=(r"^bedrock-runtime(\.[a-z0-9-]+\.amazonaws\.com)$", r"bedrock\1"),
        traits={"bedrock-converse": {
            "refuses": (
                "empty-text", "empty-message", "empty-error-result", "empty-tool-list", "untyped-block",
                "call-name-refused", "results-split", "field-missing",
            ),
            "refused_tool_types": _ALL_TYPES,
        }},
    ),
    Provider(
        "cohere", "Cohere", ("cohere",), "https://api.cohere.com/v2", ("CO_API_KEY", "COHERE_API_KEY"),
        ("command-a-plus-05-2026", "command-a-reasoning-08-2025", "command-a-03-2025"),
        other_hosts=r"api\.cohere\.ai", traits={"cohere": {"refused_tool_types": _ALL_TYPES}},
    ),
    Provider(
        "deepseek", "DeepSeek", (_CHAT, _RESPONSES), "https://api.deepseek.com", ("DEEPSEEK_API_KEY",),
        ("deepseek-flash", "deepseek-v4-pro"),
        prefixes={_CHAT: "", _RESPONSES: ""}, strict_prefix="/beta",
        traits={
            EVERY_DIALECT: {"forced_choice": "refused-with-reasoning", "reasons_by_default": True},
            _CHAT: {
                "strict_schema_rules": "deepseek-strict", "strict_scope": "request",
                "required_reasoning_field": "reasoning_content", "lenient_schema_rules": "deepseek",
                "refused_tool_types": _ALL_TYPES, "max_temperature": 2,
                "refuses": ("empty-call-list", "empty-tool-list", "empty-message", "untyped-block", "result-not-text"),
            },
            _RESPONSES: {"refuses": ("calls-interleaved",)},
        },
    ),
    Provider(
        "fireworks", "Fireworks", (_CHAT,), "https://api.fireworks.ai/inference/v1", ("FIREWORKS_API_KEY",),
        ("accounts/fireworks/models/qwen4-max",),
    ),
    Provider(
        "groq", "Groq", (_CHAT,), "https://api.groq.com/openai/v1", ("GROQ_API_KEY",),
        ("openai/gpt-oss-120b", "qwen/qwen3.8-27b"),
        traits={_CHAT: {
            "max_tokens_field": "max_completion_tokens", "max_tools": 128, "max_temperature": 2,
            "refuses": ("untyped-block", "result-not-text"), "refused_message_fields": _FOREIGN_MESSAGE_FIELDS,
            "refused_tool_types": "(?!browser_search$|code_interpreter$|mcp$).*",
        }},
    ),
    Provider(
        "mistral", "Mistral", (_CHAT,), "https://api.mistral.ai/v1", ("MISTRAL_API_KEY",),
        ("mistral-large-4", "mistral-medium-latest", "mistral-small-latest"),
        traits={_CHAT: {
            "call_id_pattern": "[A-Za-z0-9]{9}", "asks_for_usage": False, "needs_tool_type": False,
            "takes_choice_any": True, "max_temperature": 1.5, "pdf_block": "document_url",
            "refuses": ("empty-message", "untyped-block", "ends-with-assistant"),
            "refused_message_fields": (*_FOREIGN_MESSAGE_FIELDS, "reasoning"),
            "refused_tool_types": r"\w+_\d{8}|custom|web_search_preview|file_search",
        }},
    ),
    Provider(
        "together", "Together", (_CHAT,), "https://api-inference.together.ai/v1", ("TOGETHER_API_KEY",),
        ("Qwen/Qwen4-Max", "zai-org/GLM-5.3-Flash"),
        listing_host=(r"^api-inference\.together\.ai$", "api.together.ai"), other_hosts=r"api\.together\.(ai|xyz)",
    ),
    Provider(
        "ollama", "Ollama", ("ollama", _CHAT), "http://localhost:11434", ("OLLAMA_API_KEY",), needs_key=False,
        prefixes={"ollama": "", _CHAT: "/v1", _RESPONSES: "/v1", _MESSAGES: "/v1"},
        other_hosts=r"ollama\.com|[^:]+:11434",
        traits={EVERY_DIALECT: {
            "lenient_schema_rules": "ollama", "strict_schema_rules": None, "tool_choices": ("auto",),
            "has_parallel_switch": False, "needs_tool_type": False,
        }},
    ),
    Provider(
        "llamacpp", "llama.cpp", (_CHAT, _RESPONSES, _MESSAGES), "http://localhost:8080/v1", ("LLAMA_API_KEY",),
        needs_key=False, traits={EVERY_DIALECT: _ANY_SCHEMA | _NO_NAMED_CHOICE, _CHAT: _FUNCTIONS_ONLY},
        key_check="/../props",
    ),
    Provider(
        "lmstudio", "LM Studio", (_CHAT, _RESPONSES), "http://localhost:1234/v1", ("LM_API_TOKEN",), needs_key=False,
        traits={EVERY_DIALECT: _ANY_SCHEMA | _NO_NAMED_CHOICE, _CHAT: _FUNCTIONS_ONLY},
    ),
    Provider(
        "vllm", "vLLM", (_CHAT, _RESPONSES), "http://localhost:8000/v1", ("VLLM_API_KEY",), needs_key=False,
        key_headers={EVERY_DIALECT: BEARER}, traits={EVERY_DIALECT: _ANY_SCHEMA, _CHAT: _FUNCTIONS_ONLY},
    ),
    Provider(CUSTOM, "Custom endpoint", tuple(DIALECTS), "", needs_key=False),
)  # fmt: skip

PROVIDERS: Mapping[str, Provider] = {row.id: row for row in _ROWS}


def provider_of(target: Target) -> Provider:
    vendor = dialect_named(target.dialect).vendor
    name = target.provider or vendor
    if name not in PROVIDERS:
        raise InputError(f"There is no provider {name!r}. Choose one of: {', '.join(PROVIDERS)}.")
    return PROVIDERS[name]


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def key_header(target: Target) -> tuple[str, str]:
    """Return the header that carries the key, and what goes before the key in its value."""
    own = provider_of(target).key_headers
    return own.get(target.dialect) or own.get(EVERY_DIALECT) or DIALECTS[target.dialect].key_header


def request_url(base_url: str, path: str, target: Target) -> str:
    """Join a connection's base URL and a request's path. The host never changes, and both queries are kept."""
    base = urlsplit(base_url.strip())
    route, _, query = path.partition("?")
    named = {name for name, _ in parse_qsl(query)}
    pairs = [pair for pair in base.query.split("&") if pair.partition("=")[0] not in named]
    root = _root_for(_without_route(base.path.rstrip("/")), target)
    return base._replace(path=root + route, query="&".join(filter(None, [*pairs, query])), fragment="").geturl()


def _without_route(path: str) -> str:
    """People paste the whole address of an endpoint as often as its base."""
    return min((found.base for each in DIALECTS.values() if (found := each.route.find(path))), key=len, default=path)


def _root_for(root: str, target: Target) -> str:
    provider, dialect = provider_of(target), DIALECTS[target.dialect]
    prefix = provider.prefixes.get(target.dialect)
    if target.strict and provider.strict_prefix:
        prefix = provider.strict_prefix
    if dialect.route.starts_at_root:
        return without_version(root).removesuffix(dialect.route.path.rpartition("/")[0])
    if prefix is not None:
        for known in filter(None, (*provider.prefixes.values(), provider.strict_prefix)):
            root = root.removesuffix(known)
        return without_version(root) + prefix
    if not root or (dialect.route.adds_version and root == without_version(root)):
        return root + dialect.prefix
    return root
