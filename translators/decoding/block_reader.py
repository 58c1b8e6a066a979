"""The shared part of dialects that stream numbered blocks: start, deltas, stop."""

from typing import Any

from translators.decoding.accumulator import Accumulator, AnyDraft
from translators.decoding.drafts import CallDraft, Draft
from translators.decoding.reader import Reader
from translators.decoding.wire_values import as_count, as_label


class BlockReader(Reader):
    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        self.blocks: dict[int | None, Draft] = {}
        self.latest: Draft | None = None
        # Arguments that came whole in a call's start. They count only if no delta follows.
        self._early_arguments: dict[CallDraft, Any] = {}

    def start_block(self, index: Any, draft: Draft) -> None:
        key, call = as_count(index), draft if isinstance(draft, CallDraft) else None
        holder = self.blocks.get(key)
        if key is None:
            self.reply.journal.irregular("A block has no index. It was placed by its order.", call)
        elif holder:
            self.reply.journal.irregular(f"Index {key} is reused for a new block. The two were kept apart.", call)
        if holder:
            self.end_block(holder)
        self.blocks[key] = self.latest = draft

    def adopt_block(self, index: Any, draft: AnyDraft) -> AnyDraft:
        """Place a block that was opened for a delta, because no start of its kind came."""
        self.reply.journal.irregular("A delta came for a block that was never started.")
        self.blocks[as_count(index)] = self.latest = draft
        return draft

    def is_repeated_start(self, index: Any, call_id: Any) -> bool:
        holder = self.blocks.get(as_count(index))
        if isinstance(holder, CallDraft) and holder.provider_id == as_label(call_id) and not holder.is_signalled:
            self.reply.journal.irregular("The call's start was sent again.", holder)
            return True
        return False

    def find_block(self, index: Any) -> Draft | None:
        if type(index) is int:
            return self.blocks.get(index)
        return self.blocks.get(as_count(index)) or self.latest

    def call_for_stray_arguments(self, index: Any) -> CallDraft:
        """Find a home for arguments whose index names no call."""
        calls = self.reply.calls.drafts
        if calls and not calls[-1].ended:
            draft = calls[-1]
            self.reply.journal.irregular("Arguments came under another index than their call's start.", draft)
        else:
            draft = self.reply.open_call(None, "")
            self.reply.journal.irregular("Arguments came for a call that was never started.", draft)
        self.blocks.setdefault(as_count(index), draft)
        return draft

    def hold_arguments(self, draft: CallDraft, arguments: Any) -> None:
        if arguments:
            self._early_arguments[draft] = arguments

    def end_block(self, draft: Draft | None) -> None:
        if isinstance(draft, CallDraft):
            self._release(draft)
        self.reply.end_draft(draft)

    def close(self) -> None:
        for draft in list(self._early_arguments):
            self._release(draft)

    def _release(self, draft: CallDraft) -> None:
        arguments = self._early_arguments.pop(draft, None)
        if arguments and not draft.fragments:
            self.reply.add_object_arguments(draft, arguments)
