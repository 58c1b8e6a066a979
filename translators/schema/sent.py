"""The schema that a target is sent for a tool."""

from collections.abc import Iterable

from translators.json_schema.keywords import compact
from translators.json_schema.translate import TranslatedSchema, translate_schema
from translators.profiles import resolve_profile
from translators.target import Target
from translators.tool import Tool


def sent_schema(tool: Tool, target: Target, tools: Iterable[Tool] = ()) -> TranslatedSchema:
    """`tools` are all of the request's: where strict mode is one switch, a misfit turns it off for the others."""
    if target.as_authored:
        return TranslatedSchema(compact(tool.parameters))
    profile = resolve_profile(target)
    is_one_switch = target.strict and profile.strict_scope == "request"
    translated = translate_schema(tool, profile.schema_rules)
    if is_one_switch and translated.strict_ok:
        others = (translate_schema(other, profile.schema_rules) for other in tools)
        if not all(other.strict_ok for other in others):
            return translate_schema(tool, profile.lenient_schema_rules)
    return translated
