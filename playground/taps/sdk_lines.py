"""The one line that points each SDK at a tap."""

from playground.taps.variables import SDKS
from translators.providers import CUSTOM
from translators.registry import DEFAULT_DIALECT, DIALECTS

# By the provider whose SDK it is. URL stands for the tap's address.
_LINES = {
    "openai": {
        "Python": 'OpenAI(base_url="URL")',
        "Node": 'new OpenAI({ baseURL: "URL" })',
        "pydantic-ai": 'OpenAIProvider(base_url="URL")',
        "Node’s ai": 'createOpenAI({ baseURL: "URL" })',
    },
    "anthropic": {
        "Python": 'Anthropic(base_url="URL")',
        "Node": 'new Anthropic({ baseURL: "URL" })',
        "pydantic-ai": 'AnthropicProvider(base_url="URL")',
        "Node’s ai": 'createAnthropic({ baseURL: "URL" })',
    },
    "google": {
        "Python": 'genai.Client(http_options={"base_url": "URL"})',
        "Node": 'new GoogleGenAI({ httpOptions: { baseUrl: "URL" } })',
    },
    "bedrock": {"Python": 'boto3.client("bedrock-runtime", endpoint_url="URL")'},
    "ollama": {"Python": 'ollama.Client(host="URL")'},
    "cohere": {"Python": 'cohere.ClientV2(base_url="URL")'},
    "groq": {"Python": 'Groq(base_url="URL")'},
}


def lines_for(provider_id: str, address: str) -> list[tuple[str, str]]:
    """Each with its label. A provider that has no SDK of its own here is reached with OpenAI's."""
    makers = [provider_id if provider_id in _LINES else DIALECTS[DEFAULT_DIALECT].vendor]
    lines: list[tuple[str, str]] = []
    for maker in _LINES if provider_id == CUSTOM else makers:
        variable = next(sdk.variable for sdk in SDKS if sdk.provider == maker)
        lines += {"Shell": f"export {variable}=URL", **_LINES[maker]}.items()
    return [(label, line.replace('"URL"', f'"{address}"').replace("=URL", f"={address}")) for label, line in lines]
