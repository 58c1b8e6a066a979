"""Finds what a target refuses in a schema as it was written. It goes by evidence, never by what translation changes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from translators.json_schema.evidence import Fault
from translators.json_schema.keywords import (
    COMBINATORS,
    CONSTRAINTS,
    COUNTS,
    DEFINITIONS,
    UNIONS,
    all_schemas,
    complaint_about,
    excerpt,
    listed_types,
    subschemas,
)
from translators.json_schema.references import References, required_names, why_unresolved
from translators.json_schema.rewrites.values import objection_to
from translators.json_schema.tally import COUNTED, tally
from translators.json_schema.walk import Rules
from translators.pointers import join_pointer, split_pointer
from translators.untyped import as_list, as_object
from translators.values import JsonObject


@dataclass(frozen=True)
class Refusal:
    pointer: str
    # Follows "refuses" or "may refuse".
    what: str
    is_sure: bool = True


@dataclass(frozen=True)
class _Site:
    schema: JsonObject
    pointer: str
    references: References

    @property
    def types(self) -> list[str]:
        return listed_types(self.schema.get("type"))

    @property
    def properties(self) -> JsonObject:
        return as_object(self.schema.get("properties"))

    @property
    def target(self) -> str | None:
        return self.references.resolve(self.schema.get("$ref"))

    def refusal(self, what: str, *steps: str, is_sure: bool = True) -> Refusal:
        return Refusal(join_pointer(self.pointer, *steps), what, is_sure)


def find_refusals(references: References, rules: Rules) -> list[Refusal]:
    """At most one for each place. The schema must be within the limits that `references` checks."""
    checks = [_CHECKS[fault] for fault in rules.evidence.faults]
    found = list(_at_root(_Site(references.root, "", references), rules))
    is_valid = True
    for schema, pointer in all_schemas(references.root):
        site = _Site(schema, pointer, references)
        found += (refusal for check in checks for refusal in check(site))
        found += (refusal for keyword in schema for refusal in _in_keyword(site, keyword, rules))
        is_valid &= not (rules.schema_budget and any(map(complaint_about, schema, schema.values())))
    if rules.schema_budget and is_valid:
        counts = tally(references.root)
        found += [
            Refusal("", f"{counts[name]:,} {COUNTED[name]}; it allows {limit:,}")
            for name, limit in rules.schema_budget.items()
            if counts[name] > limit
        ]
    by_place: dict[str, Refusal] = {}
    for refusal in found:
        if refusal.pointer not in by_place or refusal.is_sure > by_place[refusal.pointer].is_sure:
            by_place[refusal.pointer] = refusal
    return list(by_place.values())


def _at_root(root: _Site, rules: Rules) -> Iterator[Refusal]:
    evidence = rules.evidence
    if root.types and "object" not in root.types:
        yield root.refusal(
            f"a top-level `type` of {excerpt(root.schema['type'])}; arguments are always an object", "type"
        )
    for keyword in root.schema:
        is_sure = keyword in evidence.root_keywords
        if is_sure or (keyword in rules.refused_at_root and evidence.other_keywords != "ignored"):
            yield root.refusal(f"`{keyword}` at the top level", keyword, is_sure=is_sure)
    for name in root.properties if rules.parameter_names else ():
        if not re.fullmatch(rules.parameter_names, name):
            what = f"the parameter name {excerpt(name)}, which does not match {rules.parameter_names}"
            yield root.refusal(what, "properties", name, is_sure=False)


def _in_keyword(site: _Site, keyword: str, rules: Rules) -> Iterator[Refusal]:
    evidence, value = rules.evidence, site.schema[keyword]
    validates = "invalid" in evidence.faults
    if evidence.is_protobuf and _is_protobuf_spelling(keyword, value, rules):
        return
    if keyword in evidence.keywords:
        yield site.refusal(f"`{keyword}`", keyword)
    elif evidence.other_keywords == "refused" and not rules.accepts(keyword):
        yield site.refusal(f"`{keyword}`, a field that it does not know", keyword)
    elif complaint := complaint_about(keyword, value):
        # A metaschema knows nothing of `nullable`, and allows an empty `enum`.
        is_sure = validates and keyword != "nullable" and (keyword, value) != ("enum", [])
        yield site.refusal(f"a schema that is not valid: {complaint}", keyword, is_sure=is_sure)
    elif keyword == "$ref" and site.target is None:
        yield site.refusal(f"a broken reference: {why_unresolved(value)}", keyword, is_sure=bool(rules.fallback))
    elif not rules.accepts(keyword):
        if evidence.other_keywords == "doubted" and keyword in CONSTRAINTS - evidence.tolerated:
            yield site.refusal(f"`{keyword}`, which it does not support", keyword, is_sure=False)
    elif (keyword == "pattern" or evidence.other_keywords != "ignored") and (
        why := objection_to(keyword, value, rules)
    ):
        # The size of a repeat that is too large is our guess.
        is_sure = keyword not in evidence.doubted_values and "large repeats" not in why
        yield site.refusal(f"this `{keyword}`: it {why}", keyword, is_sure=is_sure)


def _is_protobuf_spelling(keyword: str, value: Any, rules: Rules) -> bool:
    camel = re.sub("_([a-z])", lambda match: match[1].upper(), keyword)
    is_quoted_count = camel in COUNTS and isinstance(value, str) and value.isdigit()
    return rules.accepts(camel) and (value is None or camel != keyword or is_quoted_count)


def _untyped_root(site: _Site) -> Iterator[Refusal]:
    if not site.pointer and site.schema and site.schema.get("type") != "object" and site.types in ([], ["object"]):
        yield site.refusal('a schema whose top level does not say `"type": "object"`')
    elif not site.pointer and len(site.types) > 1:
        yield site.refusal("a list of types at the top level", "type")


def _empty_root(site: _Site) -> Iterator[Refusal]:
    if not site.pointer and not site.schema:
        yield site.refusal('an empty schema; the top level must say `"type": "object"`')


def _root_without_properties(site: _Site) -> Iterator[Refusal]:
    others = ("properties", "additionalProperties", "patternProperties", "$ref", *COMBINATORS)
    if not site.pointer and site.types == ["object"] and site.schema.keys().isdisjoint(others):
        yield site.refusal("a top-level object without `properties`")


def _mixed_root_union(site: _Site) -> Iterator[Refusal]:
    for keyword in UNIONS if not site.pointer else ():
        branches = map(as_object, as_list(site.schema.get(keyword)))
        if any(branch.get("type") != "object" and "$ref" not in branch for branch in branches):
            yield site.refusal(
                f"`{keyword}` at the top level when one of its branches does not say that it is an object", keyword
            )


def _not_schemas(site: _Site) -> Iterator[Refusal]:
    for keyword, value, pointer in subschemas(site.schema, site.pointer):
        if keyword != "dependencies" and not isinstance(value, dict | bool):
            yield Refusal(pointer, f"{excerpt(value)} where a schema is expected")


def _old_draft(site: _Site) -> Iterator[Refusal]:
    if isinstance(site.schema.get("items"), list):
        yield site.refusal("a list in `items`; since draft 2020-12 a tuple is `prefixItems`", "items")
    for keyword in ("exclusiveMinimum", "exclusiveMaximum"):
        if isinstance(site.schema.get(keyword), bool):
            yield site.refusal(f"`{keyword}` as true or false; since draft 6 it is a number", keyword)


def _array_without_items(site: _Site) -> Iterator[Refusal]:
    if "array" in site.types and "items" not in site.schema:
        yield site.refusal("an array without `items`")


def _open_object(site: _Site) -> Iterator[Refusal]:
    if "object" in site.types and site.schema.get("additionalProperties") is not False:
        steps = ["additionalProperties"] * ("additionalProperties" in site.schema)
        yield site.refusal("an object without `additionalProperties: false`", *steps)


def _optional_property(site: _Site) -> Iterator[Refusal]:
    required = set(required_names(site.schema))
    for name in site.properties:
        if name not in required:
            yield site.refusal(
                f"the optional property {excerpt(name)}: `required` must list every property", "properties", name
            )


def _unknown_required(site: _Site) -> Iterator[Refusal]:
    if unknown := [name for name in required_names(site.schema) if name not in site.properties]:
        yield site.refusal(f"{excerpt(unknown)} in `required` without a definition in `properties`", "required")


def _nothing_required(site: _Site) -> Iterator[Refusal]:
    if "object" in site.types and not site.schema.get("required"):
        yield site.refusal("an object with no `required` property", is_sure=bool(site.properties))


def _untyped_value(site: _Site) -> Iterator[Refusal]:
    if site.pointer and site.schema.keys().isdisjoint(("type", "$ref", *COMBINATORS)):
        yield site.refusal("a value with no `type`", is_sure=site.schema.keys().isdisjoint(("enum", "const")))


def _boolean_schema(site: _Site) -> Iterator[Refusal]:
    for keyword, value, pointer in subschemas(site.schema, site.pointer):
        if isinstance(value, bool) and keyword in ("properties", "items", *UNIONS):
            yield Refusal(pointer, f"`{excerpt(value)}` where a schema is expected", keyword == "properties")


def _type_list(site: _Site) -> Iterator[Refusal]:
    if isinstance(site.schema.get("type"), list):
        yield site.refusal("a list in `type`", "type")


def _union_beside_type(site: _Site) -> Iterator[Refusal]:
    if "anyOf" in site.schema and not site.schema.keys().isdisjoint(("type", "properties")):
        yield site.refusal("`anyOf` beside `type` or `properties`", "anyOf")


def _complex_all_of(site: _Site) -> Iterator[Refusal]:
    members = list(map(as_object, as_list(site.schema.get("allOf"))))
    if len(members) > 1 and any(member.keys() & {"$ref", "anyOf", "allOf"} for member in members):
        yield site.refusal("an `allOf` of several schemas when one of them holds `$ref`, `anyOf` or `allOf`", "allOf")
    elif len({member["type"] for member in members if isinstance(member.get("type"), str)}) > 1:
        yield site.refusal("an `allOf` whose members have different types", "allOf")


def _reference_siblings(site: _Site) -> Iterator[Refusal]:
    if "$ref" in site.schema and (others := [f"`{name}`" for name in site.schema if not name.startswith("$")]):
        yield site.refusal(f"{', '.join(others)} beside `$ref`", "$ref")


def _deep_reference(site: _Site) -> Iterator[Refusal]:
    steps = split_pointer(site.target or "")
    if steps and (len(steps) != 2 or steps[0] not in DEFINITIONS):
        yield site.refusal("a `$ref` to anything but the whole schema or one of its top-level definitions", "$ref")


def _recursion(site: _Site) -> Iterator[Refusal]:
    if site.target in site.references.recursive:
        yield site.refusal("a recursive `$ref`", "$ref")


def _endless_recursion(site: _Site) -> Iterator[Refusal]:
    if not site.pointer and "" in site.references.endless:
        yield site.refusal("a `$ref` that leads back to itself through required properties only")


_CHECKS: dict[Fault, Callable[[_Site], Iterator[Refusal]]] = {
    "untyped-root": _untyped_root,
    "empty-root": _empty_root,
    "root-without-properties": _root_without_properties,
    "mixed-root-union": _mixed_root_union,
    "invalid": _not_schemas,
    "old-draft": _old_draft,
    "array-without-items": _array_without_items,
    "open-object": _open_object,
    "optional-property": _optional_property,
    "unknown-required": _unknown_required,
    "nothing-required": _nothing_required,
    "untyped-value": _untyped_value,
    "boolean-schema": _boolean_schema,
    "type-list": _type_list,
    "union-beside-type": _union_beside_type,
    "complex-all-of": _complex_all_of,
    "reference-siblings": _reference_siblings,
    "deep-reference": _deep_reference,
    "recursion": _recursion,
    "endless-recursion": _endless_recursion,
}
