"""Runs the checks of a request's body: those that hold in any dialect, then the dialect's own."""

import re
from dataclasses import replace

from translators.findings import Finding, refusal_codes
from translators.findings import request_codes as codes
from translators.pointers import join_pointer
from translators.profiles import resolve_profile
from translators.providers import CUSTOM, provider_of
from translators.registry import DIALECTS
from translators.request_codec.review import Review, located, removing, setting
from translators.request_codec.tool_shapes import entries_of, functions_of, shape_of
from translators.target import Target
from translators.untyped import as_object, as_string
from translators.values import JsonObject


def review_body(body: JsonObject, target: Target, version: str = "") -> Review:
    label = provider_of(target).label
    review = Review(body, resolve_profile(target), label, target.model or label, version)
    _check_fields(review, DIALECTS[target.dialect].parser.HISTORY_FIELD)
    _check_tool_list(review)
    _check_temperature(review)
    for check in DIALECTS[target.dialect].checks:
        check(review)
    return review


def objections_to(body: JsonObject, target: Target) -> list[Finding]:
    """A custom endpoint may be a gateway, so what the dialect's vendor would refuse is noted for it."""
    version = as_string(target.profile_overrides.get("api_version"))
    findings = [objection.finding for objection in review_body(body, target, version).objections]
    if provider_of(target).id == CUSTOM:
        known = {(finding.code, finding.pointer) for finding in findings}
        for objection in review_body(body, replace(target, provider=None)).objections:
            if ((finding := objection.finding).code, finding.pointer) not in known:
                message = f"{finding.message} It is not known whether this endpoint has the same rule."
                findings.append(finding.model_copy(update={"severity": "info", "message": message}))
    return findings


def _check_fields(review: Review, history_field: str) -> None:
    profile = review.profile
    holders = [(review.body, "", profile.refused_fields, "with this model" * (review.model != review.label) or "here")]
    if names := profile.refused_message_fields:
        holders += [(message, at, names, "on a message") for message, at in located(review.body, history_field)]
    if names := profile.refused_tool_fields:
        holders += [(each.fields, each.pointer, names, "on a tool") for each in functions_of(review.body)]
    for holder, pointer, names, where in holders:
        for name in names:
            if holder.get(name) is not None:
                message = f"{review.label} refuses the field `{name}` {where}."
                review.add(codes.FIELD_REFUSED, message, join_pointer(pointer, name), removing(holder, name))


def _check_tool_list(review: Review) -> None:
    for holder, pointer in ((review.body, ""), (as_object(review.body.get("toolConfig")), "/toolConfig")):
        if holder.get("tools") == []:
            message = f"{review.label} refuses an empty list of tools."
            review.add(refusal_codes.EMPTY_TOOL_LIST, message, f"{pointer}/tools", removing(holder, "tools"))
    for entry in entries_of(review.body):
        kind = as_string(entry.fields.get("type"))
        if kind and shape_of(entry.fields) is None and re.fullmatch(review.profile.refused_tool_types, kind):
            message = f"{review.label} has no tool of the type {kind[:80]!r} at this endpoint."
            review.add(codes.SERVER_TOOL_REFUSED, message, entry.pointer, review.dropping(entry.fields))


def _check_temperature(review: Review) -> None:
    """It stands in the body itself, or in one of its groups of settings."""
    limit = review.profile.max_temperature
    groups = [(held, join_pointer("", name)) for name, held in review.body.items() if name.lower().endswith("config")]
    for holder, pointer in ((review.body, ""), *groups):
        value = as_object(holder).get("temperature")
        if limit is not None and isinstance(value, int | float) and not 0 <= value <= limit:
            nearest = limit if value > 0 else 0
            mend = setting(holder, "temperature", nearest, f"{nearest:g} is sent.")
            message = f"{review.model} takes a temperature from 0 to {limit:g}, not {value}."
            review.add(codes.SETTING_OUT_OF_RANGE, message, f"{pointer}/temperature", mend)
