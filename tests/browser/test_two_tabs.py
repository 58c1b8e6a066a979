"""Two tabs type, fail to save, reload and press Run in a seeded random order.

Each edit adds a word of its own to what its tab shows, so a lost edit is a missing word.
"""

import random
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.browser.editing import FAILURES, break_saves, mend_saves
from tests.support.browser import expect_saved
from tests.support.waiting import wait_until

STEPS = 60
# Where each field is: in the page, in the saved inputs, and in a request.
FIELDS = {
    "System prompt": (
        "#prompt-system",
        lambda i: i["system"],
        lambda r: "".join(m["content"] for m in r["messages"][:-1]),
    ),
    "Message": (
        '#prompt [name="m0-0-text"]',
        lambda i: i["messages"][0]["parts"][0]["text"],
        lambda r: r["messages"][-1]["content"],
    ),
    "Description": (
        "#tool-description",
        lambda i: i["tools"][0]["tool"]["description"],
        lambda r: r["tools"][0]["function"]["description"],
    ),
    "Model": ("#lane-model", lambda i: i["lanes"][0]["model"], lambda r: r["model"]),
    **{
        name: (
            f'.param[aria-label="{name}"] [data-control="description"]',
            lambda i, name=name: i["tools"][0]["tool"]["parameters"]["properties"][name].get("description", ""),
            lambda r, name=name: r["tools"][0]["function"]["parameters"]["properties"][name].get("description", ""),
        )
        for name in ("city", "unit")
    },
}
SELECTORS = {name: selector for name, (selector, *_) in FIELDS.items()}
READ = "Object.fromEntries(Object.entries(selectors).map(([name, at]) => [name, document.querySelector(at).value]))"
# Each of these reads and acts in one task of the page, so that no update can come in between.
TYPE = """([selector, word]) => {
    const field = document.querySelector(selector);
    field.value += word;
    field.dispatchEvent(new Event("input", { bubbles: true }));
}"""
PRESS_RUN = f"""(selectors) => new Promise((done) => {{
    const [shown, button] = [{READ}, document.getElementById("run")];
    button.addEventListener("htmx:finally:request", () => done(shown), {{ once: true }});
    button.click();
}})"""
ANSWER = f"""([selectors, place]) => {{
    const question = document.querySelector(".question"), shown = {READ};
    question?.querySelectorAll("button")[place].click();
    return question && [question.textContent, shown];
}}"""


def words_in(text):
    return {word for word in text.split("-") if word.startswith("w") and word[1:].isdigit()}


class Story:
    def __init__(self, desk, seed):
        self.desk, self.random, self.numbers = desk, random.Random(seed), count()
        self.tabs = [desk.tab(), desk.tab()]
        # By tab, the words that it has typed. They are owed once it says Saved.
        self.typed, self.owed, self.runs_checked = {tab: set() for tab in self.tabs}, set(), 0
        for tab in self.tabs:
            self.open_forms(tab)

    def open_forms(self, tab):
        # By script, since a question may lie over a link.
        for link, field in (("[data-settings]", "#lane-model"), (".tool-row > a", SELECTORS["city"])):
            if not tab.locator(field).count():
                tab.locator(link).first.evaluate("(link) => link.click()")
                tab.locator(field).wait_for(state="attached")

    def stored(self):
        inputs = self.desk.inputs
        return {name: read(inputs) for name, (_, read, _) in FIELDS.items()}

    def type(self, tab):
        word = f"w{next(self.numbers)}"
        tab.evaluate(TYPE, [self.random.choice([*SELECTORS.values()]), f"-{word}"])
        self.typed[tab].add(word)

    def fail(self, tab):
        mend_saves(tab)
        break_saves(tab, self.random.choice([*FAILURES]))

    def mend(self, tab):
        mend_saves(tab)

    def pause(self, tab):
        expect(tab.locator("#save-state")).not_to_have_text("Saving…")

    def reload(self, tab):
        tab.goto(self.desk.url)
        self.open_forms(tab)

    def run(self, tab):
        before = self.desk.run_count
        shown = tab.evaluate(PRESS_RUN, SELECTORS)
        if self.desk.run_count > before:
            wait_until(lambda: len(self.desk.provider.received) > before)
            assert {name: read(self.desk.sent[-1]) for name, (*_, read) in FIELDS.items()} == shown
            self.runs_checked += 1
            tab.locator("#sheet:empty").wait_for(state="attached")
        self.open_forms(tab)

    def answer(self, tab):
        """Only here may a word be given up: one that the side which loses has, in the field that was asked about."""
        self.pause(tab)
        keeps, stored = self.random.random() < 0.5, self.stored()
        if asked := tab.evaluate(ANSWER, [SELECTORS, int(keeps)]):
            question, shown = asked
            names = ["city", "unit"] if "schema" in question else [n for n in FIELDS if f"changed {n} to" in question]
            ours, theirs = ({word for name in names for word in words_in(side[name])} for side in (shown, stored))
            for words in (self.owed, *self.typed.values()):
                words -= theirs - ours if keeps else ours - theirs

    def check(self):
        for tab in self.tabs:
            if tab.locator("#save-state").text_content() == "Saved":
                self.owed |= self.typed[tab]
        assert self.owed <= {word for text in self.stored().values() for word in words_in(text)}

    def settle(self):
        for tab in self.tabs:
            mend_saves(tab)
        for tab in self.tabs:
            while tab.locator("#save-state").text_content() != "Saved":
                self.answer(tab)
                tab.wait_for_timeout(50)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_called_saved_is_lost_and_each_request_is_what_its_tab_showed(desk, seed):
    story = Story(desk, seed)
    steps = {
        story.type: 10,
        story.pause: 3,
        story.run: 4,
        story.answer: 4,
        story.mend: 4,
        story.fail: 2,
        story.reload: 1,
    }
    for step in story.random.choices([*steps], [*steps.values()], k=STEPS):
        step(story.random.choice(story.tabs))
        story.check()
    story.settle()
    story.check()
    for tab in story.tabs:
        expect_saved(tab)
        for name, text in story.stored().items():
            expect(tab.locator(SELECTORS[name])).to_have_value(text)
        story.run(tab)
    assert story.owed
    assert story.runs_checked >= 2
