"""Blames reasoning and signatures that did not come back as they were sent, where the profile says that it matters."""

from collections.abc import Iterator
from itertools import islice

from translators.findings import Finding, Severity
from translators.findings import app_codes as codes
from translators.findings.refusal_codes import REASONING_MISSING
from translators.parts import Part, Reasoning, ToolCall
from translators.providers import provider_of
from translators.requests.settings import is_reasoning
from translators.requests.signatures import is_signed, unsigned_first_call
from translators.turns.digests import item_ids, signatures_in
from translators.turns.history import Entry
from translators.turns.outlines import is_cut_short
from translators.turns.turn import Pair


def check_reasoning(pair: Pair) -> Iterator[Finding]:
    if pair.step and pair.has_same_issuer and pair.resembles_reply and not is_cut_short(pair.reply):
        findings = (check(pair) for check in (_check_altered, _check_unsigned, _check_required, _check_left_out))
        # They are views of one fault, the gravest first.
        yield from islice(filter(None, findings), 1)


def _check_altered(pair: Pair) -> Finding | None:
    profile, label = pair.profile, _label(pair)
    given = {signature: part for part in pair.reply.parts for signature in signatures_in(part.opaque)}
    placeholders = signatures_in(pair.dialect.signing.placeholder or {})
    sent = {signature: entry for entry in pair.step for signature in signatures_in(entry.part.opaque)}
    is_checked = profile.needs_reasoning_signature or profile.needs_call_signature
    for signature, entry in sent.items():
        part, source = entry.part, given.get(signature)
        if source is None and signature not in placeholders and given.keys() - sent.keys() and is_checked:
            message = f"This signature is not the one that came with the last reply. {label} checks signatures."
            is_sure = profile.needs_reasoning_signature or _is_current(pair)
            return codes.REASONING_ALTERED.found(
                message, pointer=pair.pointer(entry.place), severity="error" if is_sure else "warning"
            )
        is_edited = isinstance(source, Reasoning) and isinstance(part, Reasoning) and source.text != part.text
        if is_edited and profile.needs_reasoning_signature:
            message = f"The text of this reasoning is not what {label} signed in the last reply."
            return codes.REASONING_ALTERED.found(message, pointer=pair.pointer(entry.place))
    return None


def _check_unsigned(pair: Pair) -> Finding | None:
    if pair.profile.needs_reasoning_signature and any(signatures_in(part.opaque) for part in pair.reply.parts):
        for entry in pair.step:
            if isinstance(entry.part, Reasoning) and not is_signed(entry.part):
                return _needed(pair, "This reasoning came with a signature", entry)
    return None


def _check_required(pair: Pair) -> Finding | None:
    """What a provider requires of the calls that are being answered."""
    target, given, parts = pair.later.target, pair.reply.parts, [entry.part for entry in pair.step]
    if not (pair.reply.tool_calls and _is_current(pair)):
        return None
    if unsigned_first_call(given, target) is None and (at := unsigned_first_call(parts, target)) is not None:
        return _needed(pair, "This call came with a signature", pair.step[at])
    field = pair.profile.required_reasoning_field
    if field and is_reasoning(target) and any(part.opaque.get(field) for part in given) and _first_call(pair):
        if not any(field in part.opaque for part in parts):
            return _needed(pair, f"This turn's calls came with `{field}`", pair.step[0])
        if not any(part.opaque.get(field) for part in parts):
            return _dropped(pair, f"The last reply had `{field}`. The app sent it back empty.", pair.step[0], "warning")
    return None


def _check_left_out(pair: Pair) -> Finding | None:
    """Only the reasoning behind calls counts: apps may leave out that of a finished turn."""
    profile, parts = pair.profile, [entry.part for entry in pair.step]
    kept = {signature for part in parts for signature in signatures_in(part.opaque)}
    named = set(item_ids(parts))

    def is_lost(part: Part) -> bool:
        # The provider finds stored reasoning by its id, so that needs no signature.
        names = item_ids([part]) if isinstance(part, Reasoning) else []
        signatures = signatures_in(part.opaque)
        return bool(names or signatures) and named.isdisjoint(names) and kept.isdisjoint(signatures)

    call, lost = _first_call(pair), next(filter(is_lost, pair.reply.parts), None)
    if call is None or lost is None:
        return None
    is_tied = REASONING_MISSING.code in profile.refuses and item_ids([call]) and pair.body.get("store") is not False
    is_expected = _is_current(pair) and (is_tied or profile.needs_reasoning_signature or profile.needs_call_signature)
    what = "reasoning" if isinstance(lost, Reasoning) else "a signature"
    message = f"The last reply's calls came with {what}, which the app did not send back."
    if is_expected:
        return _dropped(pair, f"{message} {_label(pair)} expects it with their results.", pair.step[0], "warning")
    return _dropped(pair, f"{message} The model goes on without it.", pair.step[0], "info")


def _first_call(pair: Pair) -> ToolCall | None:
    return next((entry.part for entry in pair.step if isinstance(entry.part, ToolCall)), None)


def _is_current(pair: Pair) -> bool:
    """Whether the user has said nothing since the reply."""
    return all(message.role != "user" for message in pair.after.messages[pair.step[-1].place[0] :])


def _label(pair: Pair) -> str:
    return provider_of(pair.later.target).label


def _needed(pair: Pair, fact: str, entry: Entry) -> Finding:
    return _dropped(
        pair, f"{fact} in the last reply. The app left it out, and {_label(pair)} needs it.", entry, "error"
    )


def _dropped(pair: Pair, message: str, entry: Entry, severity: Severity) -> Finding:
    return codes.REASONING_DROPPED.found(message, pointer=pair.pointer(entry.place), severity=severity)
