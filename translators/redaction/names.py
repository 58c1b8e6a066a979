"""Which names stand for a credential, and which values are only standing in for one."""

import re
from enum import Enum
from functools import lru_cache

from translators.redaction.tokens import find_tokens

REMOVED = "REMOVED"


class Holds(Enum):
    NOTHING = "nothing"
    # Such as `token`, which is also a word of a model's: its value must look random.
    PERHAPS_A_KEY = "perhaps a key"
    A_KEY = "a key"
    A_PASSWORD = "a password"


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(r"(?:pass(?:word|wd|phrase)|(?:db|smtp|mail|admin|user|redis|mysql|auth) pass|.+ pwd)$")
_KEY = re.compile(
    r"(?:secret|credentials?|authorization|bf vk"
    r"|(?:api|access|secret|private|account|auth|authentication|subscription|licen[cs]e|master|admin|encryption"
    r"|signing|client|app|application|virtual|service|role|functions|consumer|gateway) ?key"
    r"|(?:api|access|auth|authentication|authorization|bearer|refresh|session|security|id|private|secret|personal"
    r"|bot|app|sas|github|gitlab|gh|hf|npm|slack|vault|gateway) ?token)$"
)
# These page through a list or belong to a tokenizer.
_PLAIN_TOKEN = re.compile(r"(?:page|next|prev|previous|continuation|pagination|cursor|sync|resume|progress) ?token$")
_PERHAPS_A_KEY = re.compile(r"(?:token|auth|cookie|\bpass|\bpwd|jwt|bearer)$")
_CREDENTIAL_HEADER = re.compile(
    r"auth(?!or(?!i[sz]))|key|token(?!s|iz)|secret|passw|credential|cookie|signature|session|jwt|bearer|-vk$"
    r"|^(sig|code|pwd)$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"[<\[{].*[>\]}]|\$(?:[{(].*|[A-Z_]+|[a-z_]+)|%[\w()]+%?|.*(?:\.\.\.|…|\*\*\*|\{\{|\$\{).*|[A-Z]+(?:_[A-Z]+)+"
    r"|(?i:(?:\w+[-_])?(?:removed|redacted|x+)|(?:your|insert|enter)[-_ a-z]*(?:key|token|secret|password|here)"
    r"|(?:example|sample|dummy|test|fake)(?:[-_ ][-_ a-z]*)?|os\.environ.*|env[:.]\w+"
    r"|(?:[a-z]+-){0,3}(?:key|token|secret|password|passphrase|credential|authorization)-\d"
    r"|str|string|text|number|integer|bool|boolean|object|none|null|true|false|undefined|required|optional|hidden"
    r"|include|omit|same-origin|bearer|basic|token|api[-_]?key|password|pass|empty|unused|not[-_]needed|ollama|lm-studio)",
    re.DOTALL,
)
_RANDOM = re.compile(r"\d[A-Za-z]++\d|[A-Za-z]\d++[A-Za-z]|[A-Za-z]{8}\d{4}|\d{4}[A-Za-z]{6}")
_SHORTEST_RANDOM = 12
_KEY_OPENING = re.compile(r"\b(?:(?:Bearer|Basic) \S|(?:sk|pk|xai|gsk|csk|fw|hf|ghp|pplx)[-_][\w-]{6}|AIza|AKIA|eyJ)")
_LONG_WORD = re.compile(r"[A-Za-z0-9]{24,}")


@lru_cache(maxsize=4096)
def what_name_holds(name: str) -> Holds:
    """Reads `aws_secret_access_key`, `clientSecret`, `authentication.key` and `X-Api-Key` alike."""
    words = " ".join(_WORD.findall(name)).lower()
    if _PASSWORD.search(words):
        return Holds.A_PASSWORD
    if _KEY.search(words):
        return Holds.A_KEY
    if _PLAIN_TOKEN.search(words) or "public" in words or "idempotency" in words:
        return Holds.NOTHING
    is_variable_or_header = words.endswith(" key") and (name.isupper() or words.startswith("x "))
    return Holds.PERHAPS_A_KEY if is_variable_or_header or _PERHAPS_A_KEY.search(words) else Holds.NOTHING


def is_credential_header(name: str) -> bool:
    """Also serves for the name of a cookie or of a URL's parameter. It errs towards yes."""
    return bool(_CREDENTIAL_HEADER.search(name.strip()))


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def looks_random(value: str) -> bool:
    return len(value) >= _SHORTEST_RANDOM and " " not in value and bool(_RANDOM.search(value))


def looks_like_key(text: str) -> bool:
    """For a header or a part of a URL, where nothing much is lost by a wrong yes."""
    if _KEY_OPENING.search(text) or any(not word.isalpha() for word in _LONG_WORD.findall(text)):
        return True
    return any(find_tokens(text.encode(errors="replace")))
