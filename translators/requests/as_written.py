"""Judges tools as an app would send them: in the target's own envelope, with names and schemas untouched."""

from collections.abc import Sequence
from dataclasses import replace

from translators.conversation import Conversation
from translators.findings import Finding
from translators.pointers import enclosing_pointers
from translators.requests.encoding import encode_request
from translators.requests.tool_checks import check_tools
from translators.target import Target
from translators.tool import Tool


def check_as_written(tools: Sequence[Tool], target: Target) -> list[Finding]:
    """A finding names its tool and points into that tool's schema. One with no tool is about the whole list."""
    target = replace(target, as_authored=True, extra_body={})
    sent = encode_request(Conversation(tools=tuple(tools)), target)
    names = {pointer: name for name, pointer in sent.tool_pointers.items()}
    findings = [each for each in sent.findings if each.severity == "error" and each.tool]
    for finding in check_tools(sent.body, target):
        if not finding.pointer:
            findings.append(finding)
        for root in names.keys() & enclosing_pointers(finding.pointer):
            place = {"tool": names[root], "pointer": finding.pointer.removeprefix(root)}
            findings.append(finding.model_copy(update=place))
    return findings
