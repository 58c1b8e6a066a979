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
    "Say what went wrong.",
)  # fmt: skip
EMPTY_CALL_LIST = FindingKind(
    "empty-call-list", "error", "request", "A message has `tool_calls` with no call in it.", "Leave the field out."
)
EMPTY_TOOL_LIST = FindingKind(
    "empty-tool-list", "error", "request", "The list of tools is there, and empty.", "Leave the field out."
)
UNTYPED_BLOCK = FindingKind(
    "untyped-block", "error", "request", "A list of content holds plain data, or a block of another dialect.",
    "Serialise data as a string of JSON, and give each block a `type` that this endpoint has.",
)  # fmt: skip
RESULT_NOT_TEXT = FindingKind(
    "result-not-text", "error", "request", "A result holds an image or a file, where only text may stand.",
    "Answer with text, and put the file in a user message after the results.",
)  # fmt: skip
FIELD_MISSING = FindingKind(
    "field-missing", "error", "request", "Part of the request lacks a field that the provider requires.",
    "Send each turn back as it arrived.",
)  # fmt: skip
CALL_NAME_REFUSED = FindingKind(
    "call-name-refused", "error", "request", "A call in the history has a name that no tool may have.",
    "Replace the other characters with underscores before you send the call back.",
)  # fmt: skip
CALLS_INTERLEAVED = FindingKind(
    "calls-interleaved", "error", "request", "Text or reasoning stands between a call and its result.",
    "Put a turn's text first, then all its calls, then all the results.",
)  # fmt: skip
RESULTS_SPLIT = FindingKind(
    "results-split", "error", "request", "The results for one turn's calls are spread over several messages.",
    "Put them all in one message.",
)  # fmt: skip
OPENS_WITH_CALL = FindingKind(
    "opens-with-call", "error", "request", "The history starts with a call, and no user turn stands before it.",
    "Keep the first user turn when you trim a history.",
)  # fmt: skip
ENDS_WITH_ASSISTANT = FindingKind(
    "ends-with-assistant", "error", "request", "The history ends with the model's own text, which it cannot continue.",
    "End with a user message or with results.",
)  # fmt: skip
SYSTEM_MESSAGE_REFUSED = FindingKind(
    "system-message-refused", "error", "request", "The model takes no system message inside a conversation.",
    "Put the text in the system prompt.",
)  # fmt: skip
THINKING_MISSING = FindingKind(
    "thinking-missing", "warning", "request",
    "Thinking has a budget, but the turn whose calls are being answered does not start with its thinking block.",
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
    "cache-mark-refused", "error", "request", "There are more than four cache marks, or one stands where it may not.",
    "A mark covers all that comes before it, so mark only the last tool and the latest turns.",
)  # fmt: skip
DEFERRED_WITHOUT_SEARCH = FindingKind(
    "deferred-without-search", "error", "request", "A tool is deferred, and the request has no tool search to load it.",
    "Add the provider's tool search, or take `defer_loading` off.",
)  # fmt: skip
DEFERRED_TOOL_REFUSED = FindingKind(
    "deferred-tool-refused", "error", "request",
    "Every tool is deferred, or the history refers to a deferred tool that the request no longer defines.",
    "Keep every tool that was found in the request, and leave at least one tool loaded.",
)  # fmt: skip
ITEM_ID_REFUSED = FindingKind(
    "item-id-refused", "error", "request", "An item's `id` is repeated, or is not one that the provider gave out.",
    "Leave `id` out. A call needs only its `call_id`.",
)  # fmt: skip
ITEM_NOT_STORED = FindingKind(
    "item-not-stored", "error", "request", "With `store: false`, the history names an item without carrying it.",
    "Ask for `reasoning.encrypted_content` and send it back, or leave the item out.",
)  # fmt: skip
REASONING_DANGLING = FindingKind(
    "reasoning-dangling", "error", "request", "A reasoning item is not followed by the call or message that it led to.",
    "Keep both, each with its `id`, or remove both.",
)  # fmt: skip
REASONING_MISSING = FindingKind(
    "reasoning-missing", "warning", "request",
    "A reasoning model's stored call is sent back with its `id`, but without the reasoning item before it.",
    "Send the reasoning item too, or leave the call's `id` out.",
)  # fmt: skip
SETTING_OUT_OF_PLACE = FindingKind(
    "setting-out-of-place", "error", "request", "A setting is allowed only with something that the request lacks.",
    "Leave the setting out.",
)  # fmt: skip
JSON_WITH_TOOLS = FindingKind(
    "json-with-tools", "error", "request", "The model cannot call functions while it is held to a JSON reply.",
    "Ask for JSON in a second request with no tools, or make the answer a tool.",
)  # fmt: skip
SEARCH_WITH_FUNCTIONS = FindingKind(
    "search-with-functions", "error", "request", "The model cannot have a built-in search beside functions.",
    "Search in a request of its own, or use a newer model.",
)  # fmt: skip

ALL_CODES = frozenset(kind.code for kind in list(vars().values()) if isinstance(kind, FindingKind))
