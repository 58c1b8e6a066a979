"""The frame reader of each dialect."""

from translators.decoding.reader import Reader
from translators.dialects.anthropic.decode import AnthropicReader
from translators.dialects.bedrock_converse.decode import ConverseReader
from translators.dialects.cohere.decode import CohereReader
from translators.dialects.gemini.decode import GeminiReader
from translators.dialects.gemini_interactions.decode import InteractionsReader
from translators.dialects.ollama.decode import OllamaReader
from translators.dialects.openai_chat.decode import ChatReader
from translators.dialects.openai_responses.decode import ResponsesReader

READERS: dict[str, type[Reader]] = {
    "openai-chat": ChatReader,
    "openai-responses": ResponsesReader,
    "anthropic": AnthropicReader,
    "gemini": GeminiReader,
    "gemini-interactions": InteractionsReader,
    "bedrock-converse": ConverseReader,
    "ollama": OllamaReader,
    "cohere": CohereReader,
}
