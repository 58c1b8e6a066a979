"""Finds the values in a Python, JavaScript or TypeScript program. A variable stands for its last value."""

import re
from collections.abc import Iterator

from translators.reading.pastes.expressions import COMMENT, QUOTED, ExpressionParser
from translators.reading.pastes.values import BrokenError, Found, Paste

_SIGNS = re.compile(
    r"^[ \t]*+(?:import [\w{*\"']|from [\w.]++ import |(?:export )?(?:const|let|var) [\w${]|export default "
    r"|(?:async )?(?:def|function) \w++\(|(?:await )?fetch\(|(?:await )?[a-z]\w*+(?:\.\w++)++\((?:\{?$|\{|\w++=)"
    r"|[\w.]++(?:: [^=\n]{1,80})? = [\[{(\w\"'])",
    re.MULTILINE,
)
_OUTPUT_SIGNS = re.compile(r"^(?:Traceback \(most|\[?\d[\d/-]*+[ T]?\d*+:\d\d|DEBUG\b|INFO\b)", re.MULTILINE)
_NAME = r"(?<![\w$.])[A-Za-z_$][\w$]*+"
_STATEMENT = re.compile(
    rf"{QUOTED}|{COMMENT}|\b(?:def|function|class|interface|type) ++[\w$]++"
    rf"|(?P<changed>{_NAME})(?:\.(?:append|push|extend|insert|update)\(|\[[^\]\n]{{1,80}}\] *+=(?!=)| *+\+=)"
    rf"|(?P<assigned>{_NAME}(?:\.[\w$]++)*+)(?:: *+[A-Za-z][^=\n(){{}}]{{0,120}}+| *+)=(?![=>])"
    rf"|(?P<value>(?<![\w$.])[A-Za-z_$.][\w$.]*+\(|\[\s*+\{{|\{{\s*+(?:[\"'][^\n\"']{{0,80}}[\"']|[\w$]++):)",
    re.DOTALL,
)
_TOOL_KEY = re.compile(r"""["']?\b(?:parameters|input_?[sS]chema|description)["']?\s*+[:=]\s*+["'{]""")
_MAX_CALLBACK_DEPTH = 6


def looks_like_script(text: str) -> bool:
    """A log or a traceback may quote code, but only after it has begun as a log."""
    sign = _SIGNS.search(text)
    return sign is not None and not _OUTPUT_SIGNS.search(text, 0, sign.start()) and "\nTraceback (most" not in text


def read_script(text: str) -> Paste:
    parser = ExpressionParser(text, is_code=True)
    return Paste(text, "a script, which was not run", list(_scan(parser, 0, len(text), 0)), is_code=True)


def _scan(parser: ExpressionParser, position: int, end: int, level: int) -> Iterator[Found]:
    while position < end and (match := _STATEMENT.search(parser.text, position, end)):
        position = match.end()
        if match["changed"]:
            parser.forget(match["changed"])
        if not (match["assigned"] or match["value"]):
            continue
        start = parser.offset = position if match["assigned"] else match.start()
        skipped: list[tuple[int, int]] = []
        parser.skipped = skipped
        try:
            yield Found(parser.assign(match["assigned"]) if match["assigned"] else parser.value(0), start)
        except BrokenError as broken:
            parser.forget(match["assigned"])
            if _TOOL_KEY.search(parser.text, start, parser.offset):
                yield Found(broken.detached(), start)
        position = max(position, parser.offset)
        # The body of a callback may hold the tools.
        for inner_start, inner_end in skipped if level < _MAX_CALLBACK_DEPTH and position <= end else ():
            yield from _scan(parser, inner_start, inner_end, level + 1)
