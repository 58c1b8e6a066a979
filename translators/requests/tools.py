"""Fits tools and the tool choice to a target."""

from collections import Counter

from translators.aliases import tool_aliases
from translators.conversation import Conversation, ToolChoice
from translators.findings import request_codes as codes
from translators.parts import ToolCall
from translators.request_codec.plan import Plan, PlannedTool
from translators.schema import TranslatedSchema, check_request_budget, translate_schema
from translators.tool import Tool
from translators.values import JsonObject

# One idea under two names: MCP's spelling, then the spellings that providers take.
_SAME_HINT = {"outputSchema": ("output_schema", "responseJsonSchema")}


def plan_tools(conversation: Conversation, plan: Plan) -> None:
    plan.tool_aliases = tool_aliases(conversation.tools, plan.target)
    tools = _plan_choice(conversation, plan)
    if not tools:
        return
    for name, count in Counter(tool.name for tool in tools).items():
        if count > 1:
            plan.report(codes.NAME_REPEATED, f"{count} tools are named {name!r}.", tool=name)
    for tool, (schema, strict) in zip(tools, _plan_schemas(tools, plan), strict=True):
        plan.tools.append(_plan_tool(tool, schema, strict, plan))
    if plan.profile.has_parallel_switch:
        plan.parallel_calls = conversation.parallel_calls
    elif conversation.parallel_calls is False:
        message = f"{plan.label} has no switch for parallel calls here, so the model may still make several."
        plan.report(codes.SETTING_NOT_SENT, message, pointer="/parallel_calls")


def _plan_choice(conversation: Conversation, plan: Plan) -> list[Tool]:
    """Set the choice and return the tools to send, since leaving some out can stand in for a missing mode."""
    tools, choice, modes = list(conversation.tools), conversation.tool_choice, plan.profile.tool_choices
    chosen = [tool for tool in tools if tool.name == choice.name]
    place = {"pointer": "/tool_choice"}
    if choice.mode == "named" and not chosen:
        plan.report(codes.CHOICE_UNKNOWN_TOOL, f"The tool choice names {choice.name!r}, which is no tool.", **place)
    elif choice.mode == "required" and not tools:
        plan.report(codes.CHOICE_UNKNOWN_TOOL, "A call is required, but there are no tools.", **place)
    if not tools or choice.mode == "auto":
        return tools
    if choice.mode in modes:
        name = plan.tool_aliases.get(choice.name or "", choice.name or "") if choice.mode == "named" else None
        plan.choice = ToolChoice(mode=choice.mode, name=name)
        return tools
    lack = f"{plan.label} has no tool choice `{choice.mode}` here"
    has_calls = any(isinstance(part, ToolCall) for message in conversation.messages for part in message.parts)
    if choice.mode == "none" and not (has_calls and plan.profile.history_needs_tools):
        plan.report(codes.CHOICE_APPROXIMATED, f"{lack}, so no tools are sent.", **place)
        return []
    if choice.mode != "named" or not chosen:
        plan.report(codes.CHOICE_NOT_SENT, f"{lack}, so the model decides whether to call a tool.", **place)
        return tools
    if "required" in modes:
        plan.choice = ToolChoice(mode="required")
        plan.report(codes.CHOICE_APPROXIMATED, f"{lack}, so only {choice.name!r} is sent, as required.", **place)
    else:
        plan.report(codes.CHOICE_NOT_SENT, f"{lack}. Only {choice.name!r} is sent; the model may not call it.", **place)
    return chosen


def _plan_schemas(tools: list[Tool], plan: Plan) -> list[tuple[JsonObject | None, bool]]:
    """Each tool's schema as it is sent, and whether it is sent strict."""
    profile = plan.profile
    strict = plan.target.strict and profile.strict_schema_rules is not None
    if plan.target.strict and not strict:
        plan.report(codes.STRICT_NOT_SENT, f"{plan.label} has no strict mode here.")
    if plan.target.as_authored:
        return [(tool.parameters or None, strict) for tool in tools]
    translated = [_translate(tool, profile.schema_rules, plan) for tool in tools]
    misfits = [tool.name for tool, result in zip(tools, translated, strict=True) if not result.strict_ok]
    schemas: list[tuple[JsonObject | None, bool]] = []
    enforced: list[TranslatedSchema] = []
    for tool, result in zip(tools, translated, strict=True):
        relaxed = strict and (bool(misfits) if profile.strict_scope == "request" else not result.strict_ok)
        if not relaxed:
            enforced.append(result)
        elif result.strict_ok:
            message = (
                f"{tool.name!r} is sent without strict mode, which is all or nothing here: {misfits[0]!r} is unfit."
            )
            plan.report(codes.STRICT_NOT_SENT, message, tool=tool.name)
            result = _translate(tool, profile.lenient_schema_rules, plan)
        plan.findings += result.findings
        schemas.append((result.schema, strict and not relaxed))
    plan.findings += check_request_budget(enforced, profile.schema_rules)
    return schemas


def _translate(tool: Tool, rules_id: str, plan: Plan) -> TranslatedSchema:
    if not tool.parameters and not plan.profile.needs_parameters:
        return TranslatedSchema("null")
    return translate_schema(tool, rules_id)


def _plan_tool(tool: Tool, schema: JsonObject | None, strict: bool, plan: Plan) -> PlannedTool:
    name, description = plan.tool_aliases[tool.name], tool.description
    if name != tool.name:
        message = f"{plan.label} would refuse the name {tool.name!r}; it is sent as {name!r}."
        plan.report(codes.NAME_ALIASED, message, tool=tool.name)
    elif not plan.profile.takes_tool_name(name):
        plan.report(codes.NAME_REFUSED, f"{plan.label} is known to refuse a name like {name!r}.", tool=tool.name)
    if not description and plan.profile.needs_description:
        description = tool.name
        plan.report(codes.DESCRIPTION_SUPPLIED, f"{tool.name!r} has no description; its name is sent.", tool=tool.name)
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
        elif name != "strict":
            unsent.append(f"`{name}`")
        elif value is True and not plan.target.strict:
            message = f"{tool.name!r} is marked `strict`, but the target's own strict setting decides, and it is off."
            plan.report(codes.HINT_NOT_SENT, message, tool=tool.name)
    if unsent:
        message = f"{plan.label} has no field here for {', '.join(unsent)} of {tool.name!r}."
        plan.report(codes.HINT_NOT_SENT, message, tool=tool.name)
    return sent
