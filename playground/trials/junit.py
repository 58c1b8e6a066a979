"""Writes results as the JUnit XML that CI services read. The XML is valid whatever the text holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from playground.base.raw_text import show_controls
from translators.text import well_formed

_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


@dataclass(frozen=True)
class CaseResult:
    name: str
    seconds: float = 0.0
    # A failure is the model's. An error kept the case from being judged, and a skipped case never ran.
    outcome: Literal["passed", "failure", "error", "skipped"] = "passed"
    # One line, and then the whole story.
    message: str = ""
    details: str = ""


@dataclass(frozen=True)
class Suite:
    """One lane."""

    name: str
    results: Sequence[CaseResult]


def write_junit(suites: Sequence[Suite], name: str = "toolwire") -> bytes:
    root = Element("testsuites", _totals([result for suite in suites for result in suite.results]), name=_legal(name))
    for suite, lane in zip(suites, _distinct([suite.name for suite in suites]), strict=True):
        holder = SubElement(root, "testsuite", _totals(suite.results), name=lane)
        for result, case in zip(suite.results, _distinct([result.name for result in suite.results]), strict=True):
            element = SubElement(holder, "testcase", name=case, classname=lane, time=f"{result.seconds:.3f}")
            if result.outcome != "passed":
                SubElement(element, result.outcome, message=_legal(result.message)).text = _legal(result.details)
            elif said := "\n".join(filter(None, (result.message, result.details))):
                SubElement(element, "system-out").text = _legal(said)
    indent(root)
    written: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return written + b"\n"


def _totals(results: Sequence[CaseResult]) -> dict[str, str]:
    counts = {name: str(sum(each.outcome == outcome for each in results)) for outcome, name in _COUNTED_AS.items()}
    return {"tests": str(len(results)), **counts, "time": f"{sum(each.seconds for each in results):.3f}"}


def _distinct(names: Sequence[str]) -> list[str]:
    """Some CI services keep only one of the tests that share a name, which could hide a failure."""
    taken: dict[str, None] = {}
    for position, name in enumerate(map(_legal, names), 1):
        candidate = name
        while candidate in taken:
            candidate += f" ({position})"
        taken[candidate] = None
    return list(taken)


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", show_controls(well_formed(text)))
