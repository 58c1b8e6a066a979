import json
from pathlib import Path

import pytest
import yaml
from google.genai import types as gemini

from translators.errors import InputError
from translators.reading import read_tool_definitions, read_tools
from translators.schema import translate_schema
from translators.tool import Tool

SCHEMA = {"required": ["b"], "type": "object", "properties": {"b": {"type": "integer"}, "tools": {"type": "string"}}}
ADD = Tool(name="add", description="Adds.", parameters=SCHEMA)
NAMED = {"name": "add", "description": "Adds."}
FLAT = NAMED | {"parameters": SCHEMA}
NESTED = {"type": "function", "function": FLAT}
MCP = {"tools": [NAMED | {"inputSchema": SCHEMA}], "nextCursor": None}
RECORDED = Path(__file__).resolve().parents[4] / "shared/recordings/tools"


@pytest.mark.parametrize(
    "value",
    [
        FLAT,
        [NESTED],
        {"model": "m", "messages": [], "tools": [NESTED], "tool_choice": {"type": "function", "function": NAMED}},
        {"messages": [], "functions": [FLAT]},
        {"input": "hi", "tools": [{"type": "function", **FLAT}]},
        {"maths": {"tools": [FLAT]}},
        {
            "mcpServers": {
                "maths": {"command": "maths", "tools": {"add": {"description": "Adds.", "parameters": SCHEMA}}}
            }
        },
        {"maths": [FLAT], "idle": []},
        {"tools": [{"type": "custom", **NAMED, "input_schema": SCHEMA}]},
        {"contents": [], "tools": [{"functionDeclarations": [FLAT]}], "toolConfig": {"functionCallingConfig": {}}},
        {"tools": {"function_declarations": [NAMED | {"parameters_json_schema": SCHEMA, "parameters": None}]}},
        {"messages": [], "toolConfig": {"tools": [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}]}},
        MCP,
        {"jsonrpc": "2.0", "id": 1, "result": MCP},
        {"custom_id": "1", "body": {"tools": [NESTED]}},
        {"tools": {"add": {"description": "Adds.", "parameters": SCHEMA}}},
    ],
)
def test_every_shape_gives_the_same_tool(value):
    tools = read_tool_definitions(value)
    assert (list(tools), tools.findings) == ([ADD], ())
    assert json.dumps(tools[0].parameters) == json.dumps(SCHEMA)


def test_tools_keep_their_namespace_and_may_share_a_name_across_namespaces():
    groups = [{"type": "namespace", "name": name, "description": "Sums.", "tools": [FLAT]} for name in ("old", "new")]
    tools = read_tool_definitions({"tools": groups})
    assert ([tool.namespace for tool in tools], tools.findings) == (["old", "new"], ())
    assert tools[0].hints == {"namespace": {"name": "old", "description": "Sums."}}


@pytest.mark.parametrize(
    "text",
    [
        f"POST /v1/messages HTTP/1.1\r\nx-api-key: k\r\n\r\n{json.dumps(MCP)}",
        f"event: message\ndata: {json.dumps({'result': MCP})}\n\n",
        json.dumps(json.dumps([NESTED])),
        f"Run this:\n```bash\ncurl https://a.example/ -d '{json.dumps(MCP)}'\n```",
    ],
)
def test_wrappings(text):
    assert list(read_tools(text)) == [ADD]


@pytest.mark.parametrize("value", [[], None, {"messages": []}, {"contents": [], "toolConfig": {"a": 1}}, {"tools": []}])
def test_no_tools_is_no_fault_in_a_request_but_is_one_in_an_import(value):
    tools = read_tool_definitions(value)
    assert (len(tools), tools.findings) == (0, ())
    with pytest.raises(InputError, match="No tools were found"):
        read_tools(json.dumps(value))


def test_bare_schemas_are_named_and_kept_whole():
    schemas = [SCHEMA | {"title": "AddUp", "description": "Adds."}, SCHEMA, SCHEMA, {"$ref": "#/definitions/Zod"}]
    tools = read_tool_definitions(schemas)
    assert [tool.name for tool in tools] == ["add_up", "unnamed_tool", "unnamed_tool_2", "zod"]
    assert [tool.parameters for tool in tools] == schemas
    assert (tools[0].description, {finding.code for finding in tools.findings}) == ("Adds.", {"tool-name-invented"})


def test_hints_are_kept_without_credentials():
    hints = {"strict": True, "outputSchema": {"api_key": "kept"}, "annotations": {"readOnlyHint": True}}
    server = {"url": "https://a.example/?key=k", "headers": {"X-Token": "k", "Accept": "a"}, "api_key": "k"}
    (tool,) = read_tool_definitions({"function": FLAT | hints, "_meta": [server]})
    assert tool.hints == hints | {"_meta": [{"url": "https://a.example/", "headers": {"Accept": "a"}}]}


def test_built_in_tools_are_skipped_by_name_and_their_keys_with_them():
    others = [{"type": "mcp", "authorization": "k3y"}, {"type": "custom", "name": "sql"}, {"cachePoint": {}}]
    tools = read_tool_definitions({"tools": [*others, {"functionDeclarations": [FLAT], "googleSearch": {}}]})
    assert list(tools) == [ADD]
    assert [finding.message.split("`")[1] for finding in tools.findings] == [
        "mcp",
        "custom",
        "cachePoint",
        "googleSearch",
    ]
    assert "k3y" not in repr(tools)


def test_gemini_s_spelling_becomes_json_schema_and_back():
    properties = {
        "type": {"type": "STRING", "enum": ["A"], "format": "enum", "nullable": True},
        "oars": {"type": "ARRAY", "max_items": "2", "items": {"type": "INTEGER", "enum": ["2"]}},
        "either": {"any_of": [{"type": "STRING"}, {"type": "NUMBER"}], "nullable": True},
    }
    declaration = gemini.FunctionDeclaration(name="a", parameters={"type": "OBJECT", "properties": properties})
    for text in (
        str(declaration.model_dump()),
        json.dumps({"name": "a", "parameters": {"type": "OBJECT", "properties": properties}}),
    ):
        tools = read_tools(text)
        assert tools[0].parameters["properties"] == {
            "type": {"type": ["string", "null"], "enum": ["A", None]},
            "oars": {"type": "array", "maxItems": 2, "items": {"type": "integer", "enum": [2]}},
            "either": {"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "null"}]},
        }
        assert [finding.code for finding in tools.findings] == ["schema-normalised"]
    sent = translate_schema(tools[0], "gemini-openapi").schema
    assert sent["properties"]["type"] == {"type": "string", "enum": ["A"], "nullable": True}


@pytest.mark.parametrize(
    ("definition", "schema"),
    [
        ({"parameters": json.dumps(SCHEMA)}, SCHEMA),
        ({"parameters": []}, {}),
        (
            {"parameter_definitions": {"a": {"type": "List[int]", "required": True}}},
            {"type": "object", "properties": {"a": {"type": "array"}}, "required": ["a"]},
        ),
    ],
)
def test_other_spellings_are_converted_with_a_finding(definition, schema):
    tools = read_tool_definitions(NAMED | definition)
    assert (tools[0].parameters, [finding.code for finding in tools.findings]) == (schema, ["schema-normalised"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"name": "a"},\n  5]', "line 2, column 3: Expected a tool"),
        ('[{"name": "a"},\n {"type": "function"}]', "line 2, column 2: This tool has no `name`"),
        ("- name: a\n- name: b\n  parameters: 1", 'line 2, column 3: The `parameters` of "b" cannot be read'),
        ("name: a\n---\nname: b\ndescription: [1]", 'line 3, column 1: The `description` of "b" must be text'),
        ('{"name": "a"}\n\n{"name": oops}\n', "line 3, column 10: Expected a value"),
        ('{"name": "a"}\n{"b": 1}\n{', "line 2, column 1: This object is not a tool"),
        ('[{"name": "a"}, {"name": "a"}]', '2 tools are named "a"'),
    ],
)
def test_what_cannot_be_read_is_listed_beside_what_can(text, message):
    tools = read_tools(text)
    assert tools[0].name == "a"
    assert tools.findings[0].message.startswith(message)


def test_the_list_of_faults_is_bounded():
    findings = read_tool_definitions([FLAT, *range(5000)]).findings
    assert (len(findings), findings[-1].message) == (51, "4,950 more entries were skipped.")


def test_a_thousand_tools_is_the_limit():
    assert len(read_tool_definitions([FLAT] * 1000)) == 1000
    with pytest.raises(InputError, match="1,000 tools"):
        read_tool_definitions([FLAT] * 1001)


@pytest.mark.skipif(not RECORDED.exists(), reason="../shared/recordings is not beside the checkout")
def test_recorded_tool_files_read_alike_in_every_syntax():
    for name, source in json.loads((RECORDED / "SOURCES.json").read_bytes()).items():
        value = json.loads((RECORDED / name).read_bytes())
        tools = read_tools((RECORDED / name).read_bytes())
        assert [tool.name for tool in tools] == source["tool_names"]
        if "uppercase" not in name:
            assert all(json.dumps(tool.parameters) in json.dumps(value) for tool in tools)
        for text in (str(value), yaml.dump(value, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper))):
            assert list(read_tools(text)) == list(tools)


def test_one_page_of_a_servers_tools_says_that_there_are_more():
    tools = read_tools(json.dumps(MCP | {"nextCursor": "2"}).encode())
    assert (list(tools), [finding.code for finding in tools.findings]) == ([ADD], ["tool-list-partial"])
