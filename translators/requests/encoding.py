"""From a conversation to the exact bytes of a request. Problems become findings, so a user can always send anyway."""

from dataclasses import dataclass

from translators.conversation import Conversation
from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.json_text import dump_json, load_json, reload_json
from translators.pointers import join_pointer
from translators.profiles import resolve_profile
from translators.providers import provider_of
from translators.registry import DIALECTS
from translators.request_codec.plan import Plan, SignatureRecord
from translators.requests.history import plan_history
from translators.requests.settings import check_settings
from translators.requests.tools import plan_tools
from translators.target import Target
from translators.values import JsonObject


@dataclass(frozen=True)
class SentRequest:
    body: JsonObject
    # Goes after the base URL: see `request_url`.
    path: str
    # Without the key: see `key_header`.
    headers: dict[str, str]
    # Pointers lead into the neutral conversation, or into the authored schema when `tool` is set.
    findings: tuple[Finding, ...]
    # The body as the UTF-8 bytes to send.
    content: bytes
    # Authored name to sent name.
    tool_aliases: dict[str, str]
    # Neutral id to the id on the wire. A call that is sent without an id is not here.
    call_ids: dict[str, str]
    signatures: tuple[SignatureRecord, ...]
    # Authored name to the JSON pointer of its schema in the body. A tool sent without a schema is not here.
    tool_pointers: dict[str, str]


def encode_request(conversation: Conversation, target: Target) -> SentRequest:
    plan = Plan(target, resolve_profile(target), provider_of(target).label)
    plan_tools(conversation, plan)
    plan_history(conversation, plan)
    _check_target(plan)
    dialect = DIALECTS[target.dialect]
    spelled = dialect.encode_body(plan)
    body, content = _serialise(_merge_extra(spelled.body, target.extra_body, "", plan), plan)
    return SentRequest(
        body=body,
        path=dialect.route.write(target.model.removeprefix(dialect.model_prefix), stream=target.stream),
        headers={"content-type": "application/json", **spelled.headers},
        findings=tuple(plan.findings),
        content=content,
        tool_aliases=plan.tool_aliases,
        call_ids=plan.call_ids,
        signatures=tuple(plan.signatures.values()),
        tool_pointers={
            tool.authored_name: spelled.schema_pointer.format(position)
            for position, tool in enumerate(plan.tools)
            if tool.schema is not None and "tools" not in target.extra_body
        },
    )


def _check_target(plan: Plan) -> None:
    plan.findings += check_settings(plan.target, plan.choice, len(plan.tools))
    for reason in plan.profile.ignored_overrides:
        plan.report(codes.SETTING_NOT_SENT, f"A profile override is ignored. {reason}.")
    if plan.target.legacy_functions and DIALECTS[plan.target.dialect].legacy_traits is None:
        plan.report(codes.SETTING_NOT_SENT, "Only Chat Completions has legacy functions; tools are sent as usual.")
    if plan.profile.history_needs_tools and not plan.tools and any(turn.calls for turn in plan.turns):
        message = f"{plan.label} refuses a history with calls when the request defines no tools."
        plan.report(codes.HISTORY_NEEDS_TOOLS, message, pointer="/tools")


def _merge_extra(body: JsonObject, extra: JsonObject, pointer: str, plan: Plan) -> JsonObject:
    """Objects merge, anything else replaces, and null removes a field that is there."""
    merged = dict(body)
    for name, value in extra.items():
        place = join_pointer(pointer, name)
        if isinstance(value, dict) and isinstance(body.get(name), dict) and _same_kind(value, body[name]):
            merged[name] = _merge_extra(body[name], value, place, plan)
            continue
        merged[name] = value
        if name in body and value != body[name]:
            if value is None:
                del merged[name]
            plan.report(codes.FIELD_OVERRIDDEN, f"The extra JSON {'removes' if value is None else 'replaces'} {place}.")
    return merged


def _same_kind(extra: JsonObject, field: JsonObject) -> bool:
    """Objects of different `type` have different fields, and a blend of the two would be neither."""
    return "type" not in extra or "type" not in field or extra["type"] == field["type"]


def _serialise(body: JsonObject, plan: Plan) -> tuple[JsonObject, bytes]:
    """Return the body read back from its JSON, so that it shares nothing with the conversation, and the bytes."""
    try:
        text = dump_json(body, allow_nan=False)
    except ValueError:
        constants: list[str] = []
        text = dump_json(load_json(dump_json(body), non_finite=constants.append), allow_nan=False)
        plan.report(codes.NUMBER_NOT_FINITE, f"JSON has no {constants[0]}; null is sent in its place.")
    # A lone surrogate has no UTF-8 form; its backslash escape is also its JSON escape.
    return reload_json(text), text.encode(errors="backslashreplace")
