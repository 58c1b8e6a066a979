"""The life of a call: its identity, and the verdict on it when it ends."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from translators.events import CallEnded, CallStarted, CallWithdrawn
from translators.findings import Blame, Finding
from translators.findings import reply_codes as codes
from translators.findings.schema_codes import ARGUMENTS_UNCHECKED
from translators.parts import ToolCall
from translators.reply_codec.arguments import Arguments, arguments_of
from translators.reply_codec.buffers import CallBuffer
from translators.reply_codec.callable_tools import CallableTools
from translators.reply_codec.event_log import EventLog
from translators.reply_codec.wire_values import excerpt, storable
from translators.tool import Tool

_MERGED_CALLS_HINT = (
    "Keep one buffer per call, and start a new one when the id or the name changes. If the frames give neither, "
    "the provider merged the calls: turn parallel calls off, or try without streaming."
)


# Takes a call whose arguments parsed, and the tool that it names.
ArgumentCheck = Callable[[ToolCall, Tool], Iterable[Finding]]


class CallBook:
    def __init__(self, tools: CallableTools, check: ArgumentCheck, log: EventLog) -> None:
        self.tools = tools
        self._check_arguments = check
        self._log = log
        self.buffers: list[CallBuffer] = []
        self._provider_ids: set[str] = set()
        # Whether the first call with each name and arguments was recovered from text.
        self._was_recovered: dict[tuple[str, str], bool] = {}

    def start(self, buffer: CallBuffer) -> None:
        self.buffers.append(buffer)
        buffer.id = f"call_{len(self.buffers)}"
        self.announce(buffer)

    def announce(self, buffer: CallBuffer) -> None:
        name, log = self._authored_name(buffer), self._log
        event = CallStarted(log.frame, buffer.part, buffer.id, buffer.provider_id, name, buffer.recovered_from)
        log.events.append(event)

    def withdraw(self, buffer: CallBuffer) -> None:
        """Take back the latest call."""
        self.buffers.pop()
        buffer.is_withdrawn = True
        self._log.events.append(CallWithdrawn(self._log.frame, buffer.part))

    def end(self, buffer: CallBuffer, arguments: Arguments, cut_by: tuple[str, Blame] | None = None) -> None:
        """Report on the call, then end it. `cut_by` says what stopped it early, and whose fault that was."""
        if cut_by and (buffer.is_free_form or not arguments.value):
            arguments.value = None
        call = self._build(buffer, arguments)
        self._check_identity(buffer, is_whole=cut_by is None)
        self._check_text(buffer, arguments, cut_by)
        self._check_echo(buffer, call)
        if call.arguments is not None and (tool := self.tools.find(buffer)):
            for finding in self._check_arguments(call, tool):
                self._log.add(finding.model_copy(update={"frame": self._log.frame, "call_id": call.id}))
        elif call.arguments is not None and self.tools.is_provider_defined(buffer):
            message = (
                "The arguments were not checked: "
                "this is one of the provider's own tools, and the request has no schema for it."
            )
            self._log.report(ARGUMENTS_UNCHECKED, message, buffer, severity="info", blame="nobody")
        buffer.ended = call
        self._log.events.append(CallEnded(self._log.frame, buffer.part, call))

    def revise(self, buffer: CallBuffer) -> None:
        """Take in fragments that came after the call's end."""
        arguments = arguments_of(buffer)
        self._check_text(buffer, arguments, None)
        buffer.ended = self._build(buffer, arguments)

    def snapshot(self, buffer: CallBuffer) -> ToolCall:
        return buffer.ended or self._build(buffer, Arguments(buffer.text))

    def _authored_name(self, buffer: CallBuffer) -> str:
        return tool.name if (tool := self.tools.find(buffer)) else buffer.name

    def _build(self, buffer: CallBuffer, arguments: Arguments) -> ToolCall:
        return ToolCall(
            id=buffer.id,
            provider_id=buffer.provider_id,
            name=self._authored_name(buffer),
            arguments_text=arguments.text,
            arguments=arguments.value,
            recovered_from=buffer.recovered_from,
            opaque=storable(buffer.opaque, arguments.replaced),
        )

    def _check_identity(self, buffer: CallBuffer, *, is_whole: bool) -> None:
        report = self._log.report
        if buffer.provider_id in self._provider_ids:
            message = f"Another call already has the id `{excerpt(buffer.provider_id or '')}`."
            report(codes.DUPLICATE_ID, message, buffer, frame=buffer.frame)
        elif buffer.provider_id:
            self._provider_ids.add(buffer.provider_id)
        if not buffer.name and is_whole:
            hint = "The provider lost the name. Try without streaming, or try another provider."
            report(codes.UNKNOWN_TOOL, "The call has no name.", buffer, frame=buffer.frame, blame="provider", hint=hint)
        elif self._is_undeclared(buffer) and (is_whole or buffer.fragments):
            message = f"`{excerpt(buffer.name)}` is not a declared tool.{self._explain_name(buffer.name)}"
            if buffer.name in self.tools.by_name:
                message = f"The namespace `{excerpt(buffer.namespace)}` has no tool `{excerpt(buffer.name)}`."
            report(codes.UNKNOWN_TOOL, message, buffer, frame=buffer.frame)

    def _is_undeclared(self, buffer: CallBuffer) -> bool:
        tools = self.tools
        return tools.are_known and not (buffer.is_free_form or tools.find(buffer) or tools.is_provider_defined(buffer))

    def _check_echo(self, buffer: CallBuffer, call: ToolCall) -> None:
        is_recovered = call.recovered_from is not None
        key = (call.name, "".join(call.arguments_text.split()))
        if self._was_recovered.setdefault(key, is_recovered) != is_recovered:
            message = f"The call to `{excerpt(call.name)}` came twice: as markup in the text and as a tool call."
            self._log.irregular(
                message, buffer, hint="Run it once. The provider parsed the call but left its markup in the text."
            )

    def _explain_name(self, name: str) -> str:
        if name.startswith("multi_tool_use"):
            return " It is the wrapper that OpenAI's models use internally for parallel calls."
        if "<|" in name:
            return " The provider left one of the model's control tokens in the name."
        nearest = get_close_matches(name[:128], self.tools.by_name, n=1)
        return f" The nearest is `{self.tools.by_name[nearest[0]].name}`." if nearest else ""

    def _check_text(self, buffer: CallBuffer, arguments: Arguments, cut_by: tuple[str, Blame] | None) -> None:
        report, subject = self._log.report, f"The arguments of `{excerpt(self._authored_name(buffer))}`"
        for mend in arguments.mends:
            self._log.irregular(f"{subject} {mend}.", buffer)
        for key in arguments.repeated_keys:
            report(codes.DUPLICATE_KEY, f"{subject} have the key `{excerpt(key)}` more than once.", buffer)
        for what in sorted(arguments.replaced):
            report(codes.VALUE_REPLACED, f"The call held {what}, which was replaced.", buffer)
        if arguments.objects:
            message = (
                f"{subject} are {arguments.objects} JSON objects back to back, `{{…}}{{…}}`: {arguments.problem}. "
                "Parallel calls were probably merged into one, with nothing on the wire to tell them apart."
            )
            frame = buffer.second_object_frame or self._log.frame
            report(codes.MALFORMED_ARGUMENTS, message, buffer, blame="provider", hint=_MERGED_CALLS_HINT, frame=frame)
        elif cut_by:
            cause, blame = cut_by
            state = "are valid JSON, but the call was never marked as finished" if arguments.value else "are incomplete"
            message = f"{subject} {state}: {cause} after {len(buffer.text):,} characters."
            report(codes.CALL_UNFINISHED, message, buffer, blame=blame)
        elif arguments.value is None:
            report(codes.MALFORMED_ARGUMENTS, f"{subject} do not parse: {arguments.problem}.", buffer)
