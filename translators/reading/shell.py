"""Splits a pasted command into words, as bash or Windows would. Nothing is expanded or run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from translators.text import error_at

_HEREDOC = r"<<-?[ \t]*+['\"\\]?(?P<tag>\w++)['\"]?"
_BASH_PIECE = re.compile(
    r"(?P<gap>[ \t\xa0]++|[\\`][ \t]*+\n|\\(?= ++-))"
    r"|(?P<end>\n|&&|[|;])"
    rf"|(?P<cat>\"?\$\(\s*+cat\s*+)?{_HEREDOC}"
    r"|'(?P<single>[^']*+)'"
    r"|\$'(?P<ansi>(?:[^'\\]++|\\.)*+)'"
    r'|"(?P<double>(?:[^"\\]++|\\.)*+)"'
    r"|\\(?P<escaped>.)"
    r"|(?P<bare>[^\s'\"\\|;$<`]++|[^'\"])",
    re.DOTALL,
)
_CMD_PIECE = re.compile(
    r"(?P<gap>[ \t]++)|(?P<end>\n)" r'|"(?P<double>(?:[^"\\]++|\\.|"")*+)"' r'|(?P<bare>[^ \t\n"]++)', re.DOTALL
)
_CMD_SIGNS = re.compile(r'\^[ \t]*+\n|\s\^"')
_CMD_ESCAPE = re.compile(r"\^(?:[ \t]*+\n(\n?)|(.))")
_SUBSTITUTION_END = re.compile(r'\s*+\)"?')
_ANSI_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[0-7]{3}|.)", re.DOTALL)
_ANSI_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}
_MAX_PIECES = 500_000


@dataclass
class Word:
    text: str
    # Where its text starts in the command.
    offset: int
    is_heredoc: bool = False


def split_commands(text: str) -> list[list[Word]]:
    is_cmd = bool(_CMD_SIGNS.search(text.partition("'")[0]))
    if is_cmd:
        text = _CMD_ESCAPE.sub(lambda match: match[1] or match[2] or "", text)
    commands: list[list[Word]] = [[]]
    pieces: list[Word] = []
    for piece in [*_pieces(text, is_cmd), "end"]:
        if isinstance(piece, Word) and not piece.is_heredoc:
            pieces.append(piece)
            continue
        if pieces:
            commands[-1].append(Word("".join(each.text for each in pieces), pieces[0].offset))
            pieces = []
        if isinstance(piece, Word):
            commands[-1].append(piece)
        elif piece == "end":
            commands.append([])
    return [command for command in commands if command]


def _pieces(text: str, is_cmd: bool) -> Iterator[Word | str]:
    """Yield the parts of words, with "gap" between words and "end" between commands."""
    offset = 0
    # A heredoc's body starts on the next line; the rest of the current line is read first.
    skip: tuple[int, int] | None = None
    for _ in range(_MAX_PIECES):
        if skip and offset >= skip[0]:
            offset, skip = max(offset, skip[1]), None
        if offset >= len(text):
            return
        if text[offset] == "#" and text[offset - 1 : offset].strip() == "":
            offset = _line_end(text, offset)
            continue
        match = (_CMD_PIECE if is_cmd else _BASH_PIECE).match(text, offset)
        if match is None:
            raise error_at(
                text, offset, "This quote is never closed. Was the command cut off, or is an apostrophe unescaped?"
            )
        kind, offset = match.lastgroup or "", match.end()
        if kind in ("gap", "end"):
            yield kind
        elif kind != "tag":
            yield Word(_unquoted(kind, match[kind], is_cmd), match.start(kind))
        elif skip:
            raise error_at(text, match.start(), "A second heredoc on one line cannot be read. Paste the body alone.")
        else:
            body, end = _heredoc(text, match)
            if match["cat"] and (closing := _SUBSTITUTION_END.match(text, end)):
                offset, body.is_heredoc = closing.end(), False
            else:
                skip = (body.offset, end)
            yield body
    raise error_at(text, offset, f"The command is past the limit of {_MAX_PIECES:,} words.")


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _heredoc(text: str, opening: re.Match[str]) -> tuple[Word, int]:
    line_end = _line_end(text, opening.end())
    while text[line_end - 1] == "\\" and line_end < len(text):
        line_end = _line_end(text, line_end + 1)
    closing = re.compile(rf"\n[ \t]*+{opening['tag'][:100]}(?=[ \t]*+(?:$|\)))", re.MULTILINE).search(text, line_end)
    if closing is None:
        raise error_at(text, opening.start(), "This heredoc is never closed. Was the command cut off?")
    body = text[line_end + 1 : closing.start()]
    if opening[0][-1] not in "'\"" and "\\" not in opening[0]:
        body = re.sub(r"\\([$`\\])", r"\1", body)
    return Word(body, line_end + 1, is_heredoc=True), closing.end()


def _unquoted(kind: str, text: str, is_cmd: bool) -> str:
    if kind == "ansi":
        return _ANSI_ESCAPE.sub(_ansi_character, text)
    if kind != "double":
        return text
    if is_cmd:
        return re.sub(r'\\(["\\])|"(")', r"\1\2", text)
    return re.sub(r'\\(?:(["\\$`])|\n)', r"\1", text)


def _ansi_character(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ANSI_ESCAPED.get(code, match[0])
    return chr(int(code, 8) if code.isdigit() else int(code[1:], 16))
