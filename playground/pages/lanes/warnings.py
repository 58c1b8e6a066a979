"""What a lane would be warned of if it were sent now."""

from dataclasses import dataclass

from playground.sessions.draft import Lane
from translators.conversation import Conversation
from translators.findings import Finding
from translators.findings.request_codes import NO_MESSAGES
from translators.requests import encode_request

MAX_SHOWN = 3


@dataclass(frozen=True)
class Warnings:
    count: int = 0
    # Errors come first. A long history repeats a warning for every turn, so each wording is shown once.
    shown: tuple[Finding, ...] = ()


def warnings_before_sending(conversation: Conversation, lane: Lane) -> Warnings:
    findings = encode_request(conversation, lane.target()).findings
    # A new session has no message yet, which is nobody's fault. The lane's request still says so.
    serious = [each for each in findings if each.severity != "info" and each.code != NO_MESSAGES.code]
    distinct: dict[str, Finding] = {}
    for finding in sorted(serious, key=lambda finding: finding.severity != "error"):
        distinct.setdefault(finding.message, finding)
    return Warnings(len(serious), tuple(distinct.values())[:MAX_SHOWN])
