"""Splits streamed text into plain text and leaked calls.

Any split of the text gives the same result, each character is read a bounded number of times, and text is held
back only while it could still be part of a call.
"""

import re
from collections.abc import Mapping

from translators.leaks import families, placement
from translators.leaks.cursor import NoCallError, Reading, prefix_pattern
from translators.leaks.families import BY_OPENER, CLOSERS, INNER_MARKERS, OPENERS, TOKEN_OPENERS, UNTAGGED, Markup
from translators.leaks.markdown import CodeTracker
from translators.leaks.preview import Preview
from translators.leaks.results import LeakedCall, LeakedFragment, LeakFailed, LeakGrew, Scanned
from translators.leaks.source import Source
from translators.leaks.tags import MINIMAX_PREFIX
from translators.tool import Tool

THOUGHT_OPENERS = ("<think>", "<thinking>")
THOUGHT_CLOSERS = ("</think>", "</thinking>")
_MARKERS = frozenset(TOKEN_OPENERS + families.TELLING_CLOSERS + INNER_MARKERS + THOUGHT_OPENERS + THOUGHT_CLOSERS)
_STRIPPED_STARTS = frozenset(opener[0] for opener in families.STRIPPED_OPENERS)
_MARKER = re.compile(
    prefix_pattern(tuple(sorted(_MARKERS))).pattern
    + f"|{placement.opener_pattern(families.GLUED_OPENERS, follows_anything=True)}"
    + f"|{placement.opener_pattern(families.STRIPPED_OPENERS, follows_anything=False)}"
)
_MARKER_OR_BRACKET = re.compile(_MARKER.pattern + r"|\[|\{")

# Matches a name and its bracket, or as much of that as has arrived.
_FUNCTION_START = re.compile(r"[\w.-]{1,128}(\()|[\w.-]{0,128}\Z")


class LeakScanner:
    """`tools` is keyed by the names that the model saw."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._source = Source(tools)
        # Markup with no marker counts only where it opens the answer: further on, models quote it all the time.
        self._is_at_opening = True
        self._search = _MARKER_OR_BRACKET.search
        self._is_in_thought = False
        self._code = CodeTracker()
        # The end of the plain text so far. The start of the text, and the end of a call, count as a new line.
        self._before = "\n"
        self._reading: Reading[None] | None = None
        self._found: list[Scanned] = []
        self._is_idle = True
        self._frame = 0
        # Where the text that is being held began.
        self._first_frame = 0
        # Closing tags that belong to markup which was already reported.
        self._excused: set[str] = set()
        # The markup being read, from the outside in.
        self._opened: list[Markup] = []

    def feed(self, text: str, frame: int = 0) -> list[Scanned]:
        if self._is_idle:
            window = self._before + text
            if not self._is_at_opening and not self._search(window, len(self._before)):
                self._code.feed(text)
                self._before = window[-placement.CONTEXT_LENGTH :]
                return [text]
            self._first_frame = frame
        self._frame = frame
        self._source.extend(text)
        return self._scan()

    def flush(self, *, is_cut: bool = False) -> list[Scanned]:
        """The text has ended, or something else has come between: decide on whatever is held."""
        self._source.is_final, self._source.is_cut = True, is_cut
        found = self._scan()
        self._source.is_final = False
        return found

    def _scan(self) -> list[Scanned]:
        source = self._source
        found = self._found = []
        while self._reading or self._find_markup():
            if self._reading and next(self._reading, self) is None:
                self._show_growth()
                break
            self._reading = None
        self._is_idle = not self._reading and source.at == len(source.text)
        return found

    def _show_growth(self) -> None:
        preview = self._source.preview
        if preview.name and ((text := preview.take()) or not preview.is_announced):
            preview.is_announced = True
            self._found.append(LeakGrew(preview.family or _family_of(self._opened), preview.name, text))

    def _find_markup(self) -> bool:
        """Give back the plain text up to the next opener, and start reading there. False means: wait for more."""
        source = self._source
        while match := self._search(source.text, source.at):
            marker, source.at = match[0], match.start()
            self._give_back()
            if marker[0] in _STRIPPED_STARTS and not self._may_begin(marker):
                source.at += 1
                continue
            if self._is_in_thought or not self._code.is_in_code(marker[0]):
                if marker in BY_OPENER and not self._is_in_thought:
                    source.at = match.end()
                    self._reading = self._read(BY_OPENER[marker])
                    return True
                if marker in _MARKERS:
                    source.at = match.end()
                    self._pass_marker(marker)
                    continue
                if match.end() == len(source.text) and marker != "{" and not source.is_final:
                    return False
                if marker[0] in "[{" and self._is_at_opening and source.tools:
                    self._reading = self._read(UNTAGGED)
                    return True
            source.at += 1
        source.at = len(source.text)
        self._give_back()
        return False

    def _may_begin(self, stripped_opener: str) -> bool:
        """The opener may be only as much of one as has arrived."""
        is_glued = any(opener.startswith(stripped_opener) for opener in families.GLUED_OPENERS)
        return not self._is_in_thought and placement.may_begin(self._before, follows_anything=is_glued)

    def _give_back(self) -> None:
        if text := self._source.release():
            self._first_frame = self._frame
            self._code.feed(text)
            self._before = (self._before + text)[-placement.CONTEXT_LENGTH :]
            if self._is_at_opening and not text.isspace():
                self._is_at_opening, self._search = False, _MARKER.search
            if self._found and isinstance(last := self._found[-1], str) and len(last) < 1000:
                self._found[-1] = last + text
            else:
                self._found.append(text)

    def _pass_marker(self, marker: str) -> None:
        """Give back a marker that opens no call. What stands between thinking tags is a draft, and stays text."""
        if marker in THOUGHT_OPENERS:
            self._is_in_thought = self._is_in_thought or self._is_at_opening
        elif marker not in THOUGHT_CLOSERS and marker not in self._excused and not self._is_in_thought:
            self._found.append(LeakedFragment(marker, "no opening tag comes before it", self._first_frame))
            self._excused.update(INNER_MARKERS)
        if marker not in INNER_MARKERS:
            self._excused.discard(marker)
        self._give_back()
        if marker in THOUGHT_CLOSERS:
            self._is_in_thought, self._is_at_opening, self._search = False, True, _MARKER_OR_BRACKET.search
            self._code = CodeTracker()

    def _read(self, markup: Markup) -> Reading[None]:
        """Read from an opener to the end of its calls. What was not part of a call is left to be given back."""
        opened = self._opened = [markup]
        try:
            while True:
                calls = yield from (self._read_stripped if markup.is_stripped else self._read_calls)(opened)
                self._take_calls(calls, opened)
                if not (yield from self._read_ending(opened)):
                    return
        except NoCallError as error:
            if self._source.preview.is_announced:
                self._found.append(LeakFailed())
            source = self._source
            source.preview = Preview()
            markers = [row.opener for row in opened if row.opener]
            if str(error) and markers:
                is_cut = source.is_final and source.is_cut and source.at == len(source.text)
                problem = "the reply was cut off inside it" if is_cut else str(error)
                self._found.append(LeakedFragment(markers[0].strip(), problem, self._first_frame))
                self._excused.update(INNER_MARKERS, *(row.closers for row in opened))

    def _read_stripped(self, opened: list[Markup]) -> Reading[list[LeakedCall]]:
        """Inside a sentence, neither a call nor a broken one is more than a quotation."""
        was_introduced = placement.is_introduced(self._before)
        stands_apart = placement.stands_apart(self._source, CLOSERS + OPENERS, was_introduced=was_introduced)
        try:
            calls = yield from self._read_calls(opened)
        except NoCallError as error:
            raise (error if str(error) and (yield from stands_apart) else NoCallError()) from None
        if not (yield from stands_apart):
            raise NoCallError
        return calls

    def _read_calls(self, opened: list[Markup]) -> Reading[list[LeakedCall]]:
        source = self._source
        while (markup := opened[-1]).wraps or not markup.grammar:
            yield from source.space()
            opener = yield from source.peek(*OPENERS)
            if not opener or (opener != MINIMAX_PREFIX and BY_OPENER[opener] in opened) or len(opened) > 8:
                break
            source.at += len(opener)
            opened.append(BY_OPENER[opener])
        if not markup.grammar:
            raise NoCallError("no call follows it")
        return (yield from markup.grammar(source))

    def _take_calls(self, calls: list[LeakedCall], opened: list[Markup]) -> None:
        self._source.preview = Preview()
        for call in calls:
            call.family, call.frame = call.family or _family_of(opened), self._first_frame
        self._found += calls
        self._drop_markup()

    def _read_ending(self, opened: list[Markup]) -> Reading[bool]:
        """Drop the closing tags after a call. Return True if another call follows inside the same wrapper."""
        source = self._source
        while True:
            yield from source.space()
            token = yield from source.peek(*CLOSERS, *(OPENERS if opened[-1].is_stripped else TOKEN_OPENERS))
            is_wrapped = len(opened) > 1 or not opened[0].grammar or opened[0].wraps
            if token in BY_OPENER and token != MINIMAX_PREFIX:
                if not is_wrapped or BY_OPENER[token] is opened[0]:
                    return False
                source.at += len(token)
                opened[1:] = [BY_OPENER[token]]
                return True
            if not token:
                return opened[-1].repeats and (yield from self._is_another_call())
            source.at += len(token)
            self._drop_markup()
            if token in opened[0].closers:
                yield from self._read_spare_closers()
                return False

    def _read_spare_closers(self) -> Reading[None]:
        """A call may be followed by the closer of a wrapper whose opener the host removed."""
        yield from self._source.space()
        while (yield from self._source.take(*CLOSERS)):
            self._drop_markup()
            yield from self._source.space()

    def _is_another_call(self) -> Reading[bool]:
        source = self._source
        if (yield from source.take(";")):
            yield from source.space()
            return bool((yield from source.peek("{")))
        if "\n" not in source.held():
            return False
        return bool((yield from source.peek("{")) or (yield from source.peek_group(_FUNCTION_START)))

    def _drop_markup(self) -> None:
        self._source.release()
        self._first_frame, self._before = self._frame, "\n"


def _family_of(opened: list[Markup]) -> str:
    """A wrapper that only one family uses says more than the tags inside it."""
    return next((row.family for row in opened if not row.grammar), opened[-1].family)
