"""Signed state: how to recognise it, what stands in for it, and which edits void it."""

from collections.abc import Sequence

from translators.conversation import Conversation
from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.parts import Part, Reasoning, ToolCall
from translators.profiles import is_issuer, resolve_profile
from translators.registry import DIALECTS
from translators.request_codec.wire import objects_in
from translators.requests.pairing import pointer_to
from translators.target import Target

# Those of every dialect, since a part does not say which one it came in.
_SIGNATURE_FIELDS = tuple({name for dialect in DIALECTS.values() for name in dialect.signing.fields})
_SEALED_TYPES = tuple(kind for dialect in DIALECTS.values() for kind in dialect.signing.sealed_types)


def is_signed(part: Part) -> bool:
    return any(
        fields.get("type") in _SEALED_TYPES or any(fields.get(name) for name in _SIGNATURE_FIELDS)
        for fields in objects_in(part.opaque)
    )


def unsigned_first_call(parts: Sequence[Part], target: Target) -> int | None:
    """The position of a turn's first call, if the target needs a signature for it and there is none."""
    signing = DIALECTS[target.dialect].signing
    if not resolve_profile(target).needs_call_signature or signing.placeholder is None:
        return None
    first = next((position for position, part in enumerate(parts) if isinstance(part, ToolCall)), None)
    if first is None:
        return None
    bearers = parts if signing.covers_turn else [parts[first]]
    return None if any(map(is_signed, bearers)) else first


def voids_signed_reasoning(before: Conversation, after: Conversation, target: Target) -> Finding | None:
    """Say so if the edit from `before` to `after` changes what signed reasoning, still in the history, is tied to."""
    outcome = resolve_profile(target).reasoning_after_edit
    if outcome == "kept":
        return None
    earlier = [part for message in before.messages for part in message.parts if isinstance(part, Reasoning)]
    for index, message in enumerate(after.messages):
        signed = [at for at, part in enumerate(message.parts) if part in earlier and is_signed(part)]
        if signed and is_issuer(target, message.issuer) and (edited := _edits(before, after, index)):
            effect = "refuse the request" if outcome == "refused" else "drop that reasoning"
            return codes.REASONING_VOIDED.found(
                f"Signed reasoning in message {index + 1} is tied to what came before it. "
                f"You changed {' and '.join(edited)}, so {target.model or 'the model'} may {effect}.",
                pointer=pointer_to((index, signed[0])),
            )
    return None


def _edits(before: Conversation, after: Conversation, message_count: int) -> list[str]:
    changed = {
        "the system prompt": before.system != after.system,
        "the tools": before.tools != after.tools,
        "an earlier message": before.messages[:message_count] != after.messages[:message_count],
    }
    return [name for name, differs in changed.items() if differs]
