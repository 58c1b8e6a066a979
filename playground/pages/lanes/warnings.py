"""What each lane would be warned of if it were sent now. Boards repaint often, so answers are remembered."""

from hashlib import sha256

from playground.sessions.draft import Lane
from translators.cache import SizedCache
from translators.conversation import Conversation
from translators.findings import Finding
from translators.requests import encode_request

# Sized in findings.
_remembered: SizedCache[tuple[Finding, ...]] = SizedCache(20_000)
ENTRY_SIZE = 50


def warnings_before_sending(conversation: Conversation, lanes: list[Lane]) -> dict[str, tuple[Finding, ...]]:
    digest = sha256(conversation.model_dump_json().encode()).digest()
    return {lane.id: _warnings(conversation, digest, lane) for lane in lanes}


def _warnings(conversation: Conversation, digest: bytes, lane: Lane) -> tuple[Finding, ...]:
    key = digest, sha256(lane.model_dump_json(exclude={"id"}).encode()).digest()
    if (warnings := _remembered.get(key)) is None:
        serious = [each for each in encode_request(conversation, lane.target()).findings if each.severity != "info"]
        warnings = tuple(sorted(serious, key=lambda finding: finding.severity != "error"))
        _remembered.put(key, warnings, ENTRY_SIZE + len(warnings))
    return warnings
