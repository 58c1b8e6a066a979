"""One exchange of an app, and two in a row laid side by side."""

from dataclasses import dataclass
from functools import cached_property

from translators.conversation import Conversation
from translators.errors import InputError
from translators.profiles import is_issuer, issuer_of, resolve_profile
from translators.registry import dialect_named
from translators.reply import Reply
from translators.request_codec.reader import RequestReader
from translators.requests.pairing import Place, continues_stored_history
from translators.requests.parsing import read_request
from translators.target import Target
from translators.turns.evidence import weigh, weigh_reply
from translators.turns.history import Entry, History
from translators.turns.outlines import echo_at, latest_starts, outline_history, outline_reply
from translators.values import JsonObject


@dataclass(frozen=True)
class Turn:
    conversation: Conversation
    target: Target
    body: JsonObject | None = None
    reply: Reply | None = None


class Pair:
    """Knows where the earlier reply stands in the later request, and where that request's parts stand in its body."""

    def __init__(self, earlier: Turn, later: Turn) -> None:
        self.earlier, self.later = earlier, later
        self.reply = earlier.reply or Reply()
        self.body = later.body or {}
        self.dialect = dialect_named(later.target.dialect)
        self.profile = resolve_profile(later.target)
        self.before, self.after = History(earlier.conversation.messages), History(later.conversation.messages)
        self.is_stored = continues_stored_history(self.body) or continues_stored_history(later.target.extra_body)
        # Whether the reply's ids and state are any use to the later target.
        self.has_same_issuer = is_issuer(later.target, issuer_of(earlier.target))
        self._answer = outline_reply(self.reply, b"", earlier.target)
        # Where the earlier history ends in the later one, if it is there unchanged.
        self.end = self.after.end_of(self.before)
        # The entry at which the reply stands or should stand. None if the history shows no such place.
        self.start = self._find_start()
        self.step: list[Entry] = [] if self.start is None else self.after.step_at(self.start)
        self.resembles_reply = self.start is not None and self._resembles_reply(self.start)
        rest = self.after.entries[self.end :]
        is_same = self.end is not None and not any(entry.content for entry in rest)
        is_same = is_same and len(rest) <= len(self.before.entries[self.before.end_of(self.before) :])
        # A stored history has grown since, unless the exchange failed.
        self.is_repeat = is_same and (self._answer.failed or not self.is_stored)

    def _resembles_reply(self, start: int) -> bool:
        return weigh_reply(echo_at(self.after, start).gist, self._answer.gist) > 0

    def _find_start(self) -> int | None:
        if self.is_stored:
            return 0
        if self.end is not None and self._resembles_reply(self.end):
            return self.end
        earlier = outline_history(self.before, self.earlier.conversation, self.earlier.target, {})
        later = outline_history(self.after, self.later.conversation, self.later.target, {})
        # A model may repeat a call. The ids tell its earlier one from this reply.
        old = {entry.call_id for entry in self.before.entries} - {call.provider_id for call in self.reply.tool_calls}
        weights = {
            start: weigh(echo, later, earlier, self._answer)
            for start, echo in zip(latest_starts(self.after), later.echoes, strict=True)
            if start >= (self.end or 0)
            and not any(entry.call_id and entry.call_id in old for entry in self.after.step_at(start))
        }
        best = max(weights, key=weights.__getitem__, default=None)
        return best if best is not None and weights[best] else self.end

    @cached_property
    def reader(self) -> RequestReader | None:
        """The body is parsed again only when a finding needs a place in it."""
        try:
            return read_request(self.body, self.later.target)[1]
        except InputError:
            return None

    def pointer(self, place: Place | None = None) -> str:
        """With no place, that of the reply."""
        if place is None and self.start is not None and self.start < len(self.after.entries):
            place = self.after.entries[self.start].place
        turns = self.reader.turns if self.reader else []
        if place and place[0] < len(turns) and place[1] < len(turns[place[0]].pointers):
            return turns[place[0]].pointers[place[1]]
        field = self.dialect.parser.HISTORY_FIELD
        return f"/{field}" if field in self.body else ""
