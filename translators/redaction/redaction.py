"""Removes the credentials from things that belong together, and keeps the list of what it removed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from heapq import nsmallest

from translators.redaction.bodies import SearchedBody, apply_cuts
from translators.redaction.envelope import is_secret_header, redact_url, secrets_in_header, secrets_in_url
from translators.redaction.known import SHORTEST_SECRET, KnownSecrets
from translators.redaction.names import REMOVED, is_credential_header, is_placeholder
from translators.redaction.places import pointers_at

MOST_LISTED = 20
# Words such as `postgres` serve as passwords too. They go where they are one, and stay where they are a word.
_PLAIN_WORDS = re.compile(r"[A-Za-z_ .-]{0,15}")


@dataclass(frozen=True)
class Removal:
    """Never holds the value."""

    kind: str
    place: str

    def __str__(self) -> str:
        return f"{self.kind} in {self.place}"


def find_credentials(data: bytes, *, is_reply: bool = False) -> dict[str, str]:
    """The kind of each credential in a body, by its value."""
    return dict(reversed(list(SearchedBody(data, is_reply=is_reply).secrets())))


def may_be_repeat(text: str) -> bool:
    """Whether it would be removed wherever it stands, once it was known as a credential."""
    return len(text) >= SHORTEST_SECRET and not _PLAIN_WORDS.fullmatch(text)


def list_removals(removals: Iterable[Removal]) -> list[str]:
    distinct = [str(removal) for removal in dict.fromkeys(removals)]
    more = [f"and {len(distinct) - MOST_LISTED:,} more"] if len(distinct) > MOST_LISTED else []
    return [*distinct[:MOST_LISTED], *more]


def describe_removals(removals: Iterable[Removal]) -> str:
    """One sentence, or nothing if nothing was removed."""
    listed = list_removals(removals)
    return f"Removed {'; '.join(listed)}." if listed else ""


@dataclass
class Redaction:
    """What is found in one part is also removed from each later part that repeats it.

    A credential becomes `REMOVED`, or with `keeps_length` a row of asterisks, so that offsets stay true.
    """

    keeps_length: bool = False
    removals: list[Removal] = field(default_factory=list)
    _secrets: set[str] = field(default_factory=set, repr=False)
    _known: KnownSecrets = field(default_factory=KnownSecrets, repr=False)

    def learn(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if secret and secret not in self._secrets and not is_placeholder(secret):
                self._secrets.add(secret)
                if not _PLAIN_WORDS.fullmatch(secret):
                    self._known.add(secret)

    def url(self, url: str, *, keeps_ids: bool = False) -> str:
        """With `keeps_ids`, the path loses only what is sure to be a key, since gateways put account ids there."""
        if (kept := redact_url(url, keeps_path=keeps_ids)) != url:
            self.learn(secrets_in_url(url, kept))
            self.removals.append(Removal("what may be a credential", "the URL"))
        return self.text(kept, "the URL")

    def request_headers(self, headers: Mapping[str, str], body: bytes = b"") -> dict[str, str]:
        dropped = [name for name, value in headers.items() if is_secret_header(name, value)]
        for name in dropped:
            # A gateway's header may as well name the model, which the body then does too.
            secrets = secrets_in_header(name, headers[name])
            is_certain = is_credential_header(name)
            self.learn(each for each in secrets if is_certain or each.encode(errors="replace") not in body[:100_000])
        return self._without(headers, dropped, "the request")

    def response_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        # Judged by name alone: request ids look like keys, and they are what a provider's support asks for.
        dropped = [name for name in headers if is_credential_header(name)]
        self.learn(secret for name in dropped for secret in secrets_in_header(name, headers[name]))
        return self._without(headers, dropped, "the response")

    def body(self, data: bytes, place: str, *, is_reply: bool = False) -> bytes:
        """In a reply, the deltas are also searched as the text that they join into."""
        searched = SearchedBody(data, is_reply=is_reply)
        self.learn(secret for secret, _ in searched.secrets())
        if not (cuts := searched.find_cuts(self._known)):
            return data
        firsts = [cut for cut in cuts if cut.kind]
        pointers: Iterable[str] = [""] * len(firsts)
        if not is_reply and data[:100].lstrip().startswith((b"{", b"[")):
            # Read from masked bytes, since a member's name can be a credential too.
            pointers = pointers_at(apply_cuts(data, cuts, keeps_length=True), [cut.start for cut in firsts])
        for cut, pointer in zip(firsts, pointers, strict=True):
            self.removals.append(Removal(cut.kind, f"{place} at {pointer}" if pointer else place))
        return apply_cuts(data, cuts, keeps_length=self.keeps_length)

    def text(self, text: str, place: str) -> str:
        data = text.encode(errors="backslashreplace")
        redacted = self.body(data, place)
        return text if redacted is data else redacted.decode(errors="replace")

    def quotation(self, text: str, place: str) -> str:
        """For a message about a value, which may quote a credential too short to be looked for anywhere else."""
        for secret in nsmallest(MOST_LISTED, self._secrets, key=len):
            text = re.sub(rf"(?<=[`'\"]){re.escape(secret)}(?=[`'\"])", REMOVED, text) if secret in text else text
        return self.text(text, place)

    def _without(self, headers: Mapping[str, str], dropped: list[str], place: str) -> dict[str, str]:
        self.removals += (Removal(f"the header `{self.text(name[:60], place)}`", place) for name in dropped)
        kept = {}
        for name, value in headers.items():
            if name not in dropped:
                public = redact_url(value) if value.startswith(("http://", "https://")) else value
                if public != value:
                    self.removals.append(Removal("what may be a credential", f"the header `{name[:60]}`"))
                kept[name] = self.text(public, f"the header `{name[:60]}`")
        return kept
