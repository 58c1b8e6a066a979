import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_lanes, press_run
from tests.tools.driving import control, open_session, open_tool, row, stored_tools, tools_server  # noqa: F401
from tests.tools.samples import AWKWARD, exactly, needs_recordings, object_of, recorded_tools, reference_bomb
from translators import Tool

TRIP = Tool(
    name="plan_trip",
    parameters={
        "required": ["city", "days"],
        "type": "object",
        "properties": {
            "city": {"description": "Where.", "type": "string", "x-order": 1.0},
            "days": {"type": "integer", "minimum": 1},
            "home": {"anyOf": [{"$ref": "#/$defs/Place"}, {"type": "null"}], "default": None},
        },
        "$defs": {"Place": object_of(zip={"type": "string", "pattern": "^\\d+$", "examples": ["1"]})},
    },
)


@pytest.fixture
def start(page, tools_server):  # noqa: F811
    return lambda *tools: open_session(page, tools_server, tools)


def expect_schema(page, schema):
    assert json.dumps(stored_tools(page)[0].parameters) == json.dumps(schema)
    assert json.dumps(json.loads(page.locator("#tool-json").input_value())) == json.dumps(schema)


def type_across(page, first, *texts):
    page.keyboard.type(first)
    for text in texts:
        page.keyboard.press("Tab")
        page.keyboard.type(text)


def test_a_nested_tool_is_defined_and_called(page, start):
    start()
    page.get_by_role("button", name="Add tool").click()
    expect(page.locator("#tool-name")).to_be_focused()
    type_across(page, "book_trip", "Books a trip.")
    page.get_by_role("button", name="Add parameter").click()
    page.keyboard.type("stops")
    control(page, "stops", "Required").check()
    control(page, "stops", "Type").select_option("array")
    control(page, "stops", "each item", "Type").select_option("object")
    page.get_by_role("button", name="Add property").click()
    type_across(page, "mode", "", "How to travel.", "ferry, night train", " ")

    mode = {"type": "string", "description": "How to travel.", "enum": ["ferry", "night train"]}
    stops = {"type": "array", "items": object_of(mode=mode) | {"required": ["mode"]}}
    expect_schema(page, object_of(stops=stops) | {"required": ["stops"]})
    expect(page.locator(".tool-row")).to_contain_text("book_trip")
    expect(page.locator(".tool-measure")).to_contain_text("nested 3 levels deep")
    press_run(page)
    expect_lanes(page, "done", 1)
    expect(page.locator("[data-call]")).to_contain_text(
        re.compile(r"book_trip.*stops.*mode.*(ferry|night train)", re.S)
    )


def test_the_json_view_marks_errors_and_deleting_is_undone(page, start):
    start(TRIP, Tool(name="other"))
    open_tool(page, 0)
    source, broken = page.locator("#tool-json"), '{\n  "properties": {\n    "when": {"type" "string"}\n  }\n}'
    source.fill(broken)
    expect(page.locator("#tool-json-error")).to_have_text("Line 3, column 21: Expected a colon.")
    expect(page.locator('.source-line[data-mark="error"]')).to_have_text('"when": {"type" "string"}')
    expect(page.locator("#save-state")).to_have_text("Not saved")
    expect(control(page, "city", "Type")).to_be_disabled()
    open_tool(page, 1)
    open_tool(page, 0)
    expect(source).to_have_value(broken)
    page.get_by_role("button", name="Go there").click()
    page.keyboard.type(":")
    expect(control(page, "when", "Type")).to_have_value("string")
    expect(page.locator(".source-paint .json-key")).to_have_text(['"properties"', '"when"', '"type"'])
    expect_schema(page, {"properties": {"when": {"type": "string"}}})
    page.get_by_role("button", name="Undo", exact=True).click()
    expect_schema(page, TRIP.parameters)

    control(page, "city", "Delete").click()
    assert stored_tools(page)[0].parameters["required"] == ["days"]
    page.locator("#notices").get_by_role("button", name="Undo").click()
    expect_schema(page, TRIP.parameters)

    page.get_by_label("More for this tool").click()
    page.locator("#sheet .menu").get_by_role("button", name="Delete").click()
    expect(page.locator("#sheet")).to_be_empty()
    expect(page.locator(".tool-row")).to_have_count(1)
    page.get_by_role("button", name="Undo deleting the tool").click()
    expect(page.locator(".tool-row")).to_have_count(2)
    expect(page.locator(".tool-undo")).to_have_count(0)
    assert exactly(stored_tools(page)[0]) == exactly(TRIP)


def test_typing_through_a_bad_name_keeps_focus_text_and_order(page, start):
    start(TRIP)
    open_tool(page, 0)
    control(page, "city", "Parameter name").fill("")
    expect(row(page, "city")).to_contain_text("A name is needed")
    page.keyboard.type("days")
    expect(row(page, "city")).to_contain_text("days is already here")
    expect(page.locator("#save-state")).to_have_text("Not saved")
    page.keyboard.type("_in")
    page.keyboard.press("Alt+ArrowDown")
    expect(control(page, "days_in", "Parameter name")).to_be_focused()
    control(page, "days_in", "Parameter description").fill("")
    page.keyboard.type("There.")
    control(page, "Place", "Parameter name").fill("Home/Town")

    city, days, home = TRIP.parameters["properties"].values()
    home = home | {"anyOf": [{"$ref": "#/$defs/Home~1Town"}, {"type": "null"}]}
    changes = {
        "required": ["days_in", "days"],
        "properties": {"days": days, "days_in": city | {"description": "There."}, "home": home},
        "$defs": {"Home/Town": TRIP.parameters["$defs"]["Place"]},
    }
    expect_schema(page, TRIP.parameters | changes)

    row(page, "home").hover()
    control(page, "home", "Drag to reorder").drag_to(row(page, "days"))
    assert list(stored_tools(page)[0].parameters["properties"]) == ["home", "days", "days_in"]
    control(page, "days", "More").click()
    control(page, "days", "Maximum").fill("many")
    expect(row(page, "days")).to_contain_text("Write a number")
    control(page, "days", "Maximum").fill("0")
    expect(row(page, "days").locator(".finding")).to_contain_text("no value fits")
    control(page, "days", "Make a definition").click()
    expect(control(page, "Days", "Parameter name")).to_be_focused()
    assert stored_tools(page)[0].parameters["$defs"]["Days"] == {"type": "integer", "minimum": 1, "maximum": 0}


def test_a_link_lands_on_the_nearest_control(page, start):
    start(TRIP, Tool(name="bomb", parameters=reference_bomb()))
    base = page.url

    def follow(tool, pointer):
        page.goto(f"{base}tools/field/?{urlencode({'tool': tool, 'pointer': pointer})}")

    for pointer, *place in [
        ("/$defs/Place/properties/zip/pattern", "Place", "zip", "Pattern"),
        ("/properties/home/anyOf/0/$ref", "home", "Type"),
        ("/required/1", "days", "Required"),
        ("/properties/city/gone/since", "city", "Parameter name"),
    ]:
        follow("plan_trip", pointer)
        expect(control(page, *place)).to_be_focused()
    follow("plan_trip", "/properties/city/x-order")
    expect(page.locator("#tool-json")).to_be_focused()
    assert page.locator("#tool-json").evaluate("e => e.value.slice(e.selectionStart)").startswith('"x-order": 1.0')
    follow("bomb", "/$defs/d29/properties/p9")
    expect(control(page, "d29", "p9", "Parameter name")).to_be_focused()
    expect(control(page, "d29", "p9", "Parameter name")).to_be_in_viewport()


def test_a_long_list_is_searched_switched_and_exported(page, start):
    start(*(Tool(name=f"tool_{index}", description="Odd." if index % 2 else "") for index in range(200)))
    expect(page.get_by_label("System prompt")).to_be_in_viewport()
    page.get_by_label("Search tools").fill("odd _19")
    listed = page.locator(".tool-row:visible")
    expect(listed).to_have_count(6)
    page.get_by_label("More for tools").click()
    page.get_by_role("button", name="Switch listed tools off").click()
    expect(page.locator("#tools-count")).to_have_text("194 of 200 on")
    page.get_by_label("Send tool_19", exact=True).check()
    expect(page.locator("#tools-count")).to_have_text("195 of 200 on")
    expect(listed).to_have_count(6)

    page.locator("#tools").get_by_role("link", name="Export").click()
    page.get_by_label("Shape").select_option("anthropic")
    expect(page.locator("#tool-export")).to_contain_text("input_schema")
    page.locator("#tool-export").get_by_role("button", name="Copy").click()
    expect(page.locator("#dialog .notice")).to_contain_text("Copied")
    assert len(json.loads(page.evaluate("navigator.clipboard.readText()"))["tools"]) == 195


# One visit by script for each tool: hundreds of round trips from the driver would take minutes.
VISIT_EACH = """async ([count, text]) => {
  const { openPanel } = await import(new URL("panels.js", document.querySelector("script[type=module]").src));
  for (let index = 0; index < count; index += 1) {
    await openPanel(`tools/t${index}/`);
    await new Promise((resolve) => setTimeout(resolve));
    const field = document.querySelector(".param textarea:enabled") ?? document.getElementById("tool-description");
    field.focus();
    field.select();
    if (text) document.execCommand("insertText", false, text);
    else field.dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true, bubbles: true }));
  }
}"""


def differences(before, after, pointer=""):
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if isinstance(before, dict) and isinstance(after, dict) and list(before) == list(after)[: len(before)]:
        return [each for key in after for each in differences(before.get(key), after[key], f"{pointer}/{key}")]
    return [] if json.dumps(before) == json.dumps(after) else [(pointer, after)]


@pytest.mark.parametrize("load", [lambda: AWKWARD, pytest.param(recorded_tools, marks=needs_recordings)])
def test_saving_changes_only_what_was_edited(page, start, load):
    tools, saves = load(), []
    start(*tools)
    page.on("request", lambda request: request.url.endswith("/save/") and saves.append(request.url))
    page.evaluate(VISIT_EACH, [len(tools), ""])
    assert list(map(exactly, stored_tools(page))) == list(map(exactly, tools))
    assert saves == []

    page.evaluate(VISIT_EACH, [len(tools), "Edited."])
    for before, after in zip(tools, stored_tools(page), strict=True):
        changes = differences(before.model_dump(), after.model_dump())
        assert [(pointer.rpartition("/")[2], value) for pointer, value in changes] == [("description", "Edited.")], (
            before
        )


def test_typing_in_a_description_keeps_its_line_breaks(page, start):
    start(Tool(name="notes", description="a\r\nb\rc\n"))
    open_tool(page, 0)
    page.locator("#tool-description").press("Control+End")
    page.keyboard.type("d")
    assert stored_tools(page)[0].description == "a\r\nb\rc\nd"
