"""An exchange read from its bytes, and a log that links each one as a server would."""

from dataclasses import dataclass, replace

from translators import Decoder, parse_request
from translators.requests import parse_target
from translators.turns import Answer, Outline, Seen, Turn, compare_turns, find_link, outline_reply, outline_request

WINDOW = 300


@dataclass(frozen=True)
class Exchange:
    turn: Turn
    outline: Outline
    answer: Answer | None = None
    response: bytes = b""

    def answered(self, response, status=200):
        conversation, target = self.turn.conversation, self.turn.target
        decoder = Decoder(target, tools=conversation.tools, status=status, server_tools=conversation.server_tools)
        decoder.feed(response)
        decoder.close()
        answer = outline_reply(decoder.reply, response, target)
        return replace(self, turn=replace(self.turn, reply=decoder.reply), answer=answer, response=response)

    def news_since(self, earlier):
        return compare_turns(replace(earlier.turn, body=None), replace(self.turn, reply=None))


def read_exchange(body, target, path=""):
    target = parse_target(body, target, path)
    conversation = parse_request(body, target)
    return Exchange(Turn(conversation, target, body), outline_request(conversation, target, body))


def link_all(exchanges):
    """Each exchange's link. The keys are positions in `exchanges`."""
    seen = [Seen(key, each.outline, each.answer) for key, each in enumerate(exchanges)]
    return [find_link(each.outline, seen[max(0, key - WINDOW) : key]) for key, each in enumerate(exchanges)]
