"""Reads, checks and translates inputs that are built to exhaust memory, under a cap. Prints each answer."""

import json
import resource

from tests.translators.schema.schemas import TREE, object_of, reference_bomb
from translators.errors import InputError
from translators.parts import ToolCall
from translators.reading import read_tools
from translators.schema import RULE_SETS, check_tool, measure_tool, translate_schema
from translators.schema.arguments import check_arguments
from translators.target import Target

GIGABYTE = 10**9


def alias_bomb():
    return "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))


def tangle():
    """Every definition refers to every other, so the ways to inline them grow as a factorial."""
    everything = object_of(**{f"p{n}": {"$ref": f"#/$defs/d{n}"} for n in range(14)})
    return everything | {"$defs": {f"d{n}": everything for n in range(14)}}


INPUTS = {
    "reference bomb": lambda: json.dumps(reference_bomb()),
    "recursive schema": lambda: json.dumps(TREE),
    "tangled recursion": lambda: json.dumps(tangle()),
    "doubling recursion": lambda: json.dumps(object_of(x={"anyOf": [{"$ref": "#"}, {"$ref": "#"}]})),
    "remote reference": lambda: json.dumps(object_of(x={"$ref": "https://schemas.invalid/x.json"})),
    "alias bomb": alias_bomb,
    "too many bytes": lambda: b" " * 50_000_001,
    "too many values": lambda: "[" + "{}," * 16_000_000 + "{}]",
    "too many tools": lambda: json.dumps([{"name": f"t{n}"} for n in range(1001)]),
    "too deep": lambda: "[" * 1_000_000,
    "too deep in YAML": lambda: "- " * 1_000_000,
    "too large a schema": lambda: json.dumps(object_of(x={"description": "a" * 2_000_000})),
}


def answer(data):
    try:
        (tool,) = read_tools(data)
    except InputError as error:
        return str(error)
    arguments = {}
    for _ in range(50):
        arguments = {"x": arguments}
    measure_tool(tool)
    findings = check_tool(tool) + check_arguments(
        ToolCall(id="c", name="t", arguments=arguments), tool, Target("cohere")
    )
    findings += [finding for rules_id in RULE_SETS for finding in translate_schema(tool, rules_id).findings]
    return " ".join(dict.fromkeys(finding.message for finding in findings))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (GIGABYTE, GIGABYTE))
    print(json.dumps({name: answer(make()) for name, make in INPUTS.items()}))
