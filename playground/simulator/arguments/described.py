"""Rules that a schema states only in a description, which a model would read and follow."""

import re

from translators.json_text import JsonError, load_json_at
from translators.values import JsonObject

_KEYWORDS = (
    "minimum|maximum|exclusiveMinimum|exclusiveMaximum|multipleOf|minLength|maxLength|minItems|maxItems|"
    "uniqueItems|pattern|format|enum|const|prefixItems"
)
_RULE = re.compile(rf'\b({_KEYWORDS})"?\s?[:=]\s?')
_READ_CHARACTERS = 4_000


def described_rules(description: object) -> JsonObject:
    """Read rules such as `minimum: 1`, which is how translators keep a keyword that a provider refuses."""
    rules: JsonObject = {}
    text = description[-_READ_CHARACTERS:] if isinstance(description, str) else ""
    for match in _RULE.finditer(text):
        try:
            rules.setdefault(match[1], load_json_at(text, match.end())[0])
        except JsonError:
            continue
    return rules


def describes_recursion(description: object) -> bool:
    """Whether this schema stands in for one that encloses it, in a dialect that has no references."""
    return isinstance(description, str) and "same shape as the enclosing" in description
