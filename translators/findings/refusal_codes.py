"""Refusals that hold at some providers only. A target's profile lists those that it is known to make, in `refuses`.

Where encoding would write such a request it mends it, and the finding is a warning that says how.
"""

from translators.findings.model import FindingKind

EMPTY_TEXT = FindingKind(
    "empty-text", "error", "request", "A text block is empty, or a message's text is only white space.",
    "Leave out a text block that has no text.",
)  # fmt: skip
EMPTY_MESSAGE = FindingKind(
    "empty-message", "error", "request", "A message holds neither content nor calls.", "Leave the message out."
)
EMPTY_ERROR_RESULT = FindingKind(
    "empty-error-result", "error", "request", "A result is marked as an error and has no content.",
    "Put text in the result that says what went wrong.",
)  # fmt: skip
EMPTY_CALL_LIST = FindingKind(
    "empty-call-list", "error", "request", "A message has `tool_calls` with no call in it.", "Leave the field out."
)
EMPTY_TOOL_LIST = FindingKind(
    "empty-tool-list", "error", "request", "The request has a `tools` list with nothing in it.", "Leave the field out."
)
UNTYPED_BLOCK = FindingKind(
    "untyped-block", "error", "request",
    "A content list holds plain data instead of content blocks, or a block from another dialect.",
    "Serialise data as a string of JSON, and give each block a `type` that this endpoint accepts.",
)  # fmt: skip
RESULT_NOT_TEXT = FindingKind(
    "result-not-text", "error", "request", "A tool result holds an image or a file, but only text is allowed there.",
    "Answer with text, and put the file in a user message after the results.",
)  # fmt: skip
FIELD_MISSING = FindingKind(
    "field-missing", "error", "request", "Part of the request lacks a field that the provider requires.",
    "Send each turn back as it arrived.",
)  # fmt: skip
CALL_NAME_REFUSED = FindingKind(
    "call-name-refused", "error", "request",
    "A call in the history has a name with characters that the provider refuses.",
    "Replace the refused characters with underscores before you send the call back.",
)  # fmt: skip
CALLS_INTERLEAVED = FindingKind(
    "calls-interleaved", "error", "request", "Text or reasoning comes between a call and its result.",
    "Put a turn's text first, then all its calls, then all the results.",
)  # fmt: skip
RESULTS_SPLIT = FindingKind(
    "results-split", "error", "request", "The results for one turn's calls are spread over several messages.",
    "Put them all in one message.",
)  # fmt: skip
OPENS_WITH_CALL = FindingKind(
    "opens-with-call", "error", "request", "The history starts with a tool call, with no user message before it.",
    "Keep the first user turn when you trim a history.",
)  # fmt: skip
ENDS_WITH_ASSISTANT = FindingKind(
    "ends-with-assistant", "error", "request",
    "The history ends with assistant text, which this model cannot continue.",
    "End the history with a user message or with tool results.",
)  # fmt: skip
SYSTEM_MESSAGE_REFUSED = FindingKind(
    "system-message-refused", "error", "request",
    "The model does not accept a system message in the middle of a conversation.",
    "Put the text in the system prompt.",
)  # fmt: skip
THINKING_MISSING = FindingKind(
    "thinking-missing", "warning", "request",
    "A thinking budget is set, but the assistant turn that made the calls does not start with its thinking block.",
    "Send thinking blocks back unchanged, or turn thinking off for this turn.",
)  # fmt: skip
THINKING_CONFLICT = FindingKind(
    "thinking-conflict", "error", "request", "A setting cannot be combined with this kind of thinking.",
    "Clear the setting, or turn thinking off.",
)  # fmt: skip
SAMPLING_CONFLICT = FindingKind(
    "sampling-conflict", "error", "request", "The model takes `temperature` or `top_p`, but not both.", "Clear one."
)
CACHE_MARK_REFUSED = FindingKind(
    "cache-mark-refused", "error", "request",
    "There are more than four cache breakpoints, or one is in a place that does not allow it.",
    "A breakpoint caches everything before it, so put one only on the last tool and the latest turns.",
)  # fmt: skip
DEFERRED_WITHOUT_SEARCH = FindingKind(
    "deferred-without-search", "error", "request",
    "A tool has `defer_loading`, but the request has no tool search to load it.",
    "Add the provider's tool search, or remove `defer_loading`.",
)  # fmt: skip
DEFERRED_TOOL_REFUSED = FindingKind(
    "deferred-tool-refused", "error", "request",
    "Every tool has `defer_loading`, or the history refers to a deferred tool that the request no longer defines.",
    "Keep defining every tool that the tool search has found, and leave `defer_loading` off at least one tool.",
)  # fmt: skip
ITEM_ID_REFUSED = FindingKind(
    "item-id-refused", "error", "request", "An item's `id` is repeated, or is not one that the provider gave out.",
    "Leave `id` out. A call needs only its `call_id`.",
)  # fmt: skip
ITEM_NOT_STORED = FindingKind(
    "item-not-stored", "error", "request",
    "With `store: false`, the history refers to an item by id without including its content.",
    "Ask for `reasoning.encrypted_content` and send it back, or leave the item out.",
)  # fmt: skip
REASONING_DANGLING = FindingKind(
    "reasoning-dangling", "error", "request", "A reasoning item is not followed by the call or message that it led to.",
    "Keep both the reasoning and the item that followed it, each with its `id`, or remove both.",
)  # fmt: skip
REASONING_MISSING = FindingKind(
    "reasoning-missing", "warning", "request",
    "A reasoning model's stored call is sent back with its `id`, but without the reasoning item before it.",
    "Send the reasoning item too, or leave the call's `id` out.",
)  # fmt: skip
SETTING_OUT_OF_PLACE = FindingKind(
    "setting-out-of-place", "error", "request",
    "A setting is allowed only together with another field or value, which the request lacks.",
    "Leave the setting out.",
)  # fmt: skip
JSON_WITH_TOOLS = FindingKind(
    "json-with-tools", "error", "request",
    "The model cannot call functions when the request also asks for a JSON reply.",
    "Ask for JSON in a second request with no tools, or define a tool whose arguments are the answer.",
)  # fmt: skip
SEARCH_WITH_FUNCTIONS = FindingKind(
    "search-with-functions", "error", "request",
    "The model cannot use built-in search and functions in the same request.",
    "Search in a separate request, or use a newer model.",
)  # fmt: skip

ALL_CODES = frozenset(kind.code for kind in list(vars().values()) if isinstance(kind, FindingKind))
