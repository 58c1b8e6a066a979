"""Judges tools as an app would send them: in the target's own envelope, with names and schemas untouched."""

from collections.abc import Sequence
from dataclasses import replace

from translators.conversation import Conversation
from translators.findings import Finding
from translators.pointers import enclosing_pointers, is_within
from translators.request_codec.tool_shapes import functions_of
from translators.requests.encoding import encode_request
from translators.requests.tool_checks import check_tools
from translators.target import Target
from translators.tool import Tool


def check_as_written(tools: Sequence[Tool], target: Target) -> list[Finding]:
    """A finding names its tool and points into that tool's schema. One with no tool is about the whole list."""
    target = replace(target, as_authored=True, extra_body={})
    body = encode_request(Conversation(tools=tuple(tools)), target).body
    functions = {function.pointer: function for function in functions_of(body)}
    findings = []
    for finding in check_tools(body, target):
        if not finding.pointer:
            findings.append(finding)
        for place in functions.keys() & enclosing_pointers(finding.pointer):
            root = functions[place].schema[1]
            pointer = finding.pointer.removeprefix(root) if is_within(finding.pointer, root) else ""
            findings.append(finding.model_copy(update={"tool": functions[place].name, "pointer": pointer}))
    return findings
