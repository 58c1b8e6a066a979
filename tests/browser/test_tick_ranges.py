from playwright.sync_api import expect

from tests.importing.samples import mcp_listing


def unticked(boxes):
    return boxes.evaluate_all("(boxes) => boxes.flatMap((box, place) => (box.checked ? [] : [place]))")


def test_shift_sets_a_range_in_the_import_preview_and_in_the_list(page, server):
    page.goto(server.url)
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("Paste your tools").fill(mcp_listing().replace("\n", ""))
    offered = page.locator(".candidates input")
    offered.nth(1).click()
    page.locator(".candidates label code").nth(6).click(modifiers=["Shift"])
    offered.nth(4).click(modifiers=["Shift"])
    assert unticked(offered) == [1, 2, 3]
    # The choice outlasts a new preview.
    with page.expect_response("**/tools-import/preview/"):
        page.get_by_label("Paste your tools").fill(mcp_listing().replace("\n", " "))
    page.get_by_label("Remove the").check()
    page.get_by_role("button", name="Import 37 tools").click()

    boxes, saves = page.locator("[data-tool-switch]"), []
    expect(boxes).to_have_count(37)
    page.on("request", lambda request: request.url.endswith("/switch/") and saves.append(request.post_data))
    boxes.nth(5).click()
    boxes.nth(2).click(modifiers=["Shift"])
    boxes.nth(3).press("Shift+Space")
    expect(page.locator("#tools-count")).to_contain_text("35")
    assert unticked(boxes) == [4, 5]

    # A range passes over what the search hides.
    page.get_by_label("Search tools").fill("archive_")
    listed = page.locator("[data-tool-switch]:visible:checked")
    count = listed.count()
    assert count > 2
    listed.first.click()
    listed.last.click(modifiers=["Shift"])
    expect(page.locator("#tools-count")).to_contain_text(str(35 - count))
    assert [save.count("+") + 1 for save in saves] == [1, 4, 2, 1, count]
    before = unticked(boxes)
    page.reload()
    assert unticked(boxes) == before
