"""Plants an app's faults in a request of any dialect, in the reply that it repeats last."""

import copy
import json

from translators.parts import Reasoning, ToolCall, ToolResult
from translators.pointers import resolve_pointer, split_pointer
from translators.registry import DIALECTS
from translators.request_codec.tool_shapes import functions_of
from translators.request_codec.wire import levels, objects_in
from translators.requests.pairing import continues_stored_history
from translators.requests.parsing import read_request

_SIGNATURES = ("signature", "thoughtSignature", "thought_signature", "encrypted_content")


class NotApplicableError(Exception):
    """The request has nothing that this fault could spoil."""


def need(condition):
    if not condition:
        raise NotApplicableError
    return condition


class Request:
    """A copy of a body, with the parts of its last step with calls, and their results, each with its pointer."""

    def __init__(self, body, target):
        self.body = copy.deepcopy(body)
        self.reader = reader = read_request(body, target)[1]
        steps = [at for at, turn in enumerate(reader.turns) if turn.role == "assistant"]
        turns = reader.turns[steps[-1] :] if steps else reader.turns
        self.parts = [each for turn in turns for each in zip(turn.parts, turn.pointers, strict=True)]
        self.calls = [each for each in self.parts if isinstance(each[0], ToolCall) and not each[0].is_free_form]
        self.results = {part.call_id: at for part, at in self.parts if isinstance(part, ToolResult)}

    def at(self, pointer):
        return resolve_pointer(self.body, pointer)

    def call(self, position=-1):
        call, pointer = need(self.calls)[position]
        return call, pointer, need(self.results.get(call.id))

    def remove(self, *pointers):
        doomed = {id(self.at(pointer)) for pointer in pointers}
        for level in reversed(list(levels(self.body[split_pointer(pointers[0])[0]]))):
            for held in level:
                if isinstance(held, list):
                    held[:] = [item for item in held if id(item) not in doomed]
                elif held.get("tool_calls") == []:
                    del held["tool_calls"]

    def replace(self, pointer, old, new):
        for held in objects_in(self.at(pointer)):
            held.update({name: new for name, value in held.items() if value == old})

    def set_arguments(self, pointer, arguments):
        holder = next(held for held in objects_in(self.at(pointer)) if "name" in held)
        name = next((name for name in ("arguments", "args", "input") if name in holder), "args")
        as_text = isinstance(holder.get(name), str) and not isinstance(arguments, str)
        holder[name] = json.dumps(arguments) if as_text else arguments

    def two_calls(self):
        need(len(self.calls) > 1)
        first, second = self.call(0), self.call(1)
        need(first[0].arguments and second[0].arguments and first[0].arguments != second[0].arguments)
        return first, second

    def signatures(self):
        held = (each for part, at in self.parts if not isinstance(part, ToolResult) for each in objects_in(self.at(at)))
        profile = self.reader.profile
        need(self.calls and (profile.needs_call_signature or profile.needs_reasoning_signature))
        return need([(each, name) for each in held for name in _SIGNATURES if each.get(name)])


def lose_result(request):
    if request.calls:
        request.remove(request.call()[2])
    else:
        # The provider holds the call, and the app goes on to something else.
        need(request.results and continues_stored_history(request.body))
        request.body[DIALECTS[request.reader.target.dialect].parser.HISTORY_FIELD] = "Go on."


def lose_call(request):
    request.remove(request.call()[1])


def lose_parallel_call(request):
    need(len(request.calls) > 1)
    request.remove(*request.call()[1:])


def join_arguments(request):
    (first, at, _), (second, *places) = request.two_calls()
    request.set_arguments(at, first.arguments_text + second.arguments_text)
    request.remove(*places)


def overwrite_call(request):
    (first, at, _), (second, *places) = request.two_calls()
    need(first.provider_id or first.name != second.name)
    request.set_arguments(at, first.arguments | second.arguments)
    request.remove(*places)


def alter_arguments(request):
    call, at, _ = request.call()
    request.set_arguments(at, call.arguments | {next(iter(need(call.arguments))): "planted"})


def cut_arguments(request):
    call, at, _ = request.call()
    need(call.arguments)
    request.set_arguments(at, call.arguments_text[:-2])


def rename_call(request):
    call, *places = request.call()
    for at in places:
        request.replace(at, call.name, call.name * 2)


def change_id(request):
    call, *places = request.call()
    for at in places:
        request.replace(at, need(call.provider_id), "planted01")


def change_result_id(request):
    call, _, at = request.call()
    need(json.dumps(need(call.provider_id)) in json.dumps(request.at(at)))
    request.replace(at, call.provider_id, "planted01")


def drop_signature(request):
    for held, name in request.signatures():
        del held[name]


def alter_signature(request):
    held, name = request.signatures()[0]
    held[name] = held[name][:-8]


def drop_reasoning(request):
    profile = request.reader.profile
    reasoning = [each for each in request.parts if isinstance(each[0], Reasoning)]
    need(request.calls and reasoning)
    if field := profile.required_reasoning_field:
        need(request.at(reasoning[0][1]).pop(field, None))
    else:
        need(profile.needs_reasoning_signature or any("encrypted_content" in part.opaque for part, _ in reasoning))
        request.remove(*(at for _, at in reasoning))


def _loaded_tools(request):
    return [each.fields for each in functions_of(request.body) if not each.fields.get("defer_loading")]


def change_tool(request):
    need(_loaded_tools(request))[0]["description"] = "Planted."


def reorder_tools(request):
    need(len(tools := _loaded_tools(request)) > 1)
    first, second = dict(tools[0]), dict(tools[1])
    for fields, other in zip(tools, (second, first), strict=False):
        fields.clear()
        fields.update(other)


def change_system(request):
    text = need(next(filter(None, request.reader.system), ""))
    request.replace("", text, f"It is 12:01. {text}")


# Each with the code that it should get.
FAULTS = {
    lose_result: "call-unanswered",
    lose_call: "call-dropped",
    lose_parallel_call: "call-dropped",
    join_arguments: "calls-merged",
    overwrite_call: "calls-merged",
    alter_arguments: "arguments-altered",
    cut_arguments: "arguments-altered",
    rename_call: "call-renamed",
    change_id: "call-id-changed",
    change_result_id: "call-id-changed",
    drop_signature: "reasoning-dropped",
    drop_reasoning: "reasoning-dropped",
    alter_signature: "reasoning-altered",
    change_tool: "cache-lost",
    reorder_tools: "cache-lost",
    change_system: "cache-lost",
}


def planted(fault, turn):
    """The turn's body with the fault in it, or None if it cannot have that fault."""
    request = Request(turn.body, turn.target)
    try:
        fault(request)
    except NotApplicableError:
        return None
    return request.body
