"""Fuzzes the reading of tools and everything that is then done to their schemas.

    uv run --group fuzz python benchmarks/fuzz_reading.py CORPUS_FOLDER -max_total_time=240

Any exception but `InputError` from `read_tools` is a crash.
"""

import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["translators"]):
    from translators.errors import InputError
    from translators.json_schema.keywords import CONSTRAINTS, TYPES
    from translators.parts import ToolCall
    from translators.pointers import resolve_pointer
    from translators.reading import read_tools
    from translators.schema import RULE_SETS, check_request_budget, check_tool, measure_tool, translate_schema
    from translators.schema.arguments import check_arguments, parameter_types
    from translators.target import Target
    from translators.tool import Tool

KEYWORDS = [*sorted(CONSTRAINTS), "$defs", "definitions", "nullable", "default", "description", "$id", "$anchor"]
COMMON = ["properties", "type", "anyOf", "oneOf", "allOf", "$ref", "items", "required", "$defs"]
REFERENCES = ["#", "#/$defs/a", "#/$defs/b", "#/properties/a", "#/anyOf/0", "#/items/0", "#/properties", "#a", "a"]
SCALARS = [None, True, False, 0, 1, -1, 2.5, 10**30, "", "a", "^a(?=b)", "(", [], {}, ["a", "b"], ["a", None], *TYPES]
SEEDS = [
    '{"tools": [{"type": "function", "function": {"name": "a", "parameters": {"properties": {"b": {}}}}}]}',
    "tools:\n- name: a\n  input_schema: &s {type: object}\n- name: b\n  inputSchema:\n    <<: *s\n",
    "```py\nx = [Tool(name='a', parameters={'type': <T.O: 'OBJECT'>, 'nullable': True, 'required': ('a',),})]\n```",
    'curl https://h.example/v1 -H \'x-api-key: k\' \\\n -d @- <<\'EOF\'\n{"functions": [{"name": "a"}]}\nEOF\n',
    'curl ^"https://h.example^" ^\n --data-raw ^"^{^\\^"name^\\^":^\\^"a^\\^"^}^"',
    '{"name": "a"} // one\n{"functionDeclarations": [{"name": "b", "parameters": {"any_of": []}}]}\n{oops\n',
]
CALL = ToolCall(id="c", name="a", arguments={"a": {"a": None, "b": [1, "a"]}, "b": None})
STRICT = Target("openai-chat", strict=True)


def make_schema(source: atheris.FuzzedDataProvider, depth: int) -> dict[str, object]:
    """Bytes seldom mutate into a deep schema, so half of the runs build one from them directly."""
    schema: dict[str, object] = {}
    for _ in range(source.ConsumeIntInRange(0, 4) if depth else 0):
        keyword = source.PickValueInList(COMMON if source.ConsumeBool() else KEYWORDS)
        if source.ConsumeIntInRange(0, 7) == 7:
            schema[keyword] = source.PickValueInList(SCALARS)
        elif keyword in ("properties", "$defs", "definitions", "patternProperties"):
            schema[keyword] = {name: make_schema(source, depth - 1) for name in "ab"}
        elif keyword.endswith("Of") or keyword == "prefixItems" or (keyword == "items" and source.ConsumeBool()):
            schema[keyword] = [make_schema(source, depth - 1), source.ConsumeBool() or make_schema(source, depth - 1)]
        elif keyword in ("items", "not", "additionalProperties", "additionalItems"):
            schema[keyword] = source.ConsumeBool() and make_schema(source, depth - 1)
        else:
            choices = {"$ref": REFERENCES, "type": [*TYPES, ["object", "null"], ["string", "array"]]}
            schema[keyword] = source.PickValueInList(choices.get(keyword, SCALARS))
    return schema


def exercise(tool: Tool, rules_id: str) -> None:
    findings = check_tool(tool)
    measure_tool(tool)
    parameter_types(tool, "a")
    check_arguments(CALL, tool, STRICT)
    translated = translate_schema(tool, rules_id)
    check_request_budget([translated], rules_id)
    for finding in (*findings, *translated.findings):
        resolve_pointer(tool.parameters, finding.pointer)


def run_one(data: bytes) -> None:
    rules_id = list(RULE_SETS)[sum(data[:1]) % len(RULE_SETS)]
    if data[:1] >= b"\x80":
        exercise(Tool(name="a", parameters=make_schema(atheris.FuzzedDataProvider(data[1:]), 4)), rules_id)
        return
    try:
        tools = read_tools(data)
    except InputError:
        return
    for tool in tools:
        json.dumps(tool.model_dump(), allow_nan=False, ensure_ascii=False).encode()
        exercise(tool, rules_id)


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate([*(text.encode() for text in SEEDS), bytes(range(255, 0, -1))]):
        (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup(sys.argv, run_one)
    atheris.Fuzz()
