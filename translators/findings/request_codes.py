"""What can be found while encoding, parsing or checking a request."""

from translators.findings.model import FindingKind

# Tools

NAME_ALIASED = FindingKind(
    "name-aliased", "info", "translation",
    "The provider would refuse a tool's name, so another name is sent, and changed back in the reply.",
    "Names of up to 64 letters, digits and underscores, "
    "not starting with a digit, are sent unchanged to every provider.",
)  # fmt: skip
NAME_REFUSED = FindingKind(
    "name-refused", "error", "request", "A tool's name breaks the provider's rule for names.",
    "Use up to 64 letters, digits and underscores, and do not start with a digit.",
)  # fmt: skip
NAME_REPEATED = FindingKind(
    "name-repeated", "error", "request", "Two tools in one request have the same name.", "Rename or remove one."
)
DESCRIPTION_SUPPLIED = FindingKind(
    "description-supplied", "warning", "translation",
    "The provider needs a description and the tool has none, so its name is sent as one.",
    "Say what the tool does and when to call it.",
)  # fmt: skip
PARAMETERS_SUPPLIED = FindingKind(
    "parameters-supplied", "info", "translation",
    "The provider needs a schema and the tool has none, so an object with no properties is sent.",
)  # fmt: skip
HINT_NOT_SENT = FindingKind(
    "hint-not-sent", "info", "translation", "A tool has an option or metadata that the provider has no field for."
)
STRICT_NOT_SENT = FindingKind(
    "strict-not-sent", "warning", "translation",
    "Strict mode was asked for, but the provider has none or a schema does not meet its rules.",
    "Arguments are not guaranteed to fit the schema: check them.",
)  # fmt: skip
SERVER_TOOL_NOT_SENT = FindingKind(
    "server-tool-not-sent",
    "warning",
    "translation",
    "One provider's own tool, such as its search, is not sent to another.",
)
SERVER_TOOL_REFUSED = FindingKind(
    "server-tool-refused", "error", "request",
    "The request has a built-in tool that this provider or endpoint does not offer.",
    "Remove it, or define it as a function of your own.",
)  # fmt: skip
TOOL_IN_HISTORY = FindingKind(
    "tool-in-history", "info", "translation",
    "An item in the history already defines this tool. That item is sent unchanged, and the tool is not listed again.",
)  # fmt: skip
TOO_MANY_TOOLS = FindingKind(
    "too-many-tools", "warning", "request", "There are more tools than the provider or model is known to accept.",
    "Send only the tools that this turn needs.",
)  # fmt: skip
CHOICE_APPROXIMATED = FindingKind(
    "choice-approximated", "info", "translation",
    "The provider does not support this tool choice, so fewer tools are sent to get the same effect.",
)  # fmt: skip
CHOICE_NOT_SENT = FindingKind(
    "choice-not-sent", "warning", "translation",
    "This tool choice cannot be sent to the provider, so the model decides whether to call a tool.",
    "Ask for it in the prompt, and check the reply.",
)  # fmt: skip
CHOICE_UNKNOWN_TOOL = FindingKind(
    "choice-unknown-tool", "error", "request", "The tool choice asks for a tool that the request does not define.",
    "Add the tool, or change the choice.",
)  # fmt: skip

# Histories

ID_ALIASED = FindingKind(
    "id-aliased", "info", "translation",
    "The provider would refuse a call's id, so the call and its result are sent with another id.",
)  # fmt: skip
ID_REFUSED = FindingKind(
    "id-refused", "error", "request", "A call's id is missing, repeated or of a form that the provider refuses.",
    "Give each call its own id of nine letters or digits, the same in the call and its result.",
)  # fmt: skip
ORPHAN_RESULT = FindingKind(
    "orphan-result", "error", "request", "A tool result matches no earlier call, or its call already has a result.",
    "When you trim a history, remove each call together with its result.",
)  # fmt: skip
MISSING_RESULT = FindingKind(
    "missing-result", "error", "request",
    "A call has no result. When Toolwire builds the request, it sends an error result, and this is a warning.",
    "Give every call one result. Send an error result if you did not run it.",
)  # fmt: skip
MISPLACED_RESULT = FindingKind(
    "misplaced-result", "error", "request",
    "A result does not directly follow its call. In a request that Toolwire builds, it is moved and this is a warning.",
    "Put all results straight after the message with the calls, before any text.",
)  # fmt: skip
RESULT_KEYED_BY_ITEM_ID = FindingKind(
    "result-keyed-by-item-id", "error", "request",
    "A result in the Responses API refers to its call by `id` instead of `call_id`.",
    "Copy `call_id` from the `function_call` item.",
)  # fmt: skip
RESULT_REWRITTEN = FindingKind(
    "result-rewritten", "info", "translation",
    "A result is sent in another form, such as text that starts with `Error:` where there is no error flag.",
)  # fmt: skip
UNPARSED_ARGUMENTS = FindingKind(
    "unparsed-arguments", "warning", "model",
    "A call in the history has arguments that are not a JSON object. If the API needs one, the text is wrapped.",
    "Edit the call, or branch from before it. Some servers refuse such a history.",
)  # fmt: skip
STATE_DROPPED = FindingKind(
    "state-dropped",
    "info",
    "translation",
    "Reasoning or a signature is left out, as only the provider and API that wrote it can read it.",
)
PART_DROPPED = FindingKind(
    "part-dropped", "warning", "translation", "Part of a message is left out because the provider cannot take it."
)
MEDIA_MOVED = FindingKind(
    "media-moved", "warning", "translation",
    "The provider does not accept an image or a file in a tool result, so it is sent in a user message after it.",
    "Your own app must do the same for this provider.",
)  # fmt: skip
MEDIA_DROPPED = FindingKind(
    "media-dropped", "warning", "translation",
    "The provider does not accept an image or a file of this type or from this source, so a short note is sent.",
    "A PNG or a JPEG that is embedded in the request works in every dialect.",
)  # fmt: skip
MEDIA_REWRITTEN = FindingKind(
    "media-rewritten", "info", "translation",
    "A file is sent in another form: as plain text, with its media type corrected, or without another API's options.",
)  # fmt: skip
SIGNATURE_REPLACED = FindingKind(
    "signature-replaced", "warning", "translation",
    "The provider needs a signature or reasoning that this turn lacks, so the provider's placeholder is sent.",
    "The request is accepted, but the model has lost its earlier reasoning and may answer less well.",
)  # fmt: skip
MISSING_SIGNATURE = FindingKind(
    "missing-signature", "error", "request", "A turn is replayed without the signature or reasoning that it needs.",
    "Store each turn as it arrived, and send it back unchanged.",
)  # fmt: skip
REASONING_VOIDED = FindingKind(
    "reasoning-voided", "warning", "request",
    "Signed reasoning in the history depends on what came before it, and that was edited.",
    "Start a new conversation, or undo the edit before you continue.",
)  # fmt: skip
SYSTEM_MOVED = FindingKind(
    "system-moved", "warning", "translation",
    "Some models of this API refuse a system message mid-conversation, so its text is added to the system prompt.",
)  # fmt: skip
TEXT_ADDED = FindingKind(
    "text-added", "info", "translation",
    "Text that you did not write is sent: the line that asks for native calls, or a message that the provider needs.",
)  # fmt: skip
NO_MESSAGES = FindingKind("no-messages", "error", "request", "The request has no message.", "Write a user message.")
HISTORY_NEEDS_TOOLS = FindingKind(
    "history-needs-tools", "error", "request", "The provider refuses a history with calls unless tools are defined.",
    "Keep the tools in the request.",
)  # fmt: skip

# Settings

SETTING_NOT_SENT = FindingKind(
    "setting-not-sent", "warning", "translation", "The provider has no field for a setting, or the value is unusable."
)
SETTING_SUPPLIED = FindingKind(
    "setting-supplied", "info", "translation", "The provider needs a value that you did not set, so one is chosen."
)
SETTING_REFUSED = FindingKind(
    "setting-refused", "warning", "request", "The model is known to refuse or ignore a setting. It is sent anyway.",
    "Clear the setting. If the model accepts it by now, say so in the overrides in the lane's settings.",
)  # fmt: skip
SETTING_OUT_OF_RANGE = FindingKind(
    "setting-out-of-range", "error", "request",
    "A temperature or reasoning effort is out of the model's range. "
    "When Toolwire builds the request, it sends the nearest allowed value, and this is a warning.",
)  # fmt: skip
FORCED_CHOICE_REFUSED = FindingKind(
    "forced-choice-refused", "warning", "request",
    "The model is known to refuse a required or named tool choice. It is sent anyway.",
    "Set the tool choice to auto, and ask for the tool in the prompt.",
)  # fmt: skip
TOOLS_WITH_REASONING = FindingKind(
    "tools-with-reasoning", "warning", "request",
    "The model is known to refuse tools in this dialect while it reasons.",
    "Use the Responses dialect, or set the reasoning effort to none where the model allows that.",
)  # fmt: skip
KNOWN_TO_LEAK = FindingKind(
    "known-to-leak", "info", "model", "The model is reported to write tool calls into its text at times.",
    "In the lane's settings, keep “Recover calls written as text” on, and try “Ask for native calls”.",
)  # fmt: skip
FIELD_OVERRIDDEN = FindingKind(
    "field-overridden", "info", "request", "The extra JSON replaces or removes a field that was already in the body."
)
NUMBER_NOT_FINITE = FindingKind(
    "number-not-finite", "error", "request", "The request holds NaN or infinity, which JSON lacks; null is sent.",
    "Use a finite number or a string.",
)  # fmt: skip

# Raw requests

LEFT_OUT = FindingKind(
    "left-out", "info", "translation", "Toolwire has no place for a part of an imported request, so it is left out."
)
DEFAULT_CHANGED = FindingKind(
    "default-changed",
    "info",
    "translation",
    "An imported request relies on a field's default, and Toolwire sends a different value.",
)
FIELD_REFUSED = FindingKind(
    "field-refused", "error", "request", "The request, a message or a tool has a field that the provider refuses.",
    "Leave the field out.",
)  # fmt: skip
BLOCK_REFUSED = FindingKind(
    "block-refused", "error", "request", "A message or a result holds a kind of content that the model does not take."
)
WRONG_SHAPE = FindingKind(
    "wrong-shape", "error", "request", "A field is missing, or has a type or form that this endpoint does not take."
)
WRONG_TOOL_SHAPE = FindingKind(
    "wrong-tool-shape", "error", "request", "A tool or the tool choice is written in another API's format."
)
WRONG_DIALECT = FindingKind(
    "wrong-dialect", "error", "request", "The body is written for a different API than this endpoint's.",
    "Send it to the matching endpoint, or translate it.",
)  # fmt: skip
SCHEMA_NOT_ACCEPTED = FindingKind(
    "schema-not-accepted", "error", "schema", "A schema, as it is written, holds something that the provider refuses.",
    "See Toolwire's translation of the schema for a version that the provider accepts.",
)  # fmt: skip
