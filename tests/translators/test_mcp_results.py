import base64

import mcp_types
import pytest

from tests.support.files import PDF, WAV, png
from translators import McpResult, Media, check_structured, read_mcp_result


def b64(content):
    return base64.b64encode(content).decode()


TEXT = {"type": "text", "text": "18 degrees"}
IMAGE = {"type": "image", "data": b64(png()), "mimeType": "image/png"}
EVERY_BLOCK = [
    TEXT,
    IMAGE,
    {"type": "audio", "data": b64(WAV), "mimeType": "audio/wav"},
    {"type": "resource", "resource": {"uri": "file:///a.txt", "text": "Alpha"}},
    {"type": "resource", "resource": {"uri": "file:///docs/b.pdf", "blob": b64(PDF)}},
    {"type": "resource_link", "uri": "demo://c", "name": "C", "mimeType": "text/csv"},
]
SCHEMA = {"type": "object", "properties": {"temp": {"type": "number"}}, "required": ["temp"]}


@pytest.mark.parametrize("options", [{"by_alias": True, "exclude_none": True}, {"by_alias": True}, {}])
@pytest.mark.parametrize("is_enveloped", [False, True])
def test_a_result_is_read_however_the_official_sdk_dumps_it(options, is_enveloped):
    given = mcp_types.CallToolResult.model_validate(
        {"content": EVERY_BLOCK, "structuredContent": {"temp": 18}, "isError": True}
    )
    value = given.model_dump(mode="json", **options)
    assert read_mcp_result({"jsonrpc": "2.0", "id": 1, "result": value} if is_enveloped else value) == McpResult(
        content="18 degrees\nResource file:///a.txt:\nAlpha\nResource link: demo://c (C, text/csv)",
        media=(Media.of(png()), Media.of(WAV, "audio/wav"), Media.of(PDF, name="b.pdf")),
        is_error=True,
        structured={"temp": 18},
    )


@pytest.mark.parametrize(
    ("value", "content"),
    [
        ({"content": [TEXT]}, "18 degrees"),
        ({"content": [], "isError": False}, ""),
        ({"jsonrpc": "2.0", "id": 1, "result": {"content": []}}, ""),
        ({"content": [IMAGE], "structuredContent": {"temp": 18}}, {"temp": 18}),
        ({"structuredContent": [0]}, [0]),
        ({"content": [TEXT], "isError": False, "took": 3}, "18 degrees"),
    ],
)
def test_the_content_is_the_text_or_else_the_structured_content(value, content):
    result = read_mcp_result(value)
    assert (result.content, result.findings) == (content, ())


@pytest.mark.parametrize(
    "value",
    [
        None,
        "text",
        [TEXT],
        {},
        {"content": "words", "isError": False},
        {"content": []},
        {"content": ["a", "b"]},
        {"content": [{"type": "table", "rows": []}, TEXT]},
        {"content": [{"type": {}}]},
        {"content": [{"type": "image", "url": "https://example.com/a.png"}]},
        {"type": "paragraph", "content": [TEXT]},
        {"role": "user", "content": [TEXT]},
        {"content": [{"id": 1}], "isError": False, "totalPages": 3},
        {"result": {"content": [TEXT]}},
        {"jsonrpc": "2.0", "id": 1, "result": {"content": [1, 2]}},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": []}},
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "Unknown tool"}},
    ],
)
def test_other_json_is_no_result(value):
    assert read_mcp_result(value) is None


@pytest.mark.parametrize(
    ("block", "is_saved"),
    [
        ("words", False),
        ({"type": "video"}, False),
        ({"type": "text", "text": 3}, False),
        (IMAGE | {"data": "not Base64!"}, False),
        ({"type": "resource", "resource": {"uri": "a://b"}}, False),
        ({"type": "resource_link", "name": "n"}, False),
        ({"type": "image", "data": IMAGE["data"]}, True),
        (IMAGE | {"mimeType": "image/jpeg"}, True),
        (IMAGE | {"data": f"data:image/png;base64,{IMAGE['data']}"}, True),
    ],
)
def test_a_malformed_block_is_the_servers_fault_and_the_rest_is_kept(block, is_saved):
    result = read_mcp_result({"content": [TEXT, block], "isError": False})
    assert [(each.code, each.blame, each.pointer) for each in result.findings] == [
        ("content-block-malformed", "server", "/content/1")
    ]
    assert result.content == ("18 degrees" if is_saved else "18 degrees\n(A malformed block is left out.)")
    assert result.media == (Media.of(png()),) * is_saved


def test_the_findings_are_bounded():
    assert len(read_mcp_result({"content": [0] * 1000, "isError": False}).findings) == 21


@pytest.mark.parametrize(
    ("fields", "schema", "expected"),
    [
        ({"structuredContent": {"temp": 18}}, SCHEMA, []),
        ({}, None, []),
        ({"isError": True}, SCHEMA, []),
        ({"structuredContent": 0}, {"type": "integer"}, []),
        ({}, SCHEMA, [("structured-content-missing", "/structuredContent")]),
        ({"structuredContent": {}}, SCHEMA, [("structured-content-invalid", "/structuredContent")]),
        ({"structuredContent": {"temp": "18"}}, SCHEMA, [("structured-content-invalid", "/structuredContent/temp")]),
        ({"structuredContent": {}}, {"type": "thing"}, [("structured-content-unchecked", "/structuredContent")]),
    ],
)
def test_structured_content_is_checked_against_the_output_schema(fields, schema, expected):
    findings = check_structured(read_mcp_result({"content": [TEXT], **fields}), schema)
    assert [(each.code, each.pointer) for each in findings] == expected
    assert all(each.blame == "server" for each in findings)
