"""What an app can get wrong between a reply and its next request."""

from translators.findings.model import FindingKind

CALL_UNANSWERED = FindingKind(
    "call-unanswered", "error", "app", "The next request has no result for a call that the reply made.",
    "Loop over all of a reply's calls, and give each one a result. Send an error result if you did not run it.",
)  # fmt: skip
CALL_DROPPED = FindingKind(
    "call-dropped", "warning", "app", "A call that the reply made is not in the next request's history.",
    "Append the reply with all its calls to the history, then one result for each.",
)  # fmt: skip
CALLS_MERGED = FindingKind(
    "calls-merged", "error", "app",
    "The app sent two of the reply's calls back as one, or with their arguments joined.",
    "Keep one buffer per call, and start a new one when the id changes, even if the index does not.",
)  # fmt: skip
ARGUMENTS_ALTERED = FindingKind(
    "arguments-altered", "warning", "app",
    "The app sent a call back with changed arguments. If it only filled in defaults or dropped nulls, this is a note.",
    "Store the call as it arrived, and let the tool work on a copy of its arguments.",
)  # fmt: skip
CALL_RENAMED = FindingKind(
    "call-renamed", "warning", "app",
    "The app sent a call back under a different name. If that is another tool's name, this is only a note.",
    "Store the call as it arrived. If a stream repeats the name, keep it once.",
)  # fmt: skip
CALL_ID_CHANGED = FindingKind(
    "call-id-changed", "warning", "app",
    "The app changed the provider's id on a call or its result. This is an error if the two no longer match.",
    "Copy the provider's id to both the call and its result.",
)  # fmt: skip
REASONING_DROPPED = FindingKind(
    "reasoning-dropped", "warning", "app",
    "Reasoning or a signature that came with a call was not sent back. This is an error if the provider needs it.",
    "Store each turn as it arrived, including the fields that you do not use, and send it back unchanged.",
)  # fmt: skip
REASONING_ALTERED = FindingKind(
    "reasoning-altered", "warning", "app",
    "The app changed a signature, or the reasoning that it signs. This is an error if the provider checks it.",
    "Send signed reasoning back unchanged: do not trim, join or encode it again.",
)  # fmt: skip
CACHE_LOST = FindingKind(
    "cache-lost", "warning", "app",
    "The tools or the system prompt changed, so the prompt cache misses. With no sign of caching, this is a note.",
    "Keep the tools and the system prompt the same, in the same order, and put what varies in the newest message.",
)  # fmt: skip
