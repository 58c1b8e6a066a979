"""What can be found while decoding a reply."""

from translators.findings.model import FindingKind

LEAKED_CALL = FindingKind(
    "leaked-call",
    "warning",
    "provider",
    "The model wrote a call into its text, in its own markup, and the provider did not turn it into a tool call.",
    "Check the provider's tool parser and chat template, "
    "or tell the model in the system prompt not to write calls as text.",
)
LEAKED_FRAGMENT = FindingKind(
    "leaked-fragment",
    "warning",
    "model",
    "The text has tool-call markup but no call that can be recovered. The text is kept.",
    "Run it again, or tell the model in the system prompt not to write calls as text. "
    "A client that waits for this call will hang.",
)
CALL_IN_REASONING = FindingKind(
    "call-in-reasoning",
    "warning",
    "provider",
    "The reply has no call, but its reasoning holds one. It is not recovered, as it may be only a draft.",
    "Check that the provider's reasoning parser ends the reasoning where a call begins, or turn reasoning off.",
)
MALFORMED_ARGUMENTS = FindingKind(
    "malformed-arguments",
    "error",
    "model",
    "A finished call's arguments do not parse as a JSON object. The text is kept and never repaired.",
    "Turn on strict mode, or send the parse error back as the call's result so that the model can try again.",
)
DUPLICATE_KEY = FindingKind(
    "duplicate-key",
    "warning",
    "model",
    "An object in the arguments has the same key twice. The last value is used.",
    "Parsers differ on which value wins. If the model wants several values, make the parameter an array.",
)
TRUNCATED = FindingKind(
    "truncated",
    "error",
    "request",
    "The token limit was hit.",
    "Raise the token limit or lower the reasoning effort: reasoning counts against the limit.",
)
STREAM_CUT = FindingKind(
    "stream-cut",
    "error",
    "provider",
    "The reply was cut off before the event that marks its end.",
    "Look for a timeout or a buffer limit in a proxy on the way. If this is a capture, check that it is complete.",
)
CALL_UNFINISHED = FindingKind(
    "call-unfinished",
    "error",
    "provider",
    "The reply stopped while a call was still being written.",
    "Do not run this call. Fix what stopped the reply, then ask again.",
)
CALL_VOIDED = FindingKind(
    "call-voided",
    "warning",
    "provider",
    "A call looked finished, but the reply then stopped for a reason that makes it unsafe to run.",
    "Wait for the stop reason before running any call.",
)
CALLS_MISSING = FindingKind(
    "calls-missing",
    "error",
    "provider",
    "The stop reason says that tools were called, but the reply holds no call.",
    "The provider's tool parser probably dropped the call. Try without streaming, or try another provider.",
)
EMPTY_REPLY = FindingKind(
    "empty-reply",
    "warning",
    "model",
    "The reply finished normally with no text and no call.",
    "Run it again. If it follows a tool result, send the result alone, with no text after it.",
)
IRREGULAR_STREAM = FindingKind(
    "irregular-stream",
    "warning",
    "provider",
    "The reply, streamed or not, does not follow its API's format. Toolwire worked around that.",
    "A stricter client may fail on this reply. Report it to the provider, with the frame.",
)
DUPLICATE_ID = FindingKind(
    "duplicate-id",
    "warning",
    "provider",
    "Two calls share an id. Both are kept, with the id as sent.",
    "Match results to calls by position, or give each call an id of your own before answering.",
)
UNKNOWN_TOOL = FindingKind(
    "unknown-tool",
    "error",
    "model",
    "The model called a tool that the request does not define. The call is kept.",
    "Answer with an error result that lists the tools, and check that the prompt names no other tool.",
)
PROVIDER_ERROR = FindingKind(
    "provider-error",
    "error",
    "provider",
    "The provider or a gateway reported a failure, or sent something that is not a reply.",
    "Try again. If it persists, check the provider's status page.",
)
BLOCKED = FindingKind(
    "blocked",
    "error",
    "provider",
    "A content filter stopped the prompt or the reply.",
    "Reword the prompt, the tool descriptions or the tool results, or change the provider's filter settings.",
)
MODEL_REFUSED = FindingKind(
    "model-refused",
    "warning",
    "model",
    "The model declined to answer, and said so in the API's refusal field instead of its text.",
    "Read the refusal field as well as the content: a client that reads only the content shows nothing.",
)
UNUSUAL_STOP = FindingKind(
    "unusual-stop",
    "info",
    "provider",
    "The reply stopped for a reason other than an answer, a call, a limit or a filter.",
    "If the turn was paused, send the conversation back unchanged to let it continue.",
)
UNREADABLE_FRAME = FindingKind(
    "unreadable-frame",
    "error",
    "provider",
    "A frame is damaged or is not a JSON object. It was skipped, so the reply may lack a piece.",
    "Look at the frame's bytes. A proxy that rewrites or re-chunks the body is the usual cause.",
)
UNKNOWN_EVENT = FindingKind(
    "unknown-event",
    "info",
    "provider",
    "A frame holds something that Toolwire does not read. It was skipped.",
    "Providers add events over time. The frame's bytes are kept.",
)
VALUE_REPLACED = FindingKind(
    "value-replaced",
    "warning",
    "provider",
    "Something in the reply was replaced: invalid UTF-8, half a surrogate pair, NaN, infinity or too deep nesting.",
    "The frame's bytes are kept as they came. A provider that splits a character between tokens is the usual cause.",
)
REPLY_TOO_LARGE = FindingKind(
    "reply-too-large",
    "error",
    "provider",
    "The reply passed the size limit. It is kept up to the limit.",
    "Set a token limit: the model is probably repeating itself.",
)
DECODER_FAILED = FindingKind(
    "decoder-failed",
    "error",
    "translation",
    "Toolwire failed on a part of the reply and went on with the rest.",
    "This is a bug in Toolwire. Please report it with the reply's bytes.",
)
