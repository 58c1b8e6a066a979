"""Collects what an endpoint objects to in a request's body, each with the way to mend it, if there is one.

The same checks judge a request that was written elsewhere, and mend one that encoding wrote.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from translators.findings import Finding, FindingKind
from translators.findings import request_codes as codes
from translators.findings.refusal_codes import ALL_CODES
from translators.profile_fields import Profile
from translators.request_codec.wire import levels
from translators.untyped import as_list
from translators.values import JsonObject

Located = tuple[JsonObject, str]


@dataclass(frozen=True)
class Mend:
    # A sentence that says what is sent.
    outcome: str
    apply: Callable[[], object]


@dataclass(frozen=True)
class Objection:
    finding: Finding
    mend: Mend | None


@dataclass
class Review:
    body: JsonObject
    profile: Profile
    # The provider and the model, as messages name them.
    label: str
    model: str
    # The version of the API that a request from elsewhere asked for, if that is known.
    version: str = ""
    objections: list[Objection] = field(default_factory=list)
    _dropped: set[int] = field(default_factory=set)

    def add(self, kind: FindingKind, message: str, pointer: str, mend: Mend | None = None, **details: Any) -> None:
        """A refusal that only some providers make counts where the profile lists it."""
        if kind.code in self.profile.refuses or kind.code not in ALL_CODES:
            self.objections.append(Objection(kind.found(message, pointer=pointer, **details), mend))

    def check_block(self, kind: str, block: JsonObject, pointer: str, text_block: JsonObject) -> None:
        """`kind` is matched against the profile's `refused_blocks`."""
        if re.fullmatch(self.profile.refused_blocks, kind):
            mend = replacing(
                block, text_block | {"text": f"({kind} left out)"}, "A short text note is sent in its place."
            )
            self.add(codes.BLOCK_REFUSED, f"{self.model} does not take this content: {kind}.", pointer, mend)

    def dropping(self, item: JsonObject) -> Mend:
        return Mend("It is left out.", partial(self._dropped.add, id(item)))

    def apply_mends(self) -> None:
        for objection in self.objections:
            if objection.mend:
                objection.mend.apply()
        # Taken out together, since removing them one by one would be quadratic.
        for level in levels(self.body) if self._dropped else ():
            for items in level:
                if isinstance(items, list):
                    items[:] = [item for item in items if id(item) not in self._dropped]


def removing(holder: JsonObject, name: str) -> Mend:
    return Mend(f"`{name}` is left out.", partial(holder.pop, name, None))


def setting(holder: JsonObject, name: str, value: Any, outcome: str) -> Mend:
    return Mend(outcome, partial(holder.__setitem__, name, value))


def replacing(holder: JsonObject, fields: JsonObject, outcome: str) -> Mend:
    def replace() -> None:
        holder.clear()
        holder.update(fields)

    return Mend(outcome, replace)


def located(holder: JsonObject, name: str, pointer: str = "") -> Iterator[Located]:
    """The objects in one of `holder`'s lists, with their pointers. The request's reader reports anything else."""
    for position, item in enumerate(as_list(holder.get(name))):
        if isinstance(item, dict):
            yield item, f"{pointer}/{name}/{position}"
