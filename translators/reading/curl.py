"""Reads a pasted curl command. Credentials are dropped here, so that nothing after this ever holds one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, takewhile

from translators.errors import InputError
from translators.reading.plain import Place
from translators.reading.shell import Word, split_commands
from translators.reading.text import decode_text
from translators.redaction import Redaction, Removal
from translators.text import error_at, place_of, well_formed

_SHELL_START = re.compile(
    r"(?:\s++|#[^\n]*+)*+(?:[$>%] ++)?(?:[\w/]*curl(?:\.exe)?\s|(?:export|set|echo|cat) |[A-Z_]++=)"
)
_DATA = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json")
_HEADER = ("-H", "--header")
_SECRET = ("-u", "--user", "-b", "--cookie", "--oauth2-bearer", "-U", "--proxy-user", "-E", "--cert", "--pass")
_OTHER_WITH_VALUE = "-X --request -o --output -A --user-agent -e --referer -m --max-time -x --proxy -w --write-out"
_WITH_VALUE = {*_DATA, *_HEADER, *_SECRET, "--url", "--aws-sigv4", *_OTHER_WITH_VALUE.split()}
_SHORT_OPTION = re.compile(r"-[sSLNvikfg]*+([A-Za-z])(.*)", re.DOTALL)
# LiteLLM logs a command with a Python dict for its body, whose quotes no shell could read.
_PRINTED_BODY = re.compile(r"-d '\{'\w++': ")
_ASSIGNMENT = re.compile(r"export$|set$|\w+=")
_ADDRESS = re.compile(r"https?://|\$|localhost|[\w-]++(\.[\w-]++)++(:\d++)?/", re.IGNORECASE)


@dataclass(frozen=True)
class CurlCommand:
    url: str
    headers: dict[str, str]
    # Empty when the command sends none.
    body: str
    # The line and column at which the body starts in the pasted text.
    body_place: Place = (1, 1)


def looks_like_curl(text: str) -> bool:
    is_command = _SHELL_START.match(text) and re.search(r"\bcurl(?:\.exe)?\s", text)
    return bool(is_command) and not _PRINTED_BODY.search(text)


def parse_curl(text: str, redaction: Redaction | None = None) -> CurlCommand:
    """`redaction` learns the credentials, lists them, and can then remove them from the command's output."""
    redaction = redaction or Redaction()
    text = decode_text(text)
    commands = split_commands(text)
    words = next(filter(None, map(_curl_arguments, commands)), None)
    if words is None:
        raise InputError("This is not a curl command with arguments.")
    url = ""
    headers: dict[str, str] = {}
    data: list[Word] = []
    for option, word in _options(words):
        if option in _DATA:
            data.append(word if option == "--data-raw" or word.text[:1] != "@" else _piped(word, commands, text))
        elif option == "--url" or (not option and not url and _ADDRESS.match(word.text)):
            url = redaction.url(word.text)
        elif option in _SECRET:
            redaction.learn([word.text.rpartition(":")[2]])
            redaction.removals.append(Removal(f"the value of `{option}`", "the command"))
        elif option in _HEADER and ":" in word.text:
            name, _, value = (part.strip() for part in word.text.partition(":"))
            headers[name] = value
        elif option in _HEADER:
            redaction.learn(word.text.split()[-1:])
    for word in chain.from_iterable(takewhile(lambda word: _ASSIGNMENT.match(word.text), each) for each in commands):
        redaction.text(word.text, "the command")
    # Browsers write an emoji as two \u escapes.
    body = well_formed("&".join(word.text for word in data))
    headers = redaction.request_headers(headers, body.encode())
    body = redaction.text(body, "the request body")
    return CurlCommand(url, headers, body, place_of(text, data[0].offset) if data else (1, 1))


def _curl_arguments(words: list[Word]) -> list[Word]:
    for index, word in enumerate(words):
        if word.text.rpartition("/")[2] in ("curl", "curl.exe"):
            return words[index + 1 :]
    return []


def _options(words: list[Word]) -> Iterator[tuple[str, Word]]:
    """Pair each option that takes a value with that value. Any other word comes with an empty option."""
    remaining = (word for word in words if not word.is_heredoc)
    for word in remaining:
        option, attached = word.text, ""
        if option.startswith("--"):
            option, _, attached = option.partition("=")
        elif short := _SHORT_OPTION.fullmatch(option):
            option, attached = f"-{short[1]}", short[2]
        if option not in _WITH_VALUE:
            yield "", word
        elif attached:
            yield option, Word(attached, word.offset + len(word.text) - len(attached))
        elif value := next(remaining, None):
            yield option, value


def _piped(source: Word, commands: list[list[Word]], text: str) -> Word:
    """The body that `@-` or `@file` names, if the paste holds it."""
    heredocs = (word for command in commands for word in command if word.is_heredoc)
    echoed = (command[-1] for command in commands if command[0].text in ("echo", "printf"))
    if body := next(heredocs, None) or next(echoed, None):
        return body
    raise error_at(text, source.offset, "The command reads its body from a file. Paste that file instead.")
