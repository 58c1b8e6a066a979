"""Reads the values in Python and JavaScript, as source or as printed. Whatever would have to run becomes a gap."""

import re
from typing import Any

from translators.errors import InputError
from translators.json_text import load_json
from translators.limits import MAX_NESTING
from translators.reading import plain
from translators.reading.literals import CONSTANTS, LiteralParser, unescape
from translators.reading.pastes.values import BrokenError, Call, Gap, Record
from translators.text import well_formed

QUOTED = (
    r"""(?:"{3}(?:[^\\"]++|\\.|"(?!""))*+"{3}|'{3}(?:[^\\']++|\\.|'(?!''))*+'{3}"""
    r"""|"(?:[^\\"\n]++|\\.)*+"|'(?:[^\\'\n]++|\\.)*+'|`(?:[^\\`]++|\\.)*+`)"""
)
COMMENT = r"//[^\n]*+|\#[^\n]*+|/\*.*?(?:\*/|\Z)"
_STRING = re.compile(rf"([rRbBfFuU]{{0,2}})({QUOTED})", re.DOTALL)
_PLACEHOLDER = re.compile(r"(?<!\{)\{(?!\{)")
_NAME = re.compile(r"(?:(?:new|await) ++)*+([^\W\d][\w$]*+(?:\??\.[\w$]++)*+|\$[\w$]*+)")
_KEY = re.compile(r"\[?Symbol\([^()\n]{0,200}\)\]?|\[[\w.]++\]|:?[\w$.-]++")
_KEYWORD = re.compile(r"(\w++)\s*+=(?![=>])")
_SEPARATOR = re.compile(r":|=>")
_SPREAD = re.compile(r"\*\*?|\.\.\.(?=[A-Za-z_$(\[{])")
_ELISION = re.compile(
    r"\[(?:Object|Array|[A-Z][a-z]\w*+(?=\]))(?:: null prototype)?\](?! \{)|Array\(\d++\)(?! \[)|<dict len=\d++>"
    r"|<\.\.\. [\w ]{1,60} \.\.\.>|(?:\.\.\.|…)(?: ?\d++ more \w++)?(?![\w$(\[{])"
)
_ENUM_MEMBER = re.compile(r"<[\w.]++: (?=['\"])")
_ENUM_NAME = re.compile(r"(?:Type|Mode|Reason|Level)\.([A-Z_]++)$")
# What is printed for a function, a socket or a date.
_OPAQUE = re.compile(
    r"<(?:[^<>\n]|<[^<>\n]{0,300}+>){1,300}+>|\[(?:Function|AsyncFunction|Getter|Setter|Circular|class)\b[^\]\n]{0,200}\]"
    r"|\d{4}-\d\d-\d\dT[\d:.]++Z?|[-+]?(?:NaN|nan|Infinity|inf)\b"
)
# What Node prints before an object's braces.
_DECORATION = re.compile(r"<ref \*\d++> |(?:\w++ )?\[(?:Object: null prototype|\w++)\] (?=\{)|\w*+\(\d++\) (?=[\[{])")
_CLASS_BRACE = re.compile(r" ?\{")
_NO_CHANGE = re.compile(
    r"(?:as|satisfies) ++[\w.]++(?:<[^<>\n]{0,200}>)?(?:\[\])*+|\.(?:strip|trim|encode)\((?:['\"][\w-]++['\"])?\)"
)
_OPERATOR = re.compile(r"[-.\[(*/%|&?!<>=]|(?:if|for|or|and|in|is|not)\b")
_CODE = re.compile(rf"{QUOTED}|{COMMENT}|[\[\](){{}},;\n]", re.DOTALL)
_BUILDERS = re.compile(r"(?:^|\.)(?:dict|_?[A-Z]\w*+)$")
# These give back their argument, as far as JSON can tell.
_WRAPPERS = re.compile(r"(?:^|\.)(?:dumps|stringify|list|tuple|tool|jsonSchema|freeze|dedent|deepcopy|from_dict)$")
_LOADERS = ("json.loads", "JSON.parse")
_CHARACTERS_PER_VALUE = 25


class ExpressionParser(LiteralParser):
    """Raises `BrokenError` for bad syntax, and `InputError` past the limit on values."""

    _gap = re.compile(rf"(?:[\s\u200b\ufeff]++|\\\n|{COMMENT})*+", re.DOTALL)

    def __init__(self, text: str, *, is_code: bool = False, anchor: int | None = None) -> None:
        """`anchor` is where `text` stands, if it is a string inside the paste."""
        super().__init__(text)
        self._is_code = is_code
        self._anchor = anchor
        # Each variable's value, and what that counts towards the limit each time it is used.
        self._names: dict[str, tuple[Any, int]] = {}
        # The stretches of code that were stepped over.
        self.skipped: list[tuple[int, int]] = []

    def place(self, offset: int) -> int:
        return offset if self._anchor is None else self._anchor

    def assign(self, name: str) -> Any:
        start, count = self.offset, self.value_count
        value = self.value(0)
        size = self.value_count - count + (self.offset - start) // _CHARACTERS_PER_VALUE
        self._names[name] = (Gap(value.offset) if isinstance(value, Call) else value, size)
        return value

    def forget(self, name: str) -> None:
        self._names.pop(name, None)

    def value(self, depth: int, pointer: str | None = None) -> Any:
        self.peek()
        start, terms = self.offset, [self.operand(depth)]
        while True:
            end, following = self.offset, self.peek()
            is_new_statement = not depth and following not in ".+" and self.text.find("\n", end, self.offset) >= 0
            if following in ",)]}" or is_new_statement:
                break
            if self._take(_ELISION):
                terms = [Gap(self.place(start), is_elided=True)]
            elif following == "+":
                self.offset += 1
                terms.append(self.operand(depth))
            elif not self._take(_NO_CHANGE):
                if not _OPERATOR.match(self.text, self.offset):
                    break
                self._skip_code(depth)
                # `create(...).choices` still shows what was sent.
                return terms[0] if isinstance(terms[0], Call) else Gap(self.place(start))
        self.offset = end
        return terms[0] if len(terms) == 1 else self._sum(terms, start)

    def operand(self, depth: int) -> Any:
        """One value, without any operator after it."""
        first, start = self.peek(), self.offset
        self.count_values(1)
        if (string := self._text()) is not None:
            return string
        if self._take(_ELISION):
            return Gap(self.place(start), is_elided=True)
        if self._take(_DECORATION):
            first = self.peek()
        if self._take(_ENUM_MEMBER):
            member = self._text()
            self._expect(">")
            return member
        if self._take(_OPAQUE):
            return Gap(self.place(start))
        if first == "{":
            return self._braces(depth)
        if first in ("[", "("):
            return self._sequence(first, depth)
        if (number := self._number()) is not None:
            return number
        if name := self._take(_NAME):
            return self._named(name[1], start, depth)
        if not self._is_code or first in ",)]}\"'“”‘’":
            raise self._unexpected("a value")
        self._skip_code(depth)
        return Gap(self.place(start))

    def _named(self, name: str, start: int, depth: int) -> Any:
        if name in ("lambda", "async", "function", "not", "typeof"):
            self._skip_code(depth)
        elif self.text.startswith("(", self.offset):
            return self._call(name, start, depth)
        elif name in CONSTANTS or name in ("undefined", "nil"):
            return CONSTANTS.get(name)
        elif name[0].isupper() and self._take(_CLASS_BRACE):
            self.offset -= 1
            members = self._braces(depth)
            return Record(name, members)
        return self._look_up(name, start)

    def _look_up(self, name: str, start: int) -> Any:
        if name in self._names:
            value, size = self._names[name]
            self.count_values(size)
            return value
        member = _ENUM_NAME.search(name[-100:])
        return member[1] if member else Gap(self.place(start))

    def _call(self, name: str, start: int, depth: int) -> Any:
        self.offset += 1
        arguments: list[Any] = []
        keywords: dict[str, Any] = {}
        for _ in self._members(")", depth):
            if self._take(_SPREAD):
                self._spread_into(keywords, depth)
            elif keyword := self._take(_KEYWORD):
                # `type_` and `async_` only keep clear of Python's own words.
                keywords[keyword[1].removesuffix("_")] = self.value(depth + 1)
            else:
                arguments.append(self.value(depth + 1))
        ending, only = name[-100:], arguments[0] if len(arguments) == 1 else None
        if arguments and _WRAPPERS.search(ending) and isinstance(arguments[0], dict | list | str):
            return arguments[0]
        if name in _LOADERS and isinstance(only, str):
            try:
                return load_json(only, max_nesting=MAX_NESTING, surrogates="replace")
            except InputError as error:
                raise self._error(f"In the JSON inside this string, at {error}", start) from None
        # TypeBox's `Type.Object({...})` builds a schema from something else.
        if _BUILDERS.search(ending) and not name.startswith("Type.") and (not arguments or isinstance(only, dict)):
            return Record(name, (only or {}) | keywords)
        return Call(self.place(start), name=name, arguments=arguments, keywords=keywords)

    def _braces(self, depth: int) -> dict[str, Any]:
        self.offset += 1
        members: dict[str, Any] = {}
        for _ in self._members("}", depth):
            start = self.offset
            if self._take(_ELISION):
                members["…"] = Gap(self.place(start), is_elided=True)
            elif self._take(_SPREAD):
                self._spread_into(members, depth)
            else:
                key = self._key()
                if self.peek() in (",", "}") and self._is_code:
                    members[key] = self._look_up(key, start)
                elif self._take(_SEPARATOR):
                    value = self.value(depth + 1)
                    # Node prints a field that is not set, which JSON would leave out.
                    if value is not None or not self.text.endswith("undefined", 0, self.offset):
                        members[key] = value
                elif self._is_code and self.text[start] not in "\"'":
                    self._skip_code(depth + 1)
                else:
                    raise self._unexpected("':'")
        return members

    def _key(self) -> str:
        key = self._text()
        if isinstance(key, str):
            return key
        if key is None and (bare := self._take(_KEY)):
            return bare[0].removeprefix(":")
        raise self._unexpected("a key or '}'")

    def _spread_into(self, members: dict[str, Any], depth: int) -> None:
        start, spread = self.offset, self.value(depth + 1)
        members.update(spread if isinstance(spread, dict) else {"…": Gap(self.place(start))})

    def _sequence(self, opener: str, depth: int) -> Any:
        self.offset += 1
        items: list[Any] = []
        is_grouping = False
        for _ in self._members("]" if opener == "[" else ")", depth):
            is_spread, item = self._take(_SPREAD), self.value(depth + 1)
            if opener == "(" and self._is_code and self.peek() == ":":
                # The typed parameters of an arrow function.
                self._skip_code(depth + 1)
            items += item if is_spread and isinstance(item, list) else [item]
            is_grouping = opener == "(" and len(items) == 1 and self.peek() == ")"
        return items[0] if is_grouping else items

    def _text(self) -> str | bytes | Gap | None:
        """A string, joined with those that Python would join to it."""
        start, pieces = self.offset, []
        is_bytes = is_template = False
        while match := self._take(_STRING):
            prefix, quoted = match[1].lower(), match[2]
            body = quoted[3:-3] if quoted.startswith(('"""', "'''")) else quoted[1:-1]
            is_template |= bool(_PLACEHOLDER.search(body)) if "f" in prefix else quoted[0] == "`" and "${" in body
            if "f" in prefix:
                body = body.replace("{{", "{").replace("}}", "}")
            is_bytes = "b" in prefix
            pieces.append(body if "r" in prefix else unescape(body))
            end = self.offset
            # Anywhere but in code or across lines, two strings in a row have lost a comma.
            has_next = self.peek() and (self._is_code or self.text.find("\n", end, self.offset) >= 0)
            if not has_next or not self._continues_string():
                self.offset = end
                break
        if not pieces:
            return None
        text = well_formed("".join(pieces))
        if is_template:
            return Gap(self.place(start), written=text)
        return text.encode("latin-1", "replace") if is_bytes else text

    def _continues_string(self) -> bool:
        """A string with a colon after it is the next key, and one at the margin is the next thing that was printed."""
        match = _STRING.match(self.text, self.offset)
        return match is not None and self.text[self.offset - 1] != "\n" and not self.text.startswith(":", match.end())

    def _sum(self, terms: list[Any], start: int) -> Any:
        if all(isinstance(term, str) for term in terms):
            return "".join(terms)
        if any(isinstance(term, list) for term in terms):
            return [item for term in terms for item in (term if isinstance(term, list) else [term])]
        texts = [term.written or "…" if isinstance(term, Gap) else term for term in terms]
        is_text = any(isinstance(term, str) for term in terms) and all(isinstance(text, str) for text in texts)
        return Gap(self.place(start), written="".join(texts) if is_text else None)

    def _skip_code(self, depth: int) -> None:
        """Move to the comma, the closing bracket or the end of the statement."""
        start, level = self.offset, 0
        for token in _CODE.finditer(self.text, start):
            mark = token[0]
            if not level and (mark in (",", ";", ")", "]", "}") or (mark == "\n" and not depth)):
                self.offset = token.start()
                break
            level += (mark in ("(", "[", "{")) - (mark in (")", "]", "}"))
            if level > MAX_NESTING:
                raise self._error(plain.TOO_DEEP, token.start())
        else:
            self.offset = len(self.text)
        self.skipped.append((start, self.offset))

    def _error(self, reason: str, offset: int | None = None) -> Exception:
        return BrokenError(reason, self.place(self.offset if offset is None else offset))
