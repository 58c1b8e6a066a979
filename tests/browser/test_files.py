import json

from playwright.sync_api import expect

from tests.support.browser import expect_lanes, press_run
from tests.support.files import PDF, SVG, png
from translators import Media

LAST_FILES = """
import json
from playground.runs.files import media_in
from playground.runs.models import Exchange
files = media_in(Exchange.objects.latest("id").conversation.messages)
print(json.dumps([[each.name, len(each.content())] for each in files]))
"""


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def expect_picture(image, width):
    image.scroll_into_view_if_needed()
    expect(image).to_have_js_property("naturalWidth", width)


def test_files_are_attached_and_a_large_mcp_result_reads_as_text_and_an_image(start_server, page):
    server, small, large = start_server(), png(64, 48), png(760, 520)
    blocks = [
        {"type": "text", "text": "Radar for Paris"},
        {"type": "image", "data": Media.of(large).data, "mimeType": "image/png"},
    ]
    page.goto(server.url)
    prompt, lanes = page.locator("#prompt"), page.locator("[data-lane]")
    prompt.get_by_label("Attach a file to the message").set_input_files([file("map.png", small), file("a.svg", SVG)])
    expect_picture(prompt.get_by_role("img"), 64)
    prompt.get_by_label("Remove a.svg").click()
    expect(prompt.locator(".file")).to_have_count(1)
    prompt.get_by_label("Attach a file to the message").set_input_files(file("big.pdf", PDF.ljust(5_000_001)))
    expect(page.locator("#notices")).to_contain_text("big.pdf is over the limit of 5 MB")
    press_run(page)
    expect_lanes(page, "done", 4)

    lane, box = lanes.first, page.get_by_label("Result of get_weather in lane A")
    box.fill(json.dumps({"content": blocks}))
    expect(lane).to_contain_text("Read as an MCP result.")
    expect_picture(lane.get_by_role("img"), 760)
    expect(box).to_be_hidden()
    lane.get_by_label("Attach a file to this result").set_input_files([file("a.pdf", PDF), file("b.txt", b"b")])
    lane.get_by_label("Remove b.txt").click()
    expect(lane.locator(".attached")).to_have_count(1)
    lane.get_by_role("button", name="Use in all lanes").click()
    expect(lanes.nth(2).locator(".file")).to_have_count(2)

    sizes = []
    page.on("request", lambda request: sizes.append(len(request.post_data_buffer or b"")))
    lane.get_by_role("button", name="Edit the JSON").click()
    expect(box).to_be_visible()
    lane.get_by_role("button", name="Edit the JSON").click()
    with page.expect_response("**/prompt/"):
        prompt.get_by_label("System prompt").fill("Be brief.")
    expect(lane.locator(".file")).to_have_count(2)
    assert max(sizes) < 1000

    lane.get_by_role("button", name="Edit the JSON").press("Control+Enter")
    expect(lane).to_contain_text("get_weather returned Radar for Paris")
    expect_picture(lane.locator(".transcript").get_by_role("img").last, 760)
    assert json.loads(server.run_python(LAST_FILES)) == [["map.png", len(small)], ["", len(large)], ["a.pdf", len(PDF)]]
