"""The values that a message mentions, and the words by which it is matched to a tool."""

import re

from translators.simulation.fields import snake_case

_READ_CHARACTERS = 4_000
_PATTERNS = {
    "email": r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "uri": r"https?://[^\s\"'<>]*[\w/]",
    "date": r"\b\d{4}-\d\d-\d\d",
    "time": r"\b\d\d:\d\d(?::\d\d)?",
    "path": r"(?<![\w/])(?:[\w.~-]*(?:/[\w.-]*\w)+|[\w-]+\.[a-z]{2,4}\b)",
}
_COMMON_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a about all also an and are as at be by can could do does for from get how i if in is it me my of on or "
        "please should tell that the then this to use what when where which who why will with would you your",
    )
)


def words(text: str) -> list[str]:
    """Split prose or an identifier into lower-case words, without plural endings or filler."""
    found = re.findall(r"[^\W_]+", snake_case(text[:_READ_CHARACTERS]))
    return [word.removesuffix("s") if len(word) > 3 else word for word in found if word not in _COMMON_WORDS]


class Mentions:
    def __init__(self, message: str) -> None:
        self.message = rest = message[:_READ_CHARACTERS].strip()
        self.words = frozenset(words(rest))
        self.values: dict[str, list[str]] = {"quote": re.findall(r"[\"“`]([^\"“”`\n]+)[\"”`]", rest)}
        for kind, pattern in _PATTERNS.items():
            self.values[kind] = re.findall(pattern, rest)
            rest = re.sub(pattern, "…", rest)
        self.values["number"] = re.findall(r"(?<![\w.])-?\d{1,30}(?:\.\d{1,15})?", rest)
        self.values["name"] = _proper_names(rest)

    def among(self, options: list[str]) -> list[str]:
        """Return the options that the message names, in the order in which it names them."""
        message = self.message.lower()
        places = {}
        for option in options:
            spelt = option.lower()
            for form in {spelt, spelt.replace("_", " ")} - _COMMON_WORDS:
                if form and form in message and (found := re.search(rf"(?<!\w){re.escape(form)}(?!\w)", message)):
                    places[option] = found.start()
        return sorted(places, key=places.__getitem__)


def _proper_names(text: str) -> list[str]:
    """Find runs of capitalised words. The first word of a sentence has its capital anyway, so it does not count."""
    names: list[str] = []
    end = -2
    for match in re.finditer(r"[^\W\d_][\w-]*", text):
        word, before = match[0], text[: match.start()].rstrip(" \"'“(")
        if not word[0].isupper() or word.isupper() or not before or before[-1] in ".?!\n":
            continue
        if text[end : match.start()] == " " and names:
            names[-1] += f" {word}"
        else:
            names.append(word)
        end = match.end()
    return list(dict.fromkeys(names))
