"""What every dialect's reader is: frames' JSON in, calls on the accumulator out."""

from abc import ABC, abstractmethod

from translators.reply_codec.accumulator import Accumulator
from translators.values import JsonObject


class ReplyReader(ABC):
    # What ends a whole reply, for the finding that says it never came.
    terminal: str
    # The tools that the provider defines and the caller runs.
    provider_defined: tuple[str, ...] = ()
    # Server tools that stand for many such tools, whose names depend on the model.
    toolsets: tuple[str, ...] = ()

    def __init__(self, reply: Accumulator) -> None:
        self.reply = reply

    @abstractmethod
    def read(self, payload: JsonObject, name: str) -> bool:
        """Take one frame, or a whole unstreamed body. Return False if it is nothing that the dialect knows."""

    def read_done(self) -> None:
        """Take a `[DONE]` line, which gateways append in any dialect."""
        if self.reply.outcome.reason:
            self.reply.end_text()
            self.reply.settle_calls()

    def end_whole_body(self) -> None:  # noqa: B027 - in most dialects, such a body is the first frame of a stream
        """Take the news that the body was one whole object, which gave no stop reason."""

    def close(self) -> None:  # noqa: B027 - most dialects hold nothing back
        """Hand over whatever was held back."""
