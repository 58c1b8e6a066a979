"""A request in which every credential has become an environment variable."""

from dataclasses import dataclass

from translators.redaction import Removal
from translators.values import JsonObject


@dataclass(frozen=True)
class Secret:
    header: str
    prefix: str
    variable: str
    # False for the key of a server that may need none.
    required: bool = True

    def python_value(self, fallback: str = "") -> str:
        if fallback and not self.required:
            return f'os.environ.get("{self.variable}", "{fallback}")'
        return f'os.environ["{self.variable}"]'

    def python_header(self, fallback: str = "") -> str:
        return (f'"{self.prefix}" + ' if self.prefix else "") + self.python_value(fallback)


@dataclass(frozen=True)
class SnippetRequest:
    dialect: str
    url: str
    headers: dict[str, str]
    key: Secret
    # The key, then one for each other header that may hold a credential.
    secrets: tuple[Secret, ...]
    text: str
    body: JsonObject
    # What was taken out of the address and the body.
    removals: list[Removal]
