"""Respells a schema so that a target takes it, if that can be done without changing which arguments it accepts.

Translation may narrow a schema, as strict mode does when it closes an object. A fix goes into the author's own tool,
so it uses only the rewrites that are listed here.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from translators.findings import Finding
from translators.json_schema.keywords import CONSTRAINTS, DEFINITIONS, all_schemas, compact, words
from translators.json_schema.nodes import Node
from translators.json_schema.references import References
from translators.json_schema.rewrites import arrays, objects, root, types, unions, values
from translators.json_schema.rewrites.references import place_reference, send_definitions
from translators.json_schema.walk import Rewrite, Rules, Untranslatable, Walk
from translators.json_text import reload_json
from translators.pointers import resolve_pointer, split_pointer
from translators.values import JsonObject

# Finding the fewest rewrites takes a dozen walks. A larger schema gets every rewrite that applies.
_MAX_TRIMMED_CHARACTERS = 30_000
_BOOKKEEPING = words("$schema $id $anchor $comment title")
# These read the keywords beside them, or mean something else in another draft, so they are not safe to move.
_DELICATE = words(
    "unevaluatedItems unevaluatedProperties patternProperties if then else contains minContains maxContains "
    "dependencies dependentRequired dependentSchemas $dynamicRef $recursiveRef"
)
_OLD_DRAFTS = ("draft-04", "draft-06", "draft-07")


def _infer_type_from_values(node: Node, walk: Walk) -> None:
    """From any other keyword it would be a guess: `minLength` also accepts a number."""
    if "enum" in node or "const" in node:
        types.infer_type(node, walk)


def _split_types_without_null(node: Node, walk: Walk) -> None:
    """Null would become `nullable`, which JSON Schema does not know."""
    if "null" not in node.types:
        types.split_type_list(node, walk)


def _omit_open_parameters(node: Node, walk: Walk) -> None:
    if not any(node.children()):
        root.omit_empty_parameters(node, walk)


def _update_bounds_and_draft(node: Node, walk: Walk) -> None:
    has_flags = any(isinstance(node.get(keyword), bool) for keyword in ("exclusiveMinimum", "exclusiveMaximum"))
    values.update_exclusive_bounds(node, walk)
    if has_flags and "$schema" in walk.root:
        walk.give_up(walk.root, "$schema", "it names a JSON Schema draft in which exclusive bounds are true or false")


# Each of these keeps a schema's meaning, or else reports a warning.
_EXACT: tuple[Rewrite, ...] = (
    arrays.add_any_items,
    arrays.update_tuple,
    objects.add_properties,
    objects.open_free_form_object,
    unions.drop_false_schemas,
    unions.merge_all_of,
    unions.one_of_to_any_of,
    values.const_to_enum,
    values.filter_keywords,
    values.include_integer_bounds,
)
_OPTIONAL: dict[Rewrite, Rewrite] = {rewrite: rewrite for rewrite in _EXACT} | {
    root.omit_empty_parameters: _omit_open_parameters,
    types.infer_type: _infer_type_from_values,
    types.split_type_list: _split_types_without_null,
    values.update_exclusive_bounds: _update_bounds_and_draft,
}
# Without these, a reference could be left pointing at something that has moved.
_ALWAYS: dict[Rewrite, Rewrite] = {rewrite: rewrite for rewrite in (root.make_plain_object, place_reference)}


@dataclass(frozen=True)
class _Attempt:
    schema: JsonObject
    findings: tuple[Finding, ...]
    loss_count: int


def fix_schema(schema: JsonObject, rules: Rules, is_taken: Callable[[JsonObject], bool]) -> JsonObject | None:
    """A schema that means the same and that `is_taken`, with as few kinds of change as will do. None if none does."""
    references = References(schema)
    if references.limit_passed:
        return None
    chosen = {rewrite: _OPTIONAL[rewrite] for rewrite in (*rules.at_root, *rules.before) if rewrite in _OPTIONAL}
    best = _attempt(references, rules, chosen)
    if best is None or not is_taken(best.schema):
        return None
    for rewrite in list(chosen) if len(compact(best.schema)) <= _MAX_TRIMMED_CHARACTERS else ():
        fewer = {key: each for key, each in chosen.items() if key is not rewrite}
        attempt = _attempt(references, rules, fewer)
        if attempt and attempt.loss_count <= best.loss_count and is_taken(attempt.schema):
            best, chosen = attempt, fewer
    return None if best.loss_count or _is_unsafe(references, best) else best.schema


def _attempt(references: References, rules: Rules, chosen: dict[Rewrite, Rewrite]) -> _Attempt | None:
    allowed = chosen | _ALWAYS
    # What is sent but not enforced stays as it is, and so is no loss here.
    rules = replace(
        rules,
        before=tuple(allowed[rewrite] for rewrite in rules.before if rewrite in allowed),
        after=(),
        unenforced=frozenset(),
        enforced_up_to={},
        formats=None if rules.other_formats == "unenforced" else rules.formats,
    )
    try:
        walk = Walk("", references, rules)
        for rewrite in rules.at_root:
            if rewrite in allowed:
                allowed[rewrite](walk.root, walk)
        walk.visit(walk.root)
        send_definitions(walk.root, walk)
        schema = reload_json(compact(walk.root.render()))
    except (Untranslatable, RecursionError):
        return None
    return _Attempt(schema, walk.findings, sum(_loses_something(each, references.root) for each in walk.findings))


def _keyword_of(finding: Finding) -> str:
    return next(reversed(split_pointer(finding.pointer)), "")


def _loses_something(finding: Finding, schema: JsonObject) -> bool:
    if finding.severity != "info":
        return True
    if finding.change != "dropped":
        return False
    # A dropped constraint is only a note when it rules nothing out.
    is_idle = _keyword_of(finding) in _BOOKKEEPING | CONSTRAINTS
    return not is_idle and resolve_pointer(schema, finding.pointer) is not None


def _is_unsafe(references: References, attempt: _Attempt) -> bool:
    """Whether the changes could alter the meaning of a part that they do not touch."""
    schema, changed = references.root, set(map(_keyword_of, attempt.findings))
    parts = [part for part, _ in all_schemas(schema)]
    used = {keyword for part in parts for keyword in part}
    referrers = [part for part in parts if "$ref" in part]
    targets = {references.resolve(part["$ref"]) or "" for part in referrers}
    if "unevaluatedItems" in used or "unevaluatedProperties" in used:
        return True
    if "" in targets and schema.get("type") != "object":
        return True
    if not changed & {"$ref", "allOf", "$schema", "$id"}:
        return False
    # An old draft ignores `prefixItems`, and the rules beside a `$ref`.
    is_old = any(draft in str(schema.get("$schema")) for draft in _OLD_DRAFTS)
    if is_old and ("prefixItems" in used or any(len(CONSTRAINTS & part.keys()) > 1 for part in referrers)):
        return True
    is_root_merged = "allOf" in schema or "$ref" in schema
    if is_root_merged and any(split_pointer(target)[0] not in DEFINITIONS for target in targets if target):
        return True
    return bool(used & _DELICATE) or any("$id" in part for part in parts[1:])
