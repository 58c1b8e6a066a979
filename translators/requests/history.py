"""Fits a history to a target: every call answered in the next turn, legal ids and names, and no foreign state."""

from typing import Literal

from translators.aliases import call_id_alias, name_alias
from translators.conversation import Conversation, Message
from translators.findings import request_codes as codes
from translators.parts import Media, Native, Part, Reasoning, Text, ToolCall, ToolResult
from translators.profiles import is_issuer
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.request_codec.plan import Plan, SignatureRecord, Turn
from translators.request_codec.wire import as_text, parse_arguments
from translators.requests.media import MediaFitter
from translators.requests.pairing import (
    Place,
    continues_stored_history,
    continues_turn,
    is_async,
    pair_results,
    pointer_to,
)
from translators.requests.signatures import is_signed, unsigned_first_call

NATIVE_CALLS_LINE = "Call tools only through the native tool-calling interface. Never write a call as text or markup."
NOT_RUN = "This call was not run."
EMPTY_ERROR = "Error"
BRIDGE_TEXT = "OK."


def plan_history(conversation: Conversation, plan: Plan) -> None:
    plan.system = conversation.system
    if plan.system.isspace() and not plan.profile.takes_blank_text:
        plan.system = ""
        plan.report(codes.PART_DROPPED, _only_white_space(plan), pointer="/system", severity="info")
    history = _History(conversation, plan)
    for index, message in enumerate(conversation.messages):
        history.add_message(index, message)
    history.add_results([])
    history.add_moved_media()
    if plan.target.ask_for_native_calls and conversation.tools and NATIVE_CALLS_LINE not in plan.system:
        _extend_system(plan, NATIVE_CALLS_LINE)
        plan.report(codes.TEXT_ADDED, f"The system prompt now ends with: {NATIVE_CALLS_LINE}", pointer="/system")
    if not plan.turns and not continues_stored_history(plan.target.extra_body):
        _report_no_messages(plan)


def _report_no_messages(plan: Plan) -> None:
    if not (plan.system and plan.profile.takes_blank_text):
        plan.report(codes.NO_MESSAGES, "There is no message to send.", pointer="/messages")
        return
    sent = "only the system prompt is sent"
    if not plan.profile.system_as_message:
        plan.turns.append(Turn("user", [Text(text="")]))
        sent = "an empty one is sent with the system prompt"
    plan.report(codes.NO_MESSAGES, f"There is no message, so {sent}.", pointer="/messages", severity="warning")


def _only_white_space(plan: Plan) -> str:
    return f"{plan.label} refuses text that is only white space."


def _extend_system(plan: Plan, text: str) -> None:
    plan.system = "\n\n".join(filter(None, (plan.system, text)))


class _History:
    def __init__(self, conversation: Conversation, plan: Plan) -> None:
        self.messages = conversation.messages
        self.plan = plan
        self.profile = plan.profile
        self.dialect = DIALECTS[plan.target.dialect]
        self.pairing = pair_results(self.messages, joins_messages=self.profile.joins_messages)
        self.misplaced = set(self.pairing.misplaced)
        self.wire_ids: set[str] = set()
        self.names = dict(plan.tool_aliases)
        self.updates: dict[Place, list[Place]] = {}
        for result, call in self.pairing.updates.items():
            self.updates.setdefault(call, []).append(result)
        # Results that are sent where they stand, each with the wire id and name of its call.
        self.in_place: dict[Place, tuple[str, str]] = {}
        # The results for the turn in hand, which a second assistant message may still join.
        self.held: list[Part] = []
        self.media = MediaFitter(plan)
        # What must follow a planned result in a user message, by the result's identity, with its message's index.
        self.moved: dict[int, tuple[int, list[Part]]] = {}

    def add_message(self, index: int, message: Message) -> None:
        kept: dict[Place, Part] = {}
        results: list[Part] = []
        for position, part in enumerate(message.parts):
            place = (index, position)
            if not isinstance(part, ToolResult):
                if fitted := self._fit_part(part, place, kept):
                    kept[place] = fitted
            elif result := self._result_in_place(part, place):
                results.append(result)
        if results or not (self.profile.joins_messages and continues_turn(self.messages, index)):
            self.add_results(results)
        if not kept:
            return
        if message.role == "assistant":
            self._add_assistant(index, kept)
        elif message.role == "system":
            self._add_system(index, list(kept.values()))
        else:
            self._add_user(index, list(kept.values()))

    def add_results(self, later: list[Part]) -> None:
        results, self.held = self.held + later, []
        if not results:
            return
        if not self.plan.turns or self.plan.turns[-1].role != "tool":
            self.plan.turns.append(Turn("tool", []))
        self.plan.turns[-1].parts.extend(results)

    def add_moved_media(self) -> None:
        """Only now, since nothing may stand between the results of one turn."""
        if not self.moved:
            return
        turns, self.plan.turns = self.plan.turns, []
        for turn in turns:
            self.plan.turns.append(turn)
            if moved := [self.moved[id(result)] for result in turn.results if id(result) in self.moved]:
                self._add_user(moved[0][0], [part for _, parts in moved for part in parts])

    def _add_system(self, index: int, parts: list[Part]) -> None:
        text = Turn("system", parts).text
        if self.plan.turns and self.profile.takes_system_messages:
            self.plan.turns.append(Turn("system", [Text(text=text)]))
            return
        _extend_system(self.plan, text)
        if self.plan.turns:
            message = f"Message {index + 1} is a system message; its text is added to the system prompt."
            self.plan.report(codes.SYSTEM_MOVED, message, pointer=f"/messages/{index}")

    def _add_user(self, index: int, parts: list[Part]) -> None:
        turns = self.plan.turns
        if turns and turns[-1].role == "tool" and not self.profile.user_may_follow_result:
            turns.append(Turn("assistant", [Text(text=BRIDGE_TEXT)]))
            message = (
                f"{self.plan.label} refuses a user message after a result, "
                f"so the assistant message {BRIDGE_TEXT!r} is put between them."
            )
            self.plan.report(codes.TEXT_ADDED, message, pointer=f"/messages/{index}")
        turns.append(Turn("user", parts))

    def _add_assistant(self, index: int, kept: dict[Place, Part]) -> None:
        parts = list(kept.values())
        unsigned = unsigned_first_call(parts, self.plan.target)
        if unsigned is not None:
            opaque = parts[unsigned].opaque | (self.dialect.signing.placeholder or {})
            parts[unsigned] = parts[unsigned].model_copy(update={"opaque": opaque})
            self._replace(index, pointer_to(list(kept)[unsigned]), "a thought signature on this call", "a placeholder")
        field = self.profile.required_reasoning_field
        if field and self.plan.tools and not any(field in part.opaque for part in parts):
            parts.insert(0, Reasoning(opaque={field: ""}))
            self._replace(index, f"/messages/{index}", f"`{field}` on this turn", "an empty one")
        self.plan.turns.append(Turn("assistant", parts))
        answers = (self._answer(place, part) for place, part in kept.items() if isinstance(part, ToolCall))
        self.held += filter(None, answers)

    def _replace(self, index: int, pointer: str, needed: str, sent: str) -> None:
        self._record(index, pointer, "replaced")
        message = f"{self.plan.label} needs {needed} and the history has none that it can use, so {sent} is sent."
        self.plan.report(codes.SIGNATURE_REPLACED, message, pointer=pointer)

    def _record(self, index: int, pointer: str, fate: Literal["kept", "dropped", "replaced"]) -> None:
        self.plan.signatures[pointer] = SignatureRecord(pointer=pointer, issuer=self.messages[index].issuer, fate=fate)

    def _is_own(self, index: int) -> bool:
        message = self.messages[index]
        if message.role == "assistant":
            return is_issuer(self.plan.target, message.issuer)
        # A person's attachments are signed by nobody: they only need the dialect that they are spelled in.
        return message.issuer is not None and message.issuer.dialect == self.plan.target.dialect

    def _fit_part(self, part: Part, place: Place, earlier: dict[Place, Part]) -> Part | None:
        role, pointer = self.messages[place[0]].role, pointer_to(place)
        roles = {"text": (role,), "native": ("user", "assistant"), "media": ("user",)}
        if role not in roles.get(part.type, ("assistant",)):
            self.plan.report(codes.PART_DROPPED, f"A {role} message cannot hold a {part.type} part.", pointer=pointer)
            return None
        if isinstance(part, Media):
            return self.media.fit_part(part, self.messages[place[0]].issuer, pointer)
        if isinstance(part, Native) and part.kind in self.dialect.unsendable_calls:
            self.plan.report(
                codes.PART_DROPPED, "This call is left out, because its tool is not a function.", pointer=pointer
            )
            return None
        part = self._without_foreign_state(part, place)
        if self.messages[place[0]].issuer_assumed and self.dialect.is_stored_item(part.opaque):
            self.plan.names_stored_items = True
        if isinstance(part, ToolCall):
            return self._fit_call(part, place, earlier)
        if not isinstance(part, Text):
            return part if part.opaque else None
        if part.text.isspace() and not self.profile.takes_blank_text:
            self.plan.report(codes.PART_DROPPED, _only_white_space(self.plan), pointer=pointer, severity="info")
            return None
        # An item that has an id may be what a reasoning item needs after it.
        return part if part.text or is_signed(part) or part.opaque.get("id") else None

    def _without_foreign_state(self, part: Part, place: Place) -> Part:
        index, pointer = place[0], pointer_to(place)
        sent = self._is_own(index) and bool(part.opaque)
        if sent and isinstance(part, Reasoning) and self.profile.needs_reasoning_signature and not is_signed(part):
            self._record(index, pointer, "dropped")
            message = f"This reasoning has no signature, so {self.plan.label} would refuse it; it is left out."
            self.plan.report(codes.PART_DROPPED, message, pointer=pointer)
            return Reasoning()
        is_state = isinstance(part, Reasoning | Native) or is_signed(part)
        if is_state:
            self._record(index, pointer, "kept" if sent else "dropped")
        if sent or not (is_state or part.opaque):
            return part
        issuer = self.messages[index].issuer
        source = "elsewhere"
        if issuer:
            provider = PROVIDERS.get(issuer.provider)
            source = f"{provider.label if provider else issuer.provider} ({issuer.dialect})"
        if isinstance(part, Native):
            self.plan.report(codes.PART_DROPPED, f"The `{part.kind}` block from {source} is left out.", pointer=pointer)
        elif isinstance(part, ToolResult) and any(isinstance(value, list) for value in part.opaque.values()):
            message = f"Only the text and data of this result are sent; its blocks from {source} are left out."
            self.plan.report(codes.PART_DROPPED, message, pointer=pointer)
        elif isinstance(part, Reasoning):
            self.plan.report(codes.STATE_DROPPED, f"Reasoning from {source} is left out.", pointer=pointer)
        else:
            fields = ", ".join(f"`{name}`" for name in part.opaque)
            self.plan.report(
                codes.STATE_DROPPED,
                f"Left out, as it came from {source} and is of use only there: {fields}.",
                pointer=pointer,
            )
        return part.model_copy(update={"opaque": {}})

    def _fit_call(self, call: ToolCall, place: Place, earlier: dict[Place, Part]) -> ToolCall:
        text, arguments = call.arguments_text, call.arguments
        parsed = parse_arguments(text)
        if arguments is None:
            arguments = parsed
        if arguments is None:
            arguments = {"unparsed_arguments": text}
            fate = "as it is" if self.profile.takes_arguments_as_text else 'as {"unparsed_arguments": …}'
            message = f"The arguments of the call to {call.name!r} are not a JSON object; the text is sent {fate}."
            self.plan.report(codes.UNPARSED_ARGUMENTS, message, pointer=pointer_to(place))
        elif parsed != arguments or not (text.lstrip().startswith("{") or self._was_accepted(text, place)):
            text = as_text(arguments)
        siblings = {part.id for part in earlier.values() if isinstance(part, ToolCall)}
        wire_id, name = self._wire_id(call, place, siblings), self._wire_name(call.name, place)
        return call.model_copy(update={"id": wire_id, "name": name, "arguments_text": text, "arguments": arguments})

    def _was_accepted(self, text: str, place: Place) -> bool:
        """A parsed request may say "no arguments" as `null`, and goes back to its endpoint as it was."""
        return bool(text.strip()) and self.messages[place[0]].issuer_assumed and self._is_own(place[0])

    def _wire_id(self, call: ToolCall, place: Place, siblings: set[str]) -> str:
        own = self._is_own(place[0])
        if own and not call.provider_id and not self.profile.needs_call_ids:
            return ""
        wanted = call.provider_id or call.id
        # What an issuer was seen to send beats our record of its rule for ids.
        issued = own and bool(call.provider_id) and not self.messages[place[0]].issuer_assumed
        repeated = wanted in (siblings if own and not self.profile.needs_unique_call_ids else self.wire_ids)
        wire_id = wanted
        if repeated or not (issued or self.profile.takes_call_id(wanted)):
            wire_id = call_id_alias(call.id if repeated else wanted, self.wire_ids)
            reason = "is already in use" if repeated else f"has a form that {self.plan.label} refuses"
            message = f"The call id {wanted!r} {reason}; it is sent as {wire_id!r}."
            self.plan.report(codes.ID_ALIASED, message, pointer=pointer_to(place))
        self.wire_ids.add(wire_id)
        self.plan.call_ids[call.id] = wire_id
        return wire_id

    def _wire_name(self, name: str, place: Place) -> str:
        """A call may name a tool that has since been removed, or that the model made up."""
        if name in self.names:
            return self.names[name]
        if self.plan.target.as_authored or self.profile.takes_tool_name(name):
            return name
        self.names[name] = name_alias(name, self.profile, set(self.names.values()))
        message = f"The history calls {name!r}, a name that {self.plan.label} refuses; it is sent as "
        self.plan.report(codes.NAME_ALIASED, f"{message}{self.names[name]!r}.", pointer=pointer_to(place))
        return self.names[name]

    def _answer(self, place: Place, call: ToolCall) -> Part | None:
        """The result to send straight after a call. None where the target lets it come later."""
        answer = self.pairing.answers.get(place)
        if is_async(call):
            self.in_place |= dict.fromkeys([answer] if answer else [], (call.id, call.name))
            return None
        if answer is None:
            message = f"The call to {self.pairing.calls[place].name!r} has no result; an error result is sent for it."
            self.plan.report(codes.MISSING_RESULT, message, pointer=pointer_to(place), severity="warning")
            return self._fit_result(ToolResult(call_id="", content=NOT_RUN, is_error=True), place, call.id, call.name)
        if place in self.updates and self._is_own(answer[0]):
            self.in_place |= dict.fromkeys(self.updates[place], (call.id, call.name))
        elif place in self.updates:
            message = f"{self.plan.label} takes one result for a call, so only the last for {call.name!r} is sent."
            self.plan.report(codes.PART_DROPPED, message, pointer=pointer_to(answer))
            answer = self.updates[place][-1]
        if answer in self.misplaced:
            message = f"The result for {call.name!r} is moved up to follow its call."
            self.plan.report(codes.MISPLACED_RESULT, message, pointer=pointer_to(answer), severity="warning")
        return self._fit_result(self.pairing.results[answer], answer, call.id, call.name)

    def _result_in_place(self, result: ToolResult, place: Place) -> Part | None:
        """None for a result that is sent after its call, or not at all."""
        if place in self.pairing.orphans:
            return self._fit_orphan(result, place)
        if place in self.in_place:
            return self._fit_result(result, place, *self.in_place[place])
        if native := self.pairing.native_answers.get(place):
            if self._is_own(native[0]):
                return self._fit_result(result, place, result.call_id, result.name)
            message = "This result is left out with the call that it answers."
            self.plan.report(codes.PART_DROPPED, message, pointer=pointer_to(place))
        return None

    def _fit_orphan(self, result: ToolResult, place: Place) -> Part:
        if not continues_stored_history(self.plan.target.extra_body):
            self.plan.report(codes.ORPHAN_RESULT, self.pairing.orphans[place], pointer=pointer_to(place))
        wire_id = self.plan.call_ids.get(result.call_id, result.call_id)
        return self._fit_result(result, place, wire_id, self.names.get(result.name, result.name))

    def _fit_result(self, result: ToolResult, place: Place, wire_id: str, name: str) -> Part:
        moved: list[Part] = []
        if result.media:
            named, issuer = result.model_copy(update={"name": name}), self.messages[place[0]].issuer
            result, moved = self.media.fit_result(named, issuer, pointer_to(place))
        update: dict[str, object] = {"call_id": wire_id, "name": name}
        if result.is_error and not self.profile.has_error_flag:
            text = as_text(result.content)
            update |= {"is_error": False, "content": text if text.startswith("Error") else f"Error: {text}"}
            message = (
                f"{self.plan.label} cannot mark a tool result as an error in this API, "
                "so the result's text says that the call failed."
            )
            self.plan.report(codes.RESULT_REWRITTEN, message, pointer=pointer_to(place))
        elif result.is_error and not self.profile.takes_blank_text and not as_text(result.content).strip():
            update["content"] = EMPTY_ERROR
            message = f"{self.plan.label} refuses an error result with no text, so {EMPTY_ERROR!r} is sent."
            self.plan.report(codes.RESULT_REWRITTEN, message, pointer=pointer_to(place))
        fitted = self._without_foreign_state(result, place).model_copy(update=update)
        if moved:
            self.moved[id(fitted)] = place[0], moved
        return fitted
