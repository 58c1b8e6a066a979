"""What each target accepts, as data. Compiled from vendors' documents, SDKs and public bug reports."""

from dataclasses import replace
from typing import Literal

from translators.json_schema.evidence import Evidence, Fault
from translators.json_schema.keywords import COMBINATORS, words
from translators.json_schema.rewrites import arrays, objects, references, root, types, unions, values
from translators.json_schema.walk import Rewrite, Rules

_ROOT_COMBINATORS = frozenset(COMBINATORS)
_PLAIN_ROOT = _ROOT_COMBINATORS | words("enum const not")
_SCALARS = words("string number integer boolean null")
_COMMON_FORMATS = words("date-time date time duration email hostname ipv4 ipv6 uuid")
_BASICS = words("type title description properties required items enum anyOf")
_STRICT_BASICS = _BASICS | words("additionalProperties const $ref pattern format")
_NUMBER_BOUNDS = words("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf")
_NEVER_STRICT = words("oneOf not uniqueItems contains minContains maxContains")
_METASCHEMA: tuple[Fault, ...] = ("untyped-root", "invalid", "old-draft")

_DRAFT_2020: tuple[Rewrite, ...] = (values.update_exclusive_bounds, arrays.update_tuple)
_ONE_SCHEMA: tuple[Rewrite, ...] = (unions.merge_all_of, references.place_reference, unions.merge_all_of)
_STRICT: tuple[Rewrite, ...] = (
    *_ONE_SCHEMA,
    unions.one_of_to_any_of,
    unions.isolate_union,
    *_DRAFT_2020,
    arrays.flatten_tuple,
    unions.drop_false_schemas,
    types.infer_type,
    types.require_type,
    objects.drop_unknown_required,
)
_STRICT_CLOSED: tuple[Rewrite, ...] = (*_STRICT, objects.close_object, values.filter_keywords)

PLAIN = Rules(label="the provider", at_root=(root.make_plain_object,), before=(references.place_reference,))

# OpenAI compiles every pattern with Python's `re`, strict or not, and JavaScript's patterns may not compile there.
_NOT_IN_PYTHON = ("Unicode properties", "named groups")

OPENAI_RESPONSES = replace(
    PLAIN, label="OpenAI", before=(*PLAIN.before, values.filter_keywords), refused_in_patterns=_NOT_IN_PYTHON
)

OPENAI_CHAT = Rules(
    label="OpenAI",
    at_root=(root.make_plain_object, objects.add_properties),
    before=(references.place_reference, *_DRAFT_2020, arrays.add_any_items, values.filter_keywords),
    refused_in_patterns=_NOT_IN_PYTHON,
    refused_at_root=_PLAIN_ROOT,
    evidence=Evidence(
        faults=(*_METASCHEMA, "root-without-properties", "array-without-items"), root_keywords=_PLAIN_ROOT
    ),
)

DEEPSEEK = replace(OPENAI_CHAT, label="DeepSeek", evidence=Evidence(
    faults=("untyped-root", "empty-root", "invalid"), doubted_values=words("pattern")
))  # fmt: skip

OPENAI_STRICT = Rules(
    label="OpenAI strict mode",
    fallback="openai-chat",
    at_root=(root.make_plain_object,),
    before=_STRICT_CLOSED,
    after=(objects.require_every_property, types.nullable_to_type),
    accepted=_STRICT_BASICS | _NUMBER_BOUNDS | words("minLength maxLength minItems maxItems nullable $schema"),
    refused_at_root=_PLAIN_ROOT,
    references="definitions",
    reference_siblings=False,
    formats=_COMMON_FORMATS,
    refused_in_patterns=("lookaround", *_NOT_IN_PYTHON),
    schema_budget={
        "properties": 5000,
        "levels": 10,
        "enum_values": 1000,
        "characters": 120_000,
        "long_enum_characters": 15_000,
    },
    evidence=Evidence(
        faults=(
            *OPENAI_CHAT.evidence.faults,
            "open-object",
            "optional-property",
            "unknown-required",
            "untyped-value",
            "boolean-schema",
            "reference-siblings",
            "deep-reference",
        ),
        keywords=_NEVER_STRICT
        | words("allOf if then else minProperties maxProperties patternProperties propertyNames")
        | words("dependentRequired dependentSchemas unevaluatedProperties unevaluatedItems"),
        root_keywords=_PLAIN_ROOT,
        other_keywords="doubted",
    ),
)

DEEPSEEK_STRICT = replace(
    OPENAI_STRICT,
    label="DeepSeek strict mode",
    fallback="deepseek",
    accepted=_STRICT_BASICS | _NUMBER_BOUNDS | words("default nullable $schema"),
    formats=words("email hostname ipv4 ipv6 uuid"),
    schema_budget={},
    evidence=Evidence(
        faults=(*DEEPSEEK.evidence.faults, "open-object", "optional-property"),
        other_keywords="doubted",
        is_hearsay=True,
    ),
)

ANTHROPIC = Rules(
    label="Anthropic",
    at_root=(root.make_plain_object, root.check_parameter_names),
    before=(references.place_reference, *_DRAFT_2020),
    refused_at_root=_ROOT_COMBINATORS,
    parameter_names="[A-Za-z0-9_.-]{1,64}",
    evidence=Evidence(faults=(*_METASCHEMA, "empty-root"), root_keywords=_ROOT_COMBINATORS),
)

ANTHROPIC_STRICT = replace(
    ANTHROPIC,
    label="Anthropic strict mode",
    fallback="anthropic",
    before=_STRICT_CLOSED,
    after=(types.nullable_to_type,),
    accepted=_STRICT_BASICS | words("default minItems nullable $schema"),
    references="definitions",
    recursion=False,
    formats=_COMMON_FORMATS | {"uri"},
    enum_types=_SCALARS,
    refused_in_patterns=("lookaround", "backreferences", "word boundaries", "large repeats"),
    accepted_up_to={"minItems": 1},
    request_budget={"tools": 20, "optional_parameters": 24, "union_parameters": 16},
    evidence=replace(
        ANTHROPIC.evidence,
        faults=(
            *ANTHROPIC.evidence.faults,
            "open-object",
            "boolean-schema",
            "union-beside-type",
            "complex-all-of",
            "recursion",
        ),
        keywords=_NEVER_STRICT | _NUMBER_BOUNDS | words("minLength maxLength maxItems"),
        tolerated=words("allOf"),
        other_keywords="doubted",
    ),
)

BEDROCK = replace(ANTHROPIC, label="Bedrock", at_root=(root.make_plain_object,), parameter_names="")

BEDROCK_STRICT = replace(
    ANTHROPIC_STRICT,
    label="Bedrock strict mode",
    fallback="bedrock",
    at_root=BEDROCK.at_root,
    accepted=_STRICT_BASICS | words("default minItems nullable $schema minLength maxLength"),
    parameter_names="",
    evidence=replace(
        ANTHROPIC_STRICT.evidence, keywords=ANTHROPIC_STRICT.evidence.keywords - words("minLength maxLength")
    ),
)

XAI = Rules(
    label="xAI",
    at_root=(root.make_plain_object,),
    before=(
        *_ONE_SCHEMA,
        *_DRAFT_2020,
        unions.drop_false_schemas,
        unions.note_one_of_as_any_of,
        objects.open_free_form_object,
        values.filter_keywords,
        values.match_anywhere,
    ),
    refused=words("minContains maxContains"),
    unenforced=words("not if then else"),
    refused_at_root=_ROOT_COMBINATORS,
    references="definitions",
    recursion=False,
    formats=_COMMON_FORMATS - words("duration hostname") | {"uri"},
    other_formats="unenforced",
    refused_in_patterns=("lookaround", "backreferences", "word boundaries", "Unicode properties", "inline flags"),
    enforced_up_to={
        **dict.fromkeys(("minLength", "maxLength"), 2048),
        **dict.fromkeys(("minItems", "maxItems"), 256),
        **dict.fromkeys(("minProperties", "maxProperties"), 64),
    },
    evidence=Evidence(
        faults=("mixed-root-union", "boolean-schema"),
        keywords=words("minContains maxContains"),
        doubted_values=words("pattern"),
    ),
)

GEMINI_OPENAPI = Rules(
    label="Gemini's `parameters` field",
    at_root=(root.make_plain_object, root.omit_empty_parameters, root.check_parameter_names),
    before=(
        *_ONE_SCHEMA,
        unions.one_of_to_any_of,
        types.null_to_nullable,
        unions.isolate_union,
        *_DRAFT_2020,
        arrays.flatten_tuple,
        unions.drop_false_schemas,
        values.const_to_enum,
        types.infer_type,
        types.split_type_list,
        values.include_integer_bounds,
        arrays.add_string_items,
        objects.drop_unknown_required,
        objects.warn_of_empty_object,
        values.filter_keywords,
    ),
    accepted=_BASICS
    | words("format nullable default example pattern propertyOrdering minimum maximum")
    | words("minLength maxLength minItems maxItems minProperties maxProperties"),
    refused_at_root=_PLAIN_ROOT,
    omits_empty_parameters=True,
    references="inlined",
    formats=words("date-time enum int32 int64 float double"),
    enum_types=words("string"),
    parameter_names="[A-Za-z_][A-Za-z0-9_]{0,63}",
    evidence=Evidence(
        faults=("invalid", "old-draft", "type-list", "boolean-schema", "array-without-items", "unknown-required"),
        other_keywords="refused",
        doubted_values=words("format"),
        is_protobuf=True,
    ),
)

# This field ignores what it does not know, so those keywords are sent and reported.
GEMINI_JSON_SCHEMA = Rules(
    label="Gemini",
    at_root=(root.make_plain_object, root.check_recursion_ends),
    before=(
        *_ONE_SCHEMA,
        *_DRAFT_2020,
        unions.note_one_of_as_any_of,
        values.const_to_enum,
        values.include_integer_bounds,
        values.filter_keywords,
    ),
    unenforced=words("const not if then else exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern")
    | words("uniqueItems contains minContains maxContains minProperties maxProperties patternProperties propertyNames")
    | words("dependencies dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties"),
    refused_at_root=_ROOT_COMBINATORS,
    references="definitions",
    definition_keywords=("$defs",),
    reference_siblings=False,
    enum_types=_SCALARS - {"boolean"},
    evidence=Evidence(faults=("endless-recursion",)),
)

COHERE = replace(PLAIN, label="Cohere")

COHERE_STRICT = Rules(
    label="Cohere strict mode",
    fallback="cohere",
    at_root=(root.make_plain_object,),
    before=(*_STRICT, objects.require_one_property, values.filter_keywords),
    after=(types.nullable_to_type,),
    accepted=_STRICT_BASICS | words("nullable $schema"),
    refused_at_root=_PLAIN_ROOT,
    references="definitions",
    definition_keywords=("$defs",),
    formats=words("date-time date time uuid"),
    enum_types=_SCALARS,
    refused_in_patterns=("anchors", "lookaround"),
    request_budget={"properties": 200},
    evidence=Evidence(faults=("nothing-required",), other_keywords="doubted", doubted_values=words("format")),
)

# The server decodes a schema into fixed structs, except for the inside of `items`, which it keeps as it is.
OLLAMA = Rules(
    label="Ollama",
    at_root=(root.make_plain_object,),
    before=(
        *_ONE_SCHEMA,
        unions.one_of_to_any_of,
        *_DRAFT_2020,
        arrays.flatten_tuple,
        unions.drop_false_schemas,
        values.const_to_enum,
        values.filter_keywords,
    ),
    after=(types.nullable_to_type,),
    inside={"items": Rules(label="Ollama", at_root=(), before=(references.place_reference,), references="inlined")},
    accepted=_BASICS - {"title"} | {"nullable"},
    refused_at_root=_PLAIN_ROOT | {"description"},
    root_has_description=False,
    references="inlined",
)

SchemaRules = Literal[
    "plain", "openai-chat", "openai-strict", "anthropic", "anthropic-strict", "bedrock", "bedrock-strict", "xai",
    "gemini-openapi", "gemini-json-schema", "cohere", "cohere-strict", "ollama", "deepseek-strict", "openai-responses",
    "deepseek",
]  # fmt: skip
RULE_SETS = {
    "plain": PLAIN,
    "openai-chat": OPENAI_CHAT,
    "openai-responses": OPENAI_RESPONSES,
    "openai-strict": OPENAI_STRICT,
    "anthropic": ANTHROPIC,
    "anthropic-strict": ANTHROPIC_STRICT,
    "bedrock": BEDROCK,
    "bedrock-strict": BEDROCK_STRICT,
    "xai": XAI,
    "gemini-openapi": GEMINI_OPENAPI,
    "gemini-json-schema": GEMINI_JSON_SCHEMA,
    "cohere": COHERE,
    "cohere-strict": COHERE_STRICT,
    "ollama": OLLAMA,
    "deepseek": DEEPSEEK,
    "deepseek-strict": DEEPSEEK_STRICT,
}
