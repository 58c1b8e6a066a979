"""What can be found while translating a schema or checking arguments against it."""

from translators.findings.model import FindingKind

_CHECKED_LATER = "Toolwire still checks the model's arguments against your schema."

KEYWORD_REWRITTEN = FindingKind(
    "keyword-rewritten", "info", "translation", "A keyword was rewritten in a form that the provider accepts."
)
KEYWORD_DESCRIBED = FindingKind(
    "keyword-described",
    "warning",
    "translation",
    "A keyword was moved into the description: the model can read it, but nothing enforces it.",
    _CHECKED_LATER,
)
KEYWORD_DROPPED = FindingKind(
    "keyword-dropped", "warning", "translation", "A keyword was left out, so the model never sees it.", _CHECKED_LATER
)
KEYWORD_UNENFORCED = FindingKind(
    "keyword-unenforced", "warning", "translation", "A keyword was sent, but is not enforced.", _CHECKED_LATER
)
KEYWORD_ADDED = FindingKind(
    "keyword-added", "info", "translation", "The provider needs a keyword that the schema lacks, so it was supplied."
)
KEYWORD_INVALID = FindingKind(
    "keyword-invalid",
    "warning",
    "schema",
    "A keyword has a value that JSON Schema does not allow, so it was left out.",
    "Correct it, or send the schema untranslated to see how the provider reacts.",
)
REFERENCE_UNRESOLVED = FindingKind(
    "reference-unresolved",
    "warning",
    "schema",
    "A `$ref` points outside the schema, or at nothing. References are never fetched.",
    "Copy the definition into `$defs` and refer to it as `#/$defs/Name`.",
)
RECURSION_CUT = FindingKind(
    "recursion-cut",
    "warning",
    "translation",
    "The provider does not accept a recursive schema, so the recursion was cut where it starts to repeat.",
    "Spell out as many levels as you need, or use a flat list with parent ids.",
)
STRICT_UNAVAILABLE = FindingKind(
    "strict-unavailable",
    "warning",
    "schema",
    "Strict mode cannot express the schema, so the tool is sent without strict mode.",
)
STRICT_BUDGET_EXCEEDED = FindingKind(
    "strict-budget-exceeded",
    "error",
    "request",
    "The strict tools of one request add up to more than the provider allows.",
    "Switch some tools off, simplify them, or turn strict mode off.",
)
SCHEMA_REFUSED = FindingKind(
    "schema-refused",
    "error",
    "schema",
    "The provider is known to refuse part of the schema, and no rewrite would keep its meaning.",
)
SCHEMA_TOO_LARGE = FindingKind(
    "schema-too-large",
    "error",
    "schema",
    "The schema is past Toolwire's limit on nesting, or on size with its references inlined.",
    "Flatten the schema, or split the tool.",
)
SCHEMA_VIOLATION = FindingKind(
    "schema-violation", "error", "model", "A call's arguments break a rule of the schema as you wrote it."
)
ARGUMENTS_UNCHECKED = FindingKind(
    "arguments-unchecked",
    "warning",
    "schema",
    "A call's arguments could not be checked, because the schema is broken or not known, or a check gave up.",
)
