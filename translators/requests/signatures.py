"""Signed state: how to recognise it, what stands in for it, and which edits void it."""

import base64
from collections.abc import Sequence

from translators.conversation import Conversation
from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.parts import Part, Reasoning, ToolCall
from translators.profiles import is_issuer, resolve_profile
from translators.requests.pairing import pointer_to
from translators.requests.wire import objects_in
from translators.target import Target
from translators.values import JsonObject

_SIGNATURE_FIELDS = ("signature", "thoughtSignature", "thought_signature", "encrypted_content", "redactedContent")
_SEALED_TYPES = ("redacted_thinking", "reasoning.encrypted")
_SKIP = "skip_thought_signature_validator"

# Google's documented stand-in for a call that it did not sign, as each dialect spells it.
PLACEHOLDERS: dict[str, JsonObject] = {
    "gemini": {"thoughtSignature": _SKIP},
    "gemini-interactions": {"signature": base64.b64encode(_SKIP.encode()).decode()},
    "openai-chat": {"extra_content": {"google": {"thought_signature": _SKIP}}},
}


def is_signed(part: Part) -> bool:
    return any(
        fields.get("type") in _SEALED_TYPES or any(fields.get(name) for name in _SIGNATURE_FIELDS)
        for fields in objects_in(part.opaque)
    )


def unsigned_first_call(parts: Sequence[Part], target: Target) -> int | None:
    """The position of a turn's first call, if the target needs a signature for it and there is none."""
    if not resolve_profile(target).needs_call_signature or target.dialect not in PLACEHOLDERS:
        return None
    first = next((position for position, part in enumerate(parts) if isinstance(part, ToolCall)), None)
    if first is None:
        return None
    # Interactions signs the thought step before a call; the others sign the call itself.
    bearers = parts if target.dialect == "gemini-interactions" else [parts[first]]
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
