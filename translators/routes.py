"""The address at which a dialect takes a request. It is spelled once, and both written and recognised from that."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, unquote

_MODEL = "{model}"
_VERSION = re.compile(r"/v\d\w*$")


@dataclass(frozen=True)
class RouteMatch:
    # The path before the route.
    base: str
    # None where the route does not say.
    quoted_model: str | None
    stream: bool | None

    @property
    def model(self) -> str:
        return unquote(self.quoted_model or "")


@dataclass(frozen=True)
class Route:
    # Goes after the base URL, and may hold `{model}`.
    path: str
    # For a dialect that streams from another address. It may have a query.
    streamed_path: str = ""
    # What must stand before a path that other APIs have too, for it to show the dialect.
    only_after: str = ""
    # A regular expression for the endings of other addresses that take the same body.
    relatives: str = ""
    # The path starts at the server's root, so a version in a base URL belongs to another dialect.
    starts_at_root: bool = False
    # The vendor's clients take a base URL without the version, so gateways publish theirs that way.
    adds_version: bool = False

    def write(self, model: str, *, stream: bool) -> str:
        path = self.streamed_path if stream and self.streamed_path else self.path
        return path.replace(_MODEL, quote(model, safe="", errors="replace"))

    def find(self, address: str, *, anywhere: bool = False) -> RouteMatch | None:
        """Match the end of a URL or a path. With `anywhere`, `only_after` is not asked for."""
        path = _without_query(address)
        for pattern, stream in self._patterns:
            if (match := pattern.search(path)) and (anywhere or path.endswith(self.only_after, 0, match.start())):
                return RouteMatch(path[: match.start()], match[1] if pattern.groups else None, stream)
        return None

    def recognises(self, address: str) -> bool:
        """Whether a request to this address is in the dialect."""
        if self.find(address):
            return True
        return bool(self.relatives and re.search(f"({self.relatives})$", _without_query(address), re.IGNORECASE))

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], bool | None]]:
        paths = {self.path: False, self.streamed_path: True} if self.streamed_path else {self.path: None}
        return [(_pattern_of(path), stream) for path, stream in paths.items()]


def without_version(path: str) -> str:
    return _VERSION.sub("", path)


def _without_query(address: str) -> str:
    return re.split("[?#]", address, maxsplit=1)[0].rstrip("/")


def _pattern_of(path: str) -> re.Pattern[str]:
    before, model, after = _without_query(path).partition(_MODEL)
    # A model's name may hold slashes, as an ARN does, but not the route's own opening.
    name = f"((?:(?!{re.escape(before)}).)*)" if model else ""
    return re.compile(re.escape(before) + name + re.escape(after).replace(":", "(?::|%3A)") + "$", re.IGNORECASE)
