"""One prompt with its expectation. A session's tools, system prompt and lanes are shared by all its cases."""

from pydantic import Field

from playground.base.ids import new_short_id
from playground.sessions.expectation import Expectation
from translators.conversation import Message
from translators.parts import Text
from translators.values import Value

MAX_CASES = 1_000
ID_PATTERN = r"^[a-z0-9]{1,16}$"
_TITLE_CHARACTERS = 200


class Case(Value):
    # Survives edits, so that two runs can be compared case by case.
    id: str = Field(default_factory=new_short_id, pattern=ID_PATTERN)
    name: str = ""
    messages: tuple[Message, ...]
    # With none, any sound call passes.
    expectation: Expectation | None = None

    @property
    def message(self) -> str | None:
        """Its text, if it is one message of the user's and no more."""
        match self.messages:
            case [Message(role="user", parts=[Text(text=text)]) as only] if only == user_message(text):
                return text
        return None

    @property
    def question(self) -> str:
        """The start of the last thing that the user said, on one line."""
        parts = (part for each in reversed(self.messages) if each.role == "user" for part in each.parts)
        text = next((part.text for part in parts if isinstance(part, Text) and part.text.strip()), "")
        return " ".join(text.lstrip()[:_TITLE_CHARACTERS].split())

    @property
    def title(self) -> str:
        return " ".join(self.name[:_TITLE_CHARACTERS].split()) or self.question or "No message"


def user_message(text: str) -> Message:
    return Message(role="user", parts=(Text(text=text),))
