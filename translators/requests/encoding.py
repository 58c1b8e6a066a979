"""From a conversation to the exact bytes of a request. Problems become findings, so a user can always send anyway."""

import re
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
from translators.request_codec.tool_shapes import functions_of
from translators.requests.history import plan_history
from translators.requests.reviewing import review_body
from translators.requests.settings import check_settings
from translators.requests.tools import plan_tools
from translators.target import Target
from translators.values import JsonObject

# One mend can call for another, as when a message loses its only block.
_MENDING_ROUNDS = 3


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
    body, content = _serialise(_merge_extra(dialect.encode_body(plan), target.extra_body, "", plan), plan)
    body, content = _mend(body, content, plan)
    headers = _headers(body, plan)
    authored = {tool.name: tool.authored_name for tool in plan.tools if tool.schema is not None}
    return SentRequest(
        body=body,
        path=dialect.route.write(target.model.removeprefix(dialect.model_prefix), stream=target.stream),
        headers={"content-type": "application/json", **headers},
        findings=tuple(plan.findings),
        content=content,
        tool_aliases=plan.tool_aliases,
        call_ids=plan.call_ids,
        signatures=tuple(plan.signatures.values()),
        tool_pointers={
            authored[function.name]: function.schema[1]
            for function in functions_of(body)
            if function.name in authored and "tools" not in target.extra_body
        },
    )


def _check_target(plan: Plan) -> None:
    plan.findings += check_settings(plan.target, plan.choice, len(plan.tools))
    for reason in plan.profile.ignored_overrides:
        plan.report(codes.SETTING_NOT_SENT, f"One of the lane's overrides is ignored. {reason}.")
    if plan.target.legacy_functions and DIALECTS[plan.target.dialect].legacy_traits is None:
        plan.report(codes.SETTING_NOT_SENT, "Only Chat Completions has legacy functions; tools are sent as usual.")
    if plan.profile.history_needs_tools and not plan.tools and any(turn.calls for turn in plan.turns):
        message = f"{plan.label} refuses a history with calls when the request defines no tools."
        plan.report(codes.HISTORY_NEEDS_TOOLS, message, pointer="/tools")


def _mend(body: JsonObject, content: bytes, plan: Plan) -> tuple[JsonObject, bytes]:
    """Mend what the endpoint is known to refuse. What the extra JSON sets is only reported."""
    review = review_body(body, plan.target)
    for _ in range(0 if plan.target.as_authored else _MENDING_ROUNDS):
        mends = [(each.finding, each.mend) for each in review.objections if each.mend]
        if not mends:
            break
        review.apply_mends()
        body = {name: value for name, value in body.items() if value not in ({}, [])}
        unreported = Plan(plan.target, plan.profile, plan.label)
        body, content = _serialise(_merge_extra(body, plan.target.extra_body, "", unreported), unreported)
        review = review_body(body, plan.target)
        left = {(each.finding.message, each.finding.pointer) for each in review.objections}
        for finding, mend in mends:
            if (finding.message, finding.pointer) not in left:
                hint = "To send it anyway, use “Send as written”."
                plan.findings.append(_placed(finding, mend.outcome, severity="warning", hint=hint))
    plan.findings += (_placed(each.finding, "It is sent anyway.") for each in review.objections)
    return body, content


def _placed(finding: Finding, outcome: str, **changes: str) -> Finding:
    """The place goes into the words, because the pointers of encoding lead into the neutral conversation."""
    place = f" (at {finding.pointer})" if finding.pointer else ""
    message = f"{finding.message.removesuffix('.')}{place}. {outcome}"
    return finding.model_copy(update={"message": message, "pointer": "", **changes})


def _headers(body: JsonObject, plan: Plan) -> dict[str, str]:
    """The values are checked, since a capture or a file can supply them."""
    dialect, betas = DIALECTS[plan.target.dialect], plan.target.betas.strip()
    wanted = {dialect.version_header: dialect.choose_version(plan, body), dialect.beta_header: betas}
    if betas and not dialect.beta_header:
        plan.report(codes.SETTING_NOT_SENT, "This dialect has no header for beta features.", severity="info")
    checked = {}
    for header, value in filter(all, wanted.items()):
        if re.fullmatch(r"[\w., -]{1,2000}", value, re.ASCII):
            checked[header] = value.strip()
        else:
            message = f"`{header}` is not sent: it may hold only letters, digits, dots, hyphens and commas."
            plan.report(codes.SETTING_NOT_SENT, message)
    return checked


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
