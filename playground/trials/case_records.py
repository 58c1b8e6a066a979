"""A case as the fields of one row or one JSON line, in both directions."""

from typing import Any

from pydantic import ValidationError

from playground.base.json_values import same_json
from playground.sessions.case import Case, user_message
from playground.sessions.expectation import MAX_EXPECTED_CALLS, Expectation
from playground.trials.case_tables import COLUMNS
from playground.trials.judging import expect_call
from translators.errors import InputError
from translators.json_text import JsonError, Pairs, load_json
from translators.limits import MAX_NESTING
from translators.pointers import join_pointer, split_pointer
from translators.values import JsonObject

FIELDS = (*COLUMNS, "messages", "expectation")
# In the `tool` column, for a case with no expectation among cases that have one.
ANY_TOOL = "*"


def load_object(text: str, what: str, max_nesting: int = MAX_NESTING) -> JsonObject:
    try:
        value = load_json(text, max_nesting=max_nesting, surrogates="refuse", on_repeats=_refuse_repeats)
    except JsonError as error:
        raise InputError(f"{what} must be a JSON object, but is not valid JSON: {error.cause}.") from error
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object, in curly brackets.")
    return value


def _refuse_repeats(pairs: Pairs) -> None:
    seen: set[str] = set()
    for key, _ in pairs:
        if key in seen:
            raise InputError(f"The key `{key[:60]}` is given twice. Remove one.")
        seen.add(key)


def parse_case(fields: JsonObject) -> Case:
    """Its id is a new one."""
    for whole, short in (("messages", "message"), ("expectation", "tool"), ("expectation", "arguments")):
        if whole in fields and short in fields:
            raise InputError(f"Give either `{whole}` or `{short}`, not both.")
    name = fields.get("name")
    given = {
        "name": str(name) if type(name) is int else _text_in(fields, "name"),
        "messages": _messages_in(fields),
        "expectation": fields["expectation"] if "expectation" in fields else _expectation_in(fields),
    }
    try:
        case = Case.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"`{join_pointer('', *fault['loc'])[1:200]}` cannot be used. {fault['msg']}.") from error
    if case.expectation and len(case.expectation.calls) > MAX_EXPECTED_CALLS:
        raise InputError(f"An expectation can hold up to {MAX_EXPECTED_CALLS} calls.")
    return case


def arguments_in(fields: JsonObject) -> JsonObject:
    arguments = fields.get("arguments")
    if isinstance(arguments, str):
        return load_object(arguments, "`arguments`") if arguments.strip() else {}
    if arguments is not None and not isinstance(arguments, dict):
        raise InputError("`arguments` must be a JSON object, in curly brackets.")
    return arguments or {}


def _text_in(fields: JsonObject, name: str) -> str:
    value = fields.get(name)
    if value is not None and not isinstance(value, str):
        raise InputError(f"`{name}` must be text, in double quotes.")
    return value or ""


def _messages_in(fields: JsonObject) -> list[Any]:
    if "messages" in fields:
        if not isinstance(messages := fields["messages"], list) or not messages:
            raise InputError("`messages` must be a list of one or more messages.")
        return [_with_parts(message) for message in messages]
    if not (text := _text_in(fields, "message")).strip():
        raise InputError("This case has no `message`. Write one, or remove the line.")
    return [user_message(text)]


def _with_parts(message: Any) -> Any:
    """People write a history with `role` and `content`."""
    if isinstance(message, dict) and message.keys() == {"role", "content"} and message["role"] != "tool":
        return {"role": message["role"], "parts": [{"type": "text", "text": message["content"]}]}
    return message


def _expectation_in(fields: JsonObject) -> Expectation | None:
    tool, arguments = _text_in(fields, "tool").strip(), arguments_in(fields)
    if tool not in ("", ANY_TOOL):
        return Expectation(calls=(expect_call(tool, arguments),))
    if arguments:
        raise InputError("This case has `arguments` but names no `tool`. Name the tool, or remove the arguments.")
    return Expectation() if "tool" in fields and not tool else None


def fields_of(case: Case) -> JsonObject:
    """In the short fields where they say all of it, and otherwise in `messages` or `expectation`."""
    fields: JsonObject = {"name": case.name} if case.name else {}
    if case.message and case.message.strip():
        fields["message"] = case.message
    else:
        fields["messages"] = [message.model_dump(mode="json") for message in case.messages]
    if case.expectation:
        fields |= _short_form(case.expectation) or {"expectation": case.expectation.model_dump(mode="json")}
    return fields | {"id": case.id}


def _short_form(expectation: Expectation) -> JsonObject | None:
    """None unless it reads back as the same expectation."""
    if not expectation.calls:
        return {"tool": ""}
    call = expectation.calls[0]
    arguments: JsonObject = {}
    for rule in call.arguments:
        steps, holder = split_pointer(rule.pointer), arguments
        if not 0 < len(steps) < MAX_NESTING:
            return None
        for step in steps[:-1]:
            if not isinstance(holder.get(step), _Branch):
                holder[step] = _Branch()
            holder = holder[step]
        holder[steps[-1]] = rule.value
    fields = {"tool": call.name, "arguments": {key: _with_lists(value) for key, value in arguments.items()}}
    again = _expectation_in(fields) if call.name.strip() not in ("", ANY_TOOL) else None
    return fields if again and same_json(_rules_by_pointer(again), _rules_by_pointer(expectation)) else None


class _Branch(dict[str, Any]):
    """An object or array that pointers pass through, unlike one that is a rule's value."""


def _with_lists(value: Any) -> Any:
    if not isinstance(value, _Branch):
        return value
    members = {key: _with_lists(item) for key, item in value.items()}
    return list(members.values()) if list(members) == list(map(str, range(len(members)))) else members


def _rules_by_pointer(expectation: Expectation) -> list[Any]:
    return [
        [call.name, len(call.arguments), {rule.pointer: [rule.match, rule.value] for rule in call.arguments}]
        for call in expectation.calls
    ]
