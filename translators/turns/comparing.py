"""What is new in a turn, what else changed since the one before, and what the app got wrong in between."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import get_args

from translators.findings import Finding, Severity, app_codes, refusal_codes, request_codes
from translators.pointers import is_within
from translators.turns.caching import check_cache
from translators.turns.calls import check_calls
from translators.turns.messages import compare_messages
from translators.turns.reasoning import check_reasoning
from translators.turns.settings import compare_setup
from translators.turns.turn import Pair, Turn
from translators.values import Value

_MAX_CALL_FINDINGS = 20
# What `check_request` sees of each fault, without knowing the reply.
_SYMPTOMS = {
    cause.code: {symptom.code for symptom in symptoms}
    for cause, *symptoms in (
        (app_codes.CALL_UNANSWERED, request_codes.MISSING_RESULT),
        (app_codes.CALL_DROPPED, request_codes.ORPHAN_RESULT),
        (app_codes.CALLS_MERGED, request_codes.UNPARSED_ARGUMENTS),
        (app_codes.ARGUMENTS_ALTERED, request_codes.UNPARSED_ARGUMENTS),
        (
            app_codes.CALL_ID_CHANGED,
            request_codes.ORPHAN_RESULT,
            request_codes.MISSING_RESULT,
            request_codes.ID_REFUSED,
        ),
        (
            app_codes.REASONING_DROPPED,
            request_codes.MISSING_SIGNATURE,
            refusal_codes.THINKING_MISSING,
            refusal_codes.REASONING_MISSING,
        ),
    )
}


class News(Value):
    # Positions in the later conversation's messages.
    added: tuple[int, ...] = ()
    changes: tuple[str, ...] = ()
    # Their pointers lead into the later request's body.
    findings: tuple[Finding, ...] = ()


def compare_turns(earlier: Turn | None, later: Turn) -> News:
    if earlier is None:
        return News(added=tuple(range(len(later.conversation.messages))))
    pair = Pair(earlier, later)
    about_calls = list(islice(check_calls(pair), _MAX_CALL_FINDINGS))
    added, changes = compare_messages(pair, has_faulty_calls=bool(about_calls))
    return News(
        added=tuple(added),
        changes=(*compare_setup(pair), *changes),
        findings=(*about_calls, *check_reasoning(pair), *check_cache(pair)),
    )


def drop_explained(checked: Iterable[Finding], blamed: Sequence[Finding]) -> list[Finding]:
    """The findings of `check_request`, less those for which `compare_turns` gives the cause at the same place."""
    rank = get_args(Severity).index
    return [
        finding
        for finding in checked
        if not any(
            finding.code in _SYMPTOMS.get(cause.code, ())
            and is_within(cause.pointer, finding.pointer)
            and rank(cause.severity) >= rank(finding.severity)
            for cause in blamed
        )
    ]
