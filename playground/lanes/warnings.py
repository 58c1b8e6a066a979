"""What each lane would be warned of if it were sent now. Boards repaint often, so answers are remembered."""

from functools import lru_cache

from playground.sessions.draft import Lane
from translators.conversation import Conversation
from translators.findings import Finding
from translators.requests import encode_request


def warnings_before_sending(conversation: Conversation, lanes: list[Lane]) -> dict[str, tuple[Finding, ...]]:
    conversation_json = conversation.model_dump_json()
    return {lane.id: _warnings(conversation_json, lane.model_dump_json(exclude={"id"})) for lane in lanes}


@lru_cache(maxsize=64)
def _warnings(conversation_json: str, lane_json: str) -> tuple[Finding, ...]:
    sent = encode_request(
        Conversation.model_validate_json(conversation_json), Lane.model_validate_json(lane_json).target()
    )
    serious = [finding for finding in sent.findings if finding.severity != "info"]
    return tuple(sorted(serious, key=lambda finding: finding.severity != "error"))
