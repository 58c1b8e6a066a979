"""A dialect is one folder and one line in the registry."""

import ast
from pathlib import Path

from translators.registry import DIALECTS

ROOT = Path(__file__).parents[2]
FOLDERS = ROOT / "translators/dialects"
# Rows of data may name the dialects that they are about. None of them has to name a new one.
DATA = {
    "translators/json_schema/rule_sets.py",
    "translators/model_rules.py",
    "translators/providers.py",
    "playground/portability/columns.py",
    "playground/taps/sdk_lines.py",
    "playground/taps/variables.py",
    "playground/sessions/examples.py",
}


def named_in(source, *, only_tests=False):
    """The ids that Python source spells as strings, or with `only_tests` compares something with."""
    nodes = list(ast.walk(ast.parse(source)))
    if only_tests:
        nodes = [inner for node in nodes if isinstance(node, ast.Compare | ast.MatchValue) for inner in ast.walk(node)]
    return {node.value for node in nodes if isinstance(node, ast.Constant) and node.value in DIALECTS}


def test_the_search_finds_ids():
    source = 'rows = {"cohere": 1}\nif dialect in ("gemini", "other"): ...'
    assert (named_in(source), named_in(source, only_tests=True)) == ({"cohere", "gemini"}, {"gemini"})


def test_an_id_is_spelled_only_in_its_folder_the_registry_and_rows_of_data():
    strays = {}
    for path in (*ROOT.glob("translators/**/*.py"), *ROOT.glob("playground/**/*.py")):
        name = path.relative_to(ROOT).as_posix()
        if name != "translators/registry.py" and "migrations" not in path.parts:
            own = {path.parent.name.replace("_", "-")} if FOLDERS in path.parents else set()
            if found := named_in(path.read_text(encoding="utf-8"), only_tests=name in DATA) - own:
                strays[name] = found
    assert strays == {}


def test_no_template_or_script_spells_an_id():
    pages = (*ROOT.glob("templates/**/*.html"), *ROOT.glob("static/**/*.js"))
    texts = {path.name: path.read_text(encoding="utf-8") for path in pages if "vendor" not in path.parts}
    spellings = [f"{quote}{dialect}{quote}" for dialect in DIALECTS for quote in "\"'"]
    assert texts
    assert [name for name, text in texts.items() if any(spelling in text for spelling in spellings)] == []


def test_every_folder_is_listed_under_its_own_id():
    folders = {path.parent.name.replace("_", "-") for path in FOLDERS.glob("*/spec.py")}
    assert {name: dialect.id for name, dialect in DIALECTS.items()} == {name: name for name in folders}
