"""Blames what became of a reply's calls in the next request."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from translators.findings import Finding
from translators.findings import app_codes as codes
from translators.findings.reply_codes import UNKNOWN_TOOL
from translators.findings.schema_codes import SCHEMA_VIOLATION
from translators.parts import Native, ToolCall
from translators.requests.pairing import Place, is_async
from translators.turns.arguments import absorbed_calls, check_arguments
from translators.turns.digests import canonical_arguments, digest_call, item_ids
from translators.turns.outlines import is_cut_short
from translators.turns.turn import Pair
from translators.turns.wording import listed, quoted

_MALFORMED = (UNKNOWN_TOOL.code, SCHEMA_VIOLATION.code)
# Each changed call is compared with all the others, so only so many are looked into.
_EXAMINED = 20
# From the surest sign that two calls are the same one to the weakest. None matches nothing.
_SIGNS: tuple[Callable[[ToolCall], Hashable], ...] = (
    lambda call: (call.provider_id, digest_call(call)),
    lambda call: call.provider_id,
    digest_call,
    lambda call: call.name,
    canonical_arguments,
)


@dataclass(frozen=True)
class _Returned:
    """A call as the reply made it, and as it stands in the next request."""

    made: ToolCall
    sent: ToolCall
    place: Place


def check_calls(pair: Pair) -> Iterator[Finding]:
    if pair.start is not None and pair.reply.tool_calls and not (pair.is_repeat or is_cut_short(pair.reply)):
        yield from _Calls(pair, pair.start).check()


class _Calls:
    def __init__(self, pair: Pair, start: int) -> None:
        self.pair = pair
        self.made = pair.reply.tool_calls
        self.id_counts = Counter(call.provider_id for call in (*pair.before.pairing.calls.values(), *self.made))
        self.sent = self._find_sent(start)
        self.orphans = {
            place: result for place, result in pair.after.results_from(start) if place in pair.after.pairing.orphans
        }
        self.orphan_places = {result.call_id: place for place, result in self.orphans.items()}
        made_ids = {call.provider_id for call in self.made}
        # Results under an id that the reply never gave.
        self.strays = deque(place for place, result in self.orphans.items() if result.call_id not in made_ids)
        # An app may mend or leave out a call that is wrong in itself.
        self.faulty = {finding.call_id for finding in pair.reply.findings if finding.code in _MALFORMED}
        self.faulty |= {call.id for call in self.made if call.arguments is None or call.recovered_from}

    def _find_sent(self, start: int) -> dict[Place, ToolCall]:
        """An app may give each call a message of its own, with the result after it."""
        ids = {call.provider_id for call in self.made if self.id_counts[call.provider_id] == 1}
        contents, end = set(map(digest_call, self.made)), start + len(self.pair.step)
        return {
            entry.place: entry.part
            for at, entry in enumerate(self.pair.after.entries)
            if isinstance(entry.part, ToolCall)
            and (start <= at < end or entry.call_id in ids or (at >= end and entry.content in contents))
        }

    def check(self) -> Iterator[Finding]:
        returned = self._match()
        accounted = {each.made.id for each in returned}
        examined = 0
        for each in returned:
            if each.made.id not in self.faulty and digest_call(each.made) != digest_call(each.sent):
                examined += 1
                others = absorbed_calls(each.made, each.sent, self.made, accounted) if examined <= _EXAMINED else []
                accounted.update(call.id for call in others)
                if others:
                    yield self._merged(each, others)
                    continue
                yield from self._check_content(each)
            yield from self._check_pairing(each)
        missing = [call for call in self.made if call.id not in accounted]
        named = set(item_ids(entry.part for entry in self.pair.step if isinstance(entry.part, Native)))
        is_held = {call.id: self.pair.is_stored or not named.isdisjoint(item_ids([call])) for call in missing}
        answered = {result.call_id for result in self.pair.after.pairing.results.values()}
        for call in missing:
            if is_held[call.id] and call.provider_id not in answered and not call.recovered_from:
                yield from self._unanswered(call, None)
        dropped = [call for call in missing if not is_held[call.id]]
        # It may turn a whole reply down for one wrong call, or write a reply of its own.
        if returned or self.orphans or not (self.faulty or self.sent):
            yield from self._dropped([call for call in dropped if call.id not in self.faulty])

    def _match(self) -> list[_Returned]:
        found: dict[str, Place] = {}
        for sign in _SIGNS if self.pair.resembles_reply or len(self.sent) <= len(self.made) else ():
            free: dict[Hashable, deque[Place]] = defaultdict(deque)
            for place in sorted(self.sent.keys() - found.values()):
                free[sign(self.sent[place])].append(place)
            for call in self.made:
                if call.id not in found and (key := sign(call)) is not None and free[key]:
                    found[call.id] = free[key].popleft()
        # A call whose name, id and arguments were all joined to another's still starts with its own name.
        if rest := sorted(self.sent.keys() - found.values()):
            left = (call for call in self.made if call.id not in found)
            for call, place in zip(left, rest, strict=False):
                if self.sent[place].name.startswith(call.name):
                    found[call.id] = place
        return [_Returned(call, self.sent[found[call.id]], found[call.id]) for call in self.made if call.id in found]

    def _merged(self, call: _Returned, others: list[ToolCall]) -> Finding:
        names = listed([_named(each) for each in (call.made, *others)])
        message = (
            f"The last reply made separate calls to {names}. This request merges them into one call, "
            f"with the arguments {quoted(call.sent.arguments_text)}."
        )
        severity = "error" if call.sent.arguments is None else "warning"
        return codes.CALLS_MERGED.found(message, pointer=self.pair.pointer(call.place), severity=severity)

    def _check_content(self, call: _Returned) -> Iterator[Finding]:
        made, sent, pointer = call.made, call.sent, self.pair.pointer(call.place)
        if made.name != sent.name and self.pair.profile.takes_tool_name(made.name):
            message = f"The last reply called {_named(made)}. This request calls it {quoted(sent.name)}."
            # No accident turns one tool's name into another's.
            is_redirected = any(tool.name == sent.name for tool in self.pair.later.conversation.tools)
            yield codes.CALL_RENAMED.found(message, pointer=pointer, severity="info" if is_redirected else "warning")
        if canonical_arguments(made) != canonical_arguments(sent):
            tool = next((each for each in self.pair.earlier.conversation.tools if each.name == made.name), None)
            yield check_arguments(made, sent, tool, pointer)

    def _check_pairing(self, call: _Returned) -> Iterator[Finding]:
        pair, given, sent = self.pair, call.made.provider_id, call.sent.provider_id
        is_answered = call.place in pair.after.pairing.answers
        if given and sent != given:
            # An id that is repeated, or that another provider gave, may have to be replaced.
            is_usable = pair.has_same_issuer and self.id_counts[given] == 1
            is_broken = given in self.orphan_places or (not sent and pair.profile.needs_call_ids)
            if is_broken or (is_usable and sent):
                now = f"has the id {quoted(sent)}" if sent else "has no id"
                message = f"The last reply called {_named(call.made)}. In this request the call {now}."
                severity = "error" if is_broken else "warning"
                yield codes.CALL_ID_CHANGED.found(message, pointer=pair.pointer(call.place), severity=severity)
        if not is_answered and given not in self.orphan_places:
            yield from self._unanswered(call.made, call.place)

    def _unanswered(self, call: ToolCall, place: Place | None) -> Iterator[Finding]:
        if is_async(call):
            return
        if self.strays and (call.provider_id or self.orphans[self.strays[0]].call_id):
            stray = self.strays.popleft()
            wrong = self.orphans[stray].call_id
            carried = f"carries the id {quoted(wrong)}" if wrong else "has no id"
            message = f"The last reply called {_named(call)}, but the result in this request {carried}."
            yield codes.CALL_ID_CHANGED.found(message, pointer=self.pair.pointer(stray), severity="error")
            return
        among = f", one of {len(self.made):,} calls" * (len(self.made) > 1)
        message = f"The last reply called {_named(call)}{among}. The app went on without sending a result for it."
        yield codes.CALL_UNANSWERED.found(message, pointer=self.pair.pointer(place))

    def _dropped(self, calls: list[ToolCall]) -> Iterator[Finding]:
        if not calls:
            return
        names = listed([_named(call) for call in calls])
        if len(calls) < len(self.made):
            message = f"The last reply made {len(self.made):,} calls. This request's history leaves out {names}."
        else:
            message = f"The last reply called {names}. This request's history leaves that out."
        by_id = (self.orphan_places[call.provider_id] for call in calls if call.provider_id in self.orphan_places)
        if orphan := next(by_id, None) or next(iter(self.strays), None):
            message += " The result is sent without its call."
            yield codes.CALL_DROPPED.found(message, pointer=self.pair.pointer(orphan), severity="error")
        else:
            yield codes.CALL_DROPPED.found(message, pointer=self.pair.pointer())


def _named(call: ToolCall) -> str:
    return f"{quoted(call.name)} (id {quoted(call.provider_id)})" if call.provider_id else quoted(call.name)
