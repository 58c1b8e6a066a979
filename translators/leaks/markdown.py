"""Follows Markdown just far enough to know whether a place is inside code."""

import re

_MARKS = re.compile(r"`+|~+|\n")
_FENCE_LENGTH = 3
# A fence may be indented, quoted or open a list item.
_BEFORE_FENCE = " \t\r>-*+.)0123456789"


class CodeTracker:
    def __init__(self) -> None:
        self._at_line_start = True
        # The run that opened the present code, and whether it began a line that has since ended.
        self._opener = ""
        self._opener_began_line = False
        self._is_fenced = False
        # The latest run, which the next text may lengthen.
        self._run = ""
        self._run_began_line = False

    def feed(self, text: str) -> None:
        at = 0
        if self._run or "`" in text or "~" in text or (self._opener and "\n" in text):
            for match in _MARKS.finditer(text):
                self._pass(text[at : match.start()])
                self._read_mark(match[0])
                at = match.end()
        elif "\n" in text:
            # Outside code, only the last line can matter.
            self._at_line_start, at = True, text.rindex("\n") + 1
        elif not self._at_line_start:
            return
        self._pass(text[at:])

    def is_in_code(self, next_character: str) -> bool:
        self._end_run(next_character)
        return bool(self._opener)

    def _pass(self, plain: str) -> None:
        if plain:
            self._end_run(plain[0])
            self._at_line_start = self._at_line_start and not plain.strip(_BEFORE_FENCE)

    def _read_mark(self, mark: str) -> None:
        if self._run[:1] == mark[0]:
            self._run = (self._run + mark)[:100]
            return
        self._end_run(mark[0])
        if mark != "\n":
            self._run, self._run_began_line = mark[:100], self._at_line_start
        elif len(self._opener) < _FENCE_LENGTH:
            # A stray backtick must not hide every call after it.
            self._opener = ""
        else:
            self._is_fenced = self._opener_began_line
        self._at_line_start = mark == "\n"

    def _end_run(self, next_character: str) -> None:
        run, self._run = self._run, ""
        if not run:
            return
        if not self._opener:
            if run[0] == "`" or (self._run_began_line and len(run) >= _FENCE_LENGTH):
                self._opener, self._opener_began_line, self._is_fenced = run, self._run_began_line, False
        elif self._is_fenced:
            # A fence with a language after it opens a nested example; it closes nothing.
            if self._run_began_line and run.startswith(self._opener) and not next_character.isalnum():
                self._opener = ""
        elif run == self._opener:
            self._opener = ""
