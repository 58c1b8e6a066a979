"""The shared part of dialects that stream numbered blocks: start, deltas, stop."""

from typing import Any

from translators.reply_codec.accumulator import Accumulator, AnyBuffer
from translators.reply_codec.buffers import CallBuffer, PartBuffer
from translators.reply_codec.reader import ReplyReader
from translators.reply_codec.wire_values import as_count, as_label


class BlockReader(ReplyReader):
    def __init__(self, reply: Accumulator) -> None:
        super().__init__(reply)
        self.blocks: dict[int | None, PartBuffer] = {}
        self.latest: PartBuffer | None = None
        # Arguments that came whole in a call's start. They count only if no delta follows.
        self._early_arguments: dict[CallBuffer, Any] = {}

    def start_block(self, index: Any, buffer: PartBuffer) -> None:
        key, call = as_count(index), buffer if isinstance(buffer, CallBuffer) else None
        holder = self.blocks.get(key)
        if key is None:
            self.reply.log.irregular("A block has no index. Its position was taken from the order of arrival.", call)
        elif holder:
            self.reply.log.irregular(f"Index {key} is reused for a new block. The two were kept apart.", call)
        if holder:
            self.end_block(holder)
        self.blocks[key] = self.latest = buffer

    def adopt_block(self, index: Any, buffer: AnyBuffer) -> AnyBuffer:
        """Place a block that was opened for a delta, because no start of its kind came."""
        self.reply.log.irregular("A delta came for a block that was never started.")
        self.blocks[as_count(index)] = self.latest = buffer
        return buffer

    def is_repeated_start(self, index: Any, call_id: Any) -> bool:
        holder = self.blocks.get(as_count(index))
        if isinstance(holder, CallBuffer) and holder.provider_id == as_label(call_id) and not holder.is_signalled:
            self.reply.log.irregular("The event that starts the call was sent twice.", holder)
            return True
        return False

    def find_block(self, index: Any) -> PartBuffer | None:
        if type(index) is int:
            return self.blocks.get(index)
        return self.blocks.get(as_count(index)) or self.latest

    def call_for_stray_arguments(self, index: Any) -> CallBuffer:
        """Find a home for arguments whose index names no call."""
        calls = self.reply.calls.buffers
        if calls and not calls[-1].ended:
            buffer = calls[-1]
            self.reply.log.irregular(
                "A call's arguments came with a different index than the event that started it.", buffer
            )
        else:
            buffer = self.reply.open_call(None, "")
            self.reply.log.irregular("Arguments came for a call that was never started.", buffer)
        self.blocks.setdefault(as_count(index), buffer)
        return buffer

    def hold_arguments(self, buffer: CallBuffer, arguments: Any) -> None:
        if arguments:
            self._early_arguments[buffer] = arguments

    def end_block(self, buffer: PartBuffer | None) -> None:
        if isinstance(buffer, CallBuffer):
            self._release(buffer)
        self.reply.end_buffer(buffer)

    def close(self) -> None:
        for buffer in list(self._early_arguments):
            self._release(buffer)

    def _release(self, buffer: CallBuffer) -> None:
        arguments = self._early_arguments.pop(buffer, None)
        if arguments and not buffer.fragments:
            self.reply.add_object_arguments(buffer, arguments)
