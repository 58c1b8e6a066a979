"""Fits tools and the tool choice to a target."""

from collections import Counter

from translators.aliases import tool_aliases
from translators.conversation import Conversation, ToolChoice
from translators.findings import request_codes as codes
from translators.parts import Native, ToolCall
from translators.profiles import is_issuer
from translators.providers import CUSTOM, PROVIDERS, provider_of
from translators.request_codec.plan import Plan, PlannedTool
from translators.request_codec.tool_shapes import is_tool_search
from translators.request_codec.wire import objects_in
from translators.requests.provider_tools import IN_HISTORY
from translators.schema import TranslatedSchema, translate_schema
from translators.schema.sent import StrictPlan, plan_strictness, takes_strict_marks
from translators.tool import ServerTool, Tool
from translators.values import JsonObject

# One idea under two names: MCP's spelling, then the spellings that providers take.
_SAME_HINT = {"outputSchema": ("output_schema", "responseJsonSchema")}


def plan_tools(conversation: Conversation, plan: Plan) -> None:
    plan.tool_aliases = tool_aliases(conversation.tools, plan.target)
    plan.server_tools = [tool for tool in conversation.server_tools if _is_for_this_target(tool, plan)]
    tools = _not_sent_in_history(_plan_choice(conversation, plan), conversation, plan)
    if not tools and not plan.server_tools:
        return
    has_namespaces = "namespace" in plan.profile.tool_hints
    for (_, name), count in Counter((has_namespaces and tool.namespace, tool.name) for tool in tools).items():
        if count > 1:
            plan.report(codes.NAME_REPEATED, f"{count} tools are named {name!r}.", tool=name)
    for tool, (schema, strict) in zip(tools, _plan_schemas(tools, plan), strict=True):
        plan.tools.append(_plan_tool(tool, schema, strict, plan))
    _load_deferred_tools(conversation, plan)
    if plan.profile.has_parallel_switch:
        plan.parallel_calls = conversation.parallel_calls
    elif conversation.parallel_calls is False:
        message = f"{plan.label} cannot turn parallel calls off here, so the model may still make several."
        plan.report(codes.SETTING_NOT_SENT, message, pointer="/parallel_calls")


def _is_for_this_target(tool: ServerTool, plan: Plan) -> bool:
    """A custom endpoint may be a gateway to any provider, so only the dialect decides for it."""
    providers = {tool.issuer.provider, provider_of(plan.target).id} - {CUSTOM}
    if tool.issuer.dialect == plan.target.dialect and len(providers) < 2:
        return True
    provider = PROVIDERS.get(tool.issuer.provider)
    source = f"{provider.label if provider else tool.issuer.provider} ({tool.issuer.dialect})"
    plan.report(codes.SERVER_TOOL_NOT_SENT, f"`{tool.name}` is left out, because only {source} supports this tool.")
    return False


def _not_sent_in_history(tools: list[Tool], conversation: Conversation, plan: Plan) -> list[Tool]:
    loaded = {tool.name for tool in tools if tool.hints.get(IN_HISTORY)}
    sent = {
        fields["name"]
        for message in (conversation.messages if loaded else ())
        if is_issuer(plan.target, message.issuer)
        for part in message.parts
        if isinstance(part, Native)
        for fields in objects_in(part.opaque.get("tools"))
        if isinstance(fields.get("name"), str) and fields["name"] in loaded
    }
    for name in sorted(sent):
        message = f"{name!r} is sent as the history defines it. Edits to the tool reach other providers only."
        plan.report(codes.TOOL_IN_HISTORY, message, tool=name)
    return [tool for tool in tools if not (tool.name in sent and tool.hints.get(IN_HISTORY))]


def _load_deferred_tools(conversation: Conversation, plan: Plan) -> None:
    """Without the search that was meant to find them, the model would never see them."""
    had_search = any(is_tool_search(tool.definition) for tool in conversation.server_tools)
    if had_search and not any(is_tool_search(tool.definition) for tool in plan.server_tools):
        for tool in plan.tools:
            if tool.hints.pop("defer_loading", False):
                message = (
                    f"{tool.authored_name!r} is sent without `defer_loading`, "
                    "because the tool search that would load it is not sent."
                )
                plan.report(codes.HINT_NOT_SENT, message, tool=tool.authored_name)


def _plan_choice(conversation: Conversation, plan: Plan) -> list[Tool]:
    """Set the choice and return the tools to send, since leaving some out can stand in for a missing mode."""
    tools, choice, modes = list(conversation.tools), conversation.tool_choice, plan.profile.tool_choices
    chosen = [tool for tool in tools if tool.name == choice.name]
    place = {"pointer": "/tool_choice"}
    if choice.mode == "named" and not chosen and all(tool.name != choice.name for tool in plan.server_tools):
        plan.report(
            codes.CHOICE_UNKNOWN_TOOL,
            f"The tool choice names {choice.name!r}, but the request has no such tool.",
            **place,
        )
    elif choice.mode == "required" and not (tools or plan.server_tools):
        plan.report(
            codes.CHOICE_UNKNOWN_TOOL, "The tool choice requires a call, but the request has no tools.", **place
        )
    if not (tools or plan.server_tools) or choice.mode == "auto":
        return tools
    if choice.mode in modes:
        name = plan.tool_aliases.get(choice.name or "", choice.name or "") if choice.mode == "named" else None
        plan.choice = ToolChoice(mode=choice.mode, name=name)
        return tools
    lack = f"{plan.label} does not support the tool choice `{choice.mode}` here"
    has_calls = any(isinstance(part, ToolCall) for message in conversation.messages for part in message.parts)
    if choice.mode == "none" and not (has_calls and plan.profile.history_needs_tools):
        plan.report(codes.CHOICE_APPROXIMATED, f"{lack}, so no tools are sent.", **place)
        plan.server_tools = []
        return []
    if choice.mode != "named" or not chosen:
        plan.report(codes.CHOICE_NOT_SENT, f"{lack}, so the model decides whether to call a tool.", **place)
        return tools
    if "required" in modes:
        plan.choice = ToolChoice(mode="required")
        plan.report(
            codes.CHOICE_APPROXIMATED,
            f"{lack}, so only {choice.name!r} is sent, with the tool choice `required`.",
            **place,
        )
    else:
        plan.report(
            codes.CHOICE_NOT_SENT, f"{lack}. Only {choice.name!r} is sent, but the model might not call it.", **place
        )
    return chosen


def _plan_schemas(tools: list[Tool], plan: Plan) -> list[tuple[JsonObject | None, bool]]:
    """Each tool's schema as it is sent, and whether it is sent strict."""
    strictness = plan_strictness(tools, plan.target)
    _report_strictness(strictness, plan)
    if plan.target.as_authored:
        return [(tool.parameters or None, strict) for tool, strict in zip(tools, strictness.wanted, strict=True)]
    schemas: list[tuple[JsonObject | None, bool]] = []
    for tool, (rules_id, strict) in zip(tools, strictness.choices, strict=True):
        is_omitted = not tool.parameters and not plan.profile.needs_parameters
        result = TranslatedSchema("null") if is_omitted else translate_schema(tool, rules_id)
        plan.findings += result.findings
        schemas.append((result.schema, strict))
    return schemas


def _report_strictness(strictness: StrictPlan, plan: Plan) -> None:
    if plan.target.strict and plan.profile.strict_schema_rules is None:
        plan.report(codes.STRICT_NOT_SENT, f"{plan.label} has no strict mode here.")
    plan.findings += strictness.findings


def _plan_tool(tool: Tool, schema: JsonObject | None, strict: bool, plan: Plan) -> PlannedTool:
    name, description = plan.tool_aliases[tool.name], tool.description
    if name != tool.name:
        message = f"{plan.label} would refuse the name {tool.name!r}; it is sent as {name!r}."
        plan.report(codes.NAME_ALIASED, message, tool=tool.name)
    elif not plan.profile.takes_tool_name(name):
        plan.report(codes.NAME_REFUSED, f"{plan.label} is known to refuse a name like {name!r}.", tool=tool.name)
    if not description and plan.profile.needs_description:
        description = tool.name
        plan.report(
            codes.DESCRIPTION_SUPPLIED, f"{tool.name!r} has no description, so its name is sent as one.", tool=tool.name
        )
    if schema is None and plan.profile.needs_parameters:
        schema = {"type": "object", "properties": {}}
        message = f"{tool.name!r} has no parameters; an object with no properties is sent."
        plan.report(codes.PARAMETERS_SUPPLIED, message, tool=tool.name)
    return PlannedTool(tool.name, name, description, schema, strict, _plan_hints(tool, plan))


def _plan_hints(tool: Tool, plan: Plan) -> JsonObject:
    sent, unsent = {}, []
    for name, value in tool.hints.items():
        field = next((known for known in (name, *_SAME_HINT.get(name, ())) if known in plan.profile.tool_hints), None)
        if field:
            sent[field] = value
        elif name not in ("strict", IN_HISTORY):
            unsent.append(f"`{name}`")
        elif name == "strict" and value is True and not (plan.target.strict or takes_strict_marks(plan.profile)):
            reason = "has no strict mode here"
            if plan.profile.strict_schema_rules:
                reason = "has one strict setting for all tools, and it is off"
            message = f"{tool.name!r} is marked `strict`, but {plan.label} {reason}."
            plan.report(codes.HINT_NOT_SENT, message, tool=tool.name)
    if unsent:
        message = f"{tool.name!r} is sent without {', '.join(unsent)}: {plan.label} has no such field here."
        plan.report(codes.HINT_NOT_SENT, message, tool=tool.name)
    return sent
