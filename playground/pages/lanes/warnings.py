"""What a lane would be warned of if it were sent now."""

from dataclasses import dataclass

from playground.sessions.draft import Lane
from translators.conversation import Conversation
from translators.findings import Finding
from translators.requests import encode_request

MAX_SHOWN = 3


@dataclass(frozen=True)
class Warnings:
    count: int = 0
    # Errors come first. A long history repeats a warning for every turn, so each wording is shown once.
    shown: tuple[Finding, ...] = ()


def warnings_before_sending(conversation: Conversation, lane: Lane) -> Warnings:
    serious = [each for each in encode_request(conversation, lane.target()).findings if each.severity != "info"]
    distinct: dict[str, Finding] = {}
    for finding in sorted(serious, key=lambda finding: finding.severity != "error"):
        distinct.setdefault(finding.message, finding)
    return Warnings(len(serious), tuple(distinct.values())[:MAX_SHOWN])
