"""What becomes of a history's signatures, ids and names on the way to a target, in a few lines."""

from collections import Counter
from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from translators.conversation import Conversation
from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.parts import Native, Part, Reasoning
from translators.requests import SentRequest, SignatureRecord
from translators.requests.pairing import pair_results, pointer_to
from translators.requests.signatures import is_signed

# A long history has an id for every call, which would crowd out the other changes.
MAX_IDS_LISTED = 4
_TONES = {"kept": "ok", "dropped": "warning", "replaced": "warning", "renamed": "plain"}
# The changes already say these.
_TOLD = {kind.code for kind in (codes.STATE_DROPPED, codes.SIGNATURE_REPLACED, codes.ID_ALIASED, codes.NAME_ALIASED)}


@dataclass(frozen=True)
class Change:
    fate: str
    text: str

    @property
    def tone(self) -> str:
        return _TONES[self.fate]


def changes_in(conversation: Conversation, sent: SentRequest) -> list[Change]:
    parts = {
        pointer_to((index, position)): part
        for index, message in enumerate(conversation.messages)
        for position, part in enumerate(message.parts)
    }
    states = Counter((record.fate, _describe(record, parts.get(record.pointer))) for record in sent.signatures)
    changes = [
        Change(fate, text if count == 1 else f"{text} ({count} times)") for (fate, text), count in states.items()
    ]
    aliases = [(name, alias) for name, alias in sent.tool_aliases.items() if name != alias]
    renamed_tools = [Change("renamed", f"The tool {name} goes as {alias}") for name, alias in aliases]
    return changes + _id_changes(conversation, sent) + renamed_tools


def _id_changes(conversation: Conversation, sent: SentRequest) -> list[Change]:
    changes = []
    for call in pair_results(conversation.messages).calls.values():
        if call.provider_id and call.id not in sent.call_ids:
            changes.append(Change("dropped", f"The call id {call.provider_id}"))
        elif call.id in sent.call_ids and sent.call_ids[call.id] != call.provider_id:
            was = f"The call id {call.provider_id}" if call.provider_id else f"A call to {call.name} with no id"
            changes.append(Change("renamed", f"{was} goes as {sent.call_ids[call.id]}"))
    rest = Counter(change.fate for change in changes[MAX_IDS_LISTED:])
    return changes[:MAX_IDS_LISTED] + [
        Change(fate, f"{count:,} more call id{pluralize(count)}") for fate, count in rest.items()
    ]


def other_findings(sent: SentRequest) -> list[Finding]:
    """Errors, and whatever else happens to the history."""
    return [
        finding
        for finding in sent.findings
        if finding.severity == "error" or (finding.pointer.startswith("/messages") and finding.code not in _TOLD)
    ]


def _describe(record: SignatureRecord, part: Part | None) -> str:
    if record.fate == "replaced":
        if part is None:
            return "This target needs its own reasoning on a turn, so an empty one is sent"
        return "This target needs its own signature on a call, so a placeholder is sent"
    source = f" from {record.issuer.dialect}" if record.issuer else ""
    if isinstance(part, Reasoning):
        return f"{'Signed reasoning' if is_signed(part) else 'Reasoning'}{source}"
    return f"The {part.kind} block{source}" if isinstance(part, Native) else f"A signature{source}"
