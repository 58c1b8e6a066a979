"""Runs each page's `python` blocks in order. A `text` block straight after one is what it prints.

A block that is only a fragment opens with `python notest`.
"""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\s*^```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if EXAMPLE.search(page.read_text("utf-8"))
]


def test_the_library_page_is_among_those_run():
    assert ROOT / "docs/library.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_says(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        # Padded, so that a traceback gives the page's own line numbers.
        code = "\n" * text.count("\n", 0, example.start(1)) + example[1]
        exec(compile(code, str(page), "exec", dont_inherit=True), names)
        printed = capsys.readouterr().out
        assert example[2] in (None, printed)
