"""Reads a PowerShell web request, with the variables that it uses. Nothing is run."""

import re
from typing import Any

from translators.limits import MAX_NESTING
from translators.reading import plain
from translators.reading.pastes.expressions import ExpressionParser
from translators.reading.pastes.logs import TELLING_KEY, scan_log
from translators.reading.pastes.values import BrokenError, Found, Gap, Paste
from translators.text import well_formed

_COMMAND = r"(?:Invoke-(?:WebRequest|RestMethod)|iwr|irm)\b"
_SIGN = re.compile(rf"(?:^|[=(>;|])[ \t]*+{_COMMAND}(?= +[-@`'\"$h])", re.IGNORECASE | re.MULTILINE)
_STATEMENT = re.compile(
    rf"\#[^\n]*+|(?P<command>\b{_COMMAND})|(?P<assigned>\$[\w:]++)[ \t]*+=(?![ \t(]*+{_COMMAND})"
    r"|(?P<added>\$\w++)\.Add\((?=['\"])|(?P<cookie>Net\.Cookie\()",
    re.IGNORECASE,
)
_STRING = re.compile(
    r"@'[ \t]*+\n(?P<here>.*?)(?:\n[ \t]*+'@|\Z)|@\"[ \t]*+\n(?P<open_here>.*?)(?:\n[ \t]*+\"@|\Z)"
    r"""|'(?P<single>(?:[^']++|'')*+)'|"(?P<double>(?:[^"`]++|`.|"")*+)\"""",
    re.DOTALL,
)
_EXPANSION = r"`(?P<escaped>.)|\$\(\[char\](?P<code>\d{1,5})\)|(?P<variable>\$(?:env:)?\w++)"
_IN_HERE_STRING = re.compile(_EXPANSION, re.DOTALL)
_IN_QUOTES = re.compile(rf'{_EXPANSION}|""', re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_CAST = re.compile(
    r"(?:\[[\w.]++\](?:::UTF8\.GetBytes)?|ConvertTo-Json(?: +-(?:Depth \d++|\w++))*+ *+)++", re.IGNORECASE
)
_TO_JSON = re.compile(r"[ \t]*+\|\s*+ConvertTo-Json(?: +-\w++(?: \d++)?)*+", re.IGNORECASE)
_SPACE = re.compile(r"(?:[ \t]++|`[ \t]*+\n)*+")
_WORD = re.compile(r"[^\s,;|(){}=]++")
_ARGUMENT = re.compile(r"[^\s;|)]++")
_PARAMETER = re.compile(r"-([A-Za-z]++):?")
_CONSTANTS = {"$true": True, "$false": False, "$null": None}
_SHALLOW = re.compile(r"ConvertTo-Json(?![^\n]{0,200}-Depth)", re.IGNORECASE)
_SHALLOW_NOTE = (
    "`ConvertTo-Json` has no `-Depth` here, so PowerShell sends whatever is more than 2 levels deep as text. "
    "The whole value was read instead. Add `-Depth 20`."
)


def looks_like_powershell(text: str) -> bool:
    return bool(_SIGN.search(text))


def read_powershell(text: str) -> Paste:
    parser, found = _PowerShellParser(text), []
    while match := _STATEMENT.search(text, parser.offset):
        parser.offset = match.end()
        try:
            if match["command"]:
                found.append(Found(parser.request(), match.start()))
            elif match["assigned"]:
                parser.assign(match["assigned"].lower())
            elif match["added"] or match["cookie"]:
                parser.add_header(is_cookie=bool(match["cookie"]))
        except BrokenError as broken:
            parser.forget((match["assigned"] or "").lower())
            if match["command"] or TELLING_KEY.search(text, match.start(), parser.offset):
                found.append(Found(broken.detached(), match.start()))
    is_shallow = _SHALLOW.search(text, 0, found[-1].offset if found else 0)
    # What the command printed.
    found += scan_log(text, position=parser.offset)
    return Paste(text, "a PowerShell command, which was not run", found, True, (_SHALLOW_NOTE,) if is_shallow else ())


class _PowerShellParser(ExpressionParser):
    _gap = re.compile(r"(?:\s++|`[ \t]*+\n|\#[^\n]*+)*+")

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._added_headers: dict[str, Any] = {}
        self._cookies: list[str] = []

    def request(self) -> dict[str, Any]:
        """The command's parameters, by their names in lower case."""
        parameters: dict[str, Any] = {}
        name = "uri"
        while self._take(_SPACE) and self.text[self.offset : self.offset + 1] not in "\n;|)#":
            if parameter := self._take(_PARAMETER):
                name = parameter[1].lower()
                continue
            is_word = self.text[self.offset] not in "'\"$@(["
            value = word[0] if is_word and (word := self._take(_ARGUMENT)) else self.value(1)
            if name == "uri" and isinstance(value, dict):
                parameters |= {key.lower(): member for key, member in value.items()}
            else:
                parameters.setdefault(name, value)
            name = "uri"
        headers = parameters.get("headers")
        headers = (headers if isinstance(headers, dict) else {}) | self._added_headers
        if self._cookies:
            headers["cookie"] = "; ".join(self._cookies)
        self._added_headers, self._cookies = {}, []
        return {"url": parameters.get("uri"), "headers": headers, "body": parameters.get("body")}

    def add_header(self, *, is_cookie: bool) -> None:
        name = self.value(1)
        self._expect(",")
        value = self.value(1)
        if is_cookie:
            self._cookies.append(f"{name}={value}")
        elif isinstance(name, str):
            self._added_headers[name] = value

    def value(self, depth: int, pointer: str | None = None) -> Any:
        self.peek()
        self.count_values(1)
        self._take(_CAST)
        start = self.offset
        if depth >= MAX_NESTING:
            raise self._error(plain.TOO_DEEP)
        value: Any
        if string := self._take(_STRING):
            value = self._unquote(string)
        elif self.text.startswith("@{", start):
            value = self._table(depth)
        elif self.text.startswith(("@(", "("), start):
            value = self._list(depth)
        elif self.text.startswith(("'", '"'), start):
            self.offset = len(self.text)
            raise self._error("This quote is never closed. Was the command cut off?", start)
        elif (value := self._number()) is None:
            if not (word := self._take(_WORD)):
                raise self._unexpected("a value")
            # `@name` passes a table as the command's parameters.
            name = word[0].lower().replace("@", "$")
            value = _CONSTANTS[name] if name in _CONSTANTS else self._look_up(name, start)
        self._take(_TO_JSON)
        return value

    def _table(self, depth: int) -> dict[str, Any]:
        self.offset += len("@{")
        members = {}
        while self.peek() != "}":
            if not (key := self._take(_STRING) or self._take(_WORD)):
                raise self._unexpected("a key or '}'")
            self._expect("=")
            values = [self.value(depth + 1)]
            while self.peek() == ",":
                self.offset += 1
                values.append(self.value(depth + 1))
            members[self._unquote(key) if key.lastgroup else key[0]] = values if len(values) > 1 else values[0]
            self.offset += self.peek() == ";"
        self.offset += 1
        return members

    def _list(self, depth: int) -> Any:
        start = self.offset
        self.offset = self.text.index("(", start) + 1
        items = []
        while self.peek() != ")":
            if not self._take(_TO_JSON) and not self._take(_PARAMETER):
                items.append(self.value(depth + 1))
            self.offset += self.peek() in (",", ";")
        self.offset += 1
        if self.text[start] == "@":
            return items
        # In `(ConvertTo-Json $body -Depth 9)`, the first is the value. Any other command's name is a gap.
        return items[0] if items and not any(isinstance(item, Gap) for item in items) else Gap(start)

    def _unquote(self, string: re.Match[str]) -> str:
        kind = string.lastgroup or ""
        if kind in ("here", "single"):
            return string[kind].replace("''", "'") if kind == "single" else string[kind]
        return well_formed((_IN_QUOTES if kind == "double" else _IN_HERE_STRING).sub(self._expand, string[kind]))

    def _expand(self, match: re.Match[str]) -> str:
        if match["variable"]:
            value = self._look_up(match["variable"].lower(), 0)
            return value if isinstance(value, str) else match[0]
        if match["code"]:
            return chr(int(match["code"]))
        return _ESCAPED.get(match["escaped"], match["escaped"]) if match["escaped"] else '"'
