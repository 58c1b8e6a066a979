"""Warns of settings that a model is known to refuse. Nothing here changes a request."""

from collections.abc import Iterator

from translators.conversation import ToolChoice
from translators.findings import Finding
from translators.findings import request_codes as codes
from translators.profiles import resolve_profile
from translators.providers import provider_of
from translators.target import Target
from translators.untyped import as_object


def is_reasoning(target: Target) -> bool:
    if target.reasoning_effort:
        return target.reasoning_effort != "none"
    for fields in (target.extra_body, *map(as_object, target.extra_body.values())):
        if switch := as_object(fields.get("thinking")).get("type"):
            return bool(switch != "disabled")
    return resolve_profile(target).reasons_by_default


def check_settings(target: Target, choice: ToolChoice, tool_count: int) -> Iterator[Finding]:
    profile, effort = resolve_profile(target), target.reasoning_effort
    model = target.model or provider_of(target).label
    reasons = is_reasoning(target)
    refusals = {"refused": "", "refused-with-reasoning": " while it reasons"} if reasons else {"refused": ""}

    sampling = [name for name in ("temperature", "top_p", "top_k") if target.extra_body.get(name) is not None]
    for name in dict.fromkeys(["temperature"] * (target.temperature is not None) + sampling):
        is_default = name == "temperature" and target.extra_body.get(name, target.temperature) == 1
        if profile.temperature in refusals and not is_default:
            yield codes.SETTING_REFUSED.found(f"{model} refuses `{name}`{refusals[profile.temperature]}.")
        elif profile.temperature == "ignored":
            yield codes.SETTING_REFUSED.found(f"{model} accepts `{name}` but ignores it.", severity="info")
    if effort in profile.refused_efforts:
        yield codes.SETTING_REFUSED.found(f"{model} refuses the reasoning effort `{effort}`.")
    if not tool_count:
        return
    if choice.mode in ("required", "named") and profile.forced_choice in refusals:
        message = f"{model} refuses a forced tool choice{refusals[profile.forced_choice]}."
        yield codes.FORCED_CHOICE_REFUSED.found(message, pointer="/tool_choice")
    if reasons and not profile.tools_with_reasoning:
        yield codes.TOOLS_WITH_REASONING.found(f"{model} refuses tools in this dialect while reasoning is on.")
    if profile.max_tools is not None and tool_count > profile.max_tools:
        message = f"There are {tool_count} tools; {model} accepts at most {profile.max_tools}."
        yield codes.TOO_MANY_TOOLS.found(message, pointer="/tools")
    if profile.leaks_calls:
        yield codes.KNOWN_TO_LEAK.found(f"{model} is reported to write tool calls as text at times.")
