from django.utils.safestring import SafeString

from playground.pages.live.viewer import Viewer
from playground.pages.support.responses import partial


async def test_waiting_updates_are_joined_but_never_with_the_one_that_adds_their_target():
    before, after = partial("p0", 'the id="p1" of a text', "beforeend"), partial("p1", "more", "beforeend")
    new_page = partial("text", SafeString('<div id="p1"></div>'), "beforeend")
    viewer = Viewer()
    viewer.send(before, new_page)
    viewer.send(after, after)
    assert [await viewer.next_message() for _ in range(2)] == [before + new_page, after + after]
