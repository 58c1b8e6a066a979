"""The life of a call: its identity, and the verdict on it when it ends."""

from collections.abc import Iterable
from difflib import get_close_matches

from translators.aliases import tool_aliases
from translators.decoding.arguments import Arguments, read_arguments
from translators.decoding.drafts import CallDraft
from translators.decoding.journal import Journal
from translators.decoding.wire_values import excerpt, storable
from translators.events import CallEnded, CallStarted, CallWithdrawn
from translators.findings import Blame
from translators.findings import reply_codes as codes
from translators.parts import ToolCall
from translators.schema.arguments import check_arguments
from translators.target import Target
from translators.tool import Tool

_MERGED_CALLS_HINT = (
    "Keep one buffer per call, and start a new one when the id or the name changes. If the frames give neither, "
    "the host merged the calls: turn parallel calls off, or try without streaming."
)


class CallBook:
    def __init__(self, target: Target, tools: Iterable[Tool], journal: Journal) -> None:
        self._target = target
        self._journal = journal
        declared = list(tools)
        aliases = tool_aliases(declared, target) if declared else {}
        # A model may use either spelling, as the prompt can mention the authored one.
        self.tools = {tool.name: tool for tool in declared} | {aliases.get(t.name, t.name): t for t in declared}
        self.drafts: list[CallDraft] = []
        self._provider_ids: set[str] = set()
        # Whether the first call with each name and arguments was recovered from text.
        self._was_recovered: dict[tuple[str, str], bool] = {}

    def start(self, draft: CallDraft) -> None:
        self.drafts.append(draft)
        draft.id = f"call_{len(self.drafts)}"
        self.announce(draft)

    def announce(self, draft: CallDraft) -> None:
        name, journal = self._authored_name(draft), self._journal
        event = CallStarted(journal.frame, draft.part, draft.id, draft.provider_id, name, draft.recovered_from)
        journal.events.append(event)

    def withdraw(self, draft: CallDraft) -> None:
        """Take back the latest call."""
        self.drafts.pop()
        draft.is_withdrawn = True
        self._journal.events.append(CallWithdrawn(self._journal.frame, draft.part))

    def end(self, draft: CallDraft, arguments: Arguments, cut_by: tuple[str, Blame] | None = None) -> None:
        """Report on the call, then end it. `cut_by` says what stopped it early, and whose fault that was."""
        if cut_by and not arguments.value:
            arguments.value = None
        call = self._build(draft, arguments)
        self._check_identity(draft, is_whole=cut_by is None)
        self._check_text(draft, arguments, cut_by)
        self._check_echo(draft, call)
        if call.arguments is not None and (tool := self.tools.get(draft.name)):
            for finding in check_arguments(call, tool, self._target, self.tools.values()):
                self._journal.add(finding.model_copy(update={"frame": self._journal.frame, "call_id": call.id}))
        draft.ended = call
        self._journal.events.append(CallEnded(self._journal.frame, draft.part, call))

    def revise(self, draft: CallDraft) -> None:
        """Take in fragments that came after the call's end."""
        arguments = read_arguments(draft.fragments)
        self._check_text(draft, arguments, None)
        draft.ended = self._build(draft, arguments)

    def snapshot(self, draft: CallDraft) -> ToolCall:
        return draft.ended or self._build(draft, Arguments(draft.text))

    def _authored_name(self, draft: CallDraft) -> str:
        return self.tools[draft.name].name if draft.name in self.tools else draft.name

    def _build(self, draft: CallDraft, arguments: Arguments) -> ToolCall:
        return ToolCall(
            id=draft.id,
            provider_id=draft.provider_id,
            name=self._authored_name(draft),
            arguments_text=arguments.text,
            arguments=arguments.value,
            recovered_from=draft.recovered_from,
            opaque=storable(draft.opaque, arguments.replaced),
        )

    def _check_identity(self, draft: CallDraft, *, is_whole: bool) -> None:
        report = self._journal.report
        if draft.provider_id in self._provider_ids:
            message = f"Another call already has the id `{excerpt(draft.provider_id or '')}`."
            report(codes.DUPLICATE_ID, message, draft, frame=draft.frame)
        elif draft.provider_id:
            self._provider_ids.add(draft.provider_id)
        if not draft.name and is_whole:
            hint = "The host lost the name. Try without streaming, or another host."
            report(codes.UNKNOWN_TOOL, "The call has no name.", draft, frame=draft.frame, blame="provider", hint=hint)
        elif self.tools and draft.name not in self.tools and (is_whole or draft.fragments):
            message = f"`{excerpt(draft.name)}` is not a declared tool.{self._explain_name(draft.name)}"
            report(codes.UNKNOWN_TOOL, message, draft, frame=draft.frame)

    def _check_echo(self, draft: CallDraft, call: ToolCall) -> None:
        is_recovered = call.recovered_from is not None
        key = (call.name, "".join(call.arguments_text.split()))
        if self._was_recovered.setdefault(key, is_recovered) != is_recovered:
            message = f"The call to `{excerpt(call.name)}` came twice: as markup in the text and as a tool call."
            self._journal.irregular(
                message, draft, hint="Run it once. The host parsed the call but left its markup in."
            )

    def _explain_name(self, name: str) -> str:
        if name.startswith("multi_tool_use"):
            return " It is the wrapper that OpenAI's models use internally for parallel calls."
        if "<|" in name:
            return " The host left one of the model's control tokens in the name."
        nearest = get_close_matches(name[:128], self.tools, n=1)
        return f" The nearest is `{self.tools[nearest[0]].name}`." if nearest else ""

    def _check_text(self, draft: CallDraft, arguments: Arguments, cut_by: tuple[str, Blame] | None) -> None:
        report, subject = self._journal.report, f"The arguments of `{excerpt(self._authored_name(draft))}`"
        for mend in arguments.mends:
            self._journal.irregular(f"{subject} {mend}.", draft)
        for key in arguments.repeated_keys:
            report(codes.DUPLICATE_KEY, f"{subject} have the key `{excerpt(key)}` more than once.", draft)
        for what in sorted(arguments.replaced):
            report(codes.VALUE_REPLACED, f"The call held {what}, which was replaced.", draft)
        if arguments.objects:
            message = (
                f"{subject} are {arguments.objects} JSON objects back to back, `{{…}}{{…}}`: {arguments.problem}. "
                "Parallel calls were probably merged into one, with nothing on the wire to tell them apart."
            )
            frame = draft.second_object_frame or self._journal.frame
            report(codes.MALFORMED_ARGUMENTS, message, draft, blame="provider", hint=_MERGED_CALLS_HINT, frame=frame)
        elif cut_by:
            cause, blame = cut_by
            state = "parse, but the call was never closed" if arguments.value else "are incomplete"
            message = f"{subject} {state}: {cause} after {len(arguments.text):,} characters."
            report(codes.CALL_UNFINISHED, message, draft, blame=blame)
        elif arguments.value is None:
            report(codes.MALFORMED_ARGUMENTS, f"{subject} do not parse: {arguments.problem}.", draft)
