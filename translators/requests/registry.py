"""Each dialect's encoder and parser, and what those modules must offer."""

from collections.abc import Mapping
from typing import Protocol

from translators.dialects.anthropic import encode as anthropic_encode
from translators.dialects.anthropic import parse as anthropic_parse
from translators.dialects.bedrock_converse import encode as bedrock_converse_encode
from translators.dialects.bedrock_converse import parse as bedrock_converse_parse
from translators.dialects.cohere import encode as cohere_encode
from translators.dialects.cohere import parse as cohere_parse
from translators.dialects.gemini import encode as gemini_encode
from translators.dialects.gemini import parse as gemini_parse
from translators.dialects.gemini_interactions import encode as gemini_interactions_encode
from translators.dialects.gemini_interactions import parse as gemini_interactions_parse
from translators.dialects.ollama import encode as ollama_encode
from translators.dialects.ollama import parse as ollama_parse
from translators.dialects.openai_chat import encode as openai_chat_encode
from translators.dialects.openai_chat import parse as openai_chat_parse
from translators.dialects.openai_responses import encode as openai_responses_encode
from translators.dialects.openai_responses import parse as openai_responses_parse
from translators.requests.plan import Plan, Spelled
from translators.requests.reader import Reader
from translators.values import JsonObject


class Encoder(Protocol):
    def encode_body(self, plan: Plan) -> Spelled: ...


class Parser(Protocol):
    HISTORY_FIELD: str
    # The dotted paths that `read_body` and the tool reader account for.
    CONVERSATION_FIELDS: tuple[str, ...]

    def read_body(self, body: JsonObject, reader: Reader) -> None: ...

    def take_settings(self, rest: JsonObject, path: str) -> JsonObject:
        """Remove the settings that have a neutral meaning from `rest`, and return them as fields of a target."""


ENCODERS: Mapping[str, Encoder] = {
    "openai-chat": openai_chat_encode,
    "openai-responses": openai_responses_encode,
    "anthropic": anthropic_encode,
    "gemini": gemini_encode,
    "gemini-interactions": gemini_interactions_encode,
    "bedrock-converse": bedrock_converse_encode,
    "ollama": ollama_encode,
    "cohere": cohere_encode,
}
PARSERS: Mapping[str, Parser] = {
    "openai-chat": openai_chat_parse,
    "openai-responses": openai_responses_parse,
    "anthropic": anthropic_parse,
    "gemini": gemini_parse,
    "gemini-interactions": gemini_interactions_parse,
    "bedrock-converse": bedrock_converse_parse,
    "ollama": ollama_parse,
    "cohere": cohere_parse,
}
