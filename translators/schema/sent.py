"""The schema that a target is sent for a tool."""

from translators.profiles import resolve_profile
from translators.schema.keywords import compact
from translators.schema.translate import TranslatedSchema, translate_schema
from translators.target import Target
from translators.tool import Tool


def sent_schema(tool: Tool, target: Target) -> TranslatedSchema:
    if target.as_authored:
        return TranslatedSchema(compact(tool.parameters))
    return translate_schema(tool, resolve_profile(target).schema_rules)
