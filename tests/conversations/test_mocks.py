import pytest

from playground.engine.mocks import NoResult, fill_template
from playground.sessions.draft import MockResult
from tests.conversations.forms import fields_of, words_of

AWKWARD = 'Pa"ris\\\n😀{{days}}'
ARGUMENTS = {"city": AWKWARD, "days": 3, "at": {"tags": ["a", None]}, "a.b": True}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{days}} days in {{ city }}", f"3 days in {AWKWARD}"),
        ('{"city": "in {{city}}!", "days": {{days}}}', {"city": f"in {AWKWARD}!", "days": 3}),
        ('{"a\\"": {{city}}, "{{days}}": "{{at}}"}', {'a"': AWKWARD, "3": '{"tags": ["a", null]}'}),
        ("[{{at}}, {{at.tags.1}}, {{a.b}}]", [{"tags": ["a", None]}, None, True]),
        ('{"a": {"b": {"c": 1}}}', {"a": {"b": {"c": 1}}}),
        ("[{{days}}] days", "[3] days"),
        ("{% now 'Y' %} {0.__class__} {city} %s \\1", "{% now 'Y' %} {0.__class__} {city} %s \\1"),
    ],
)
def test_a_template_is_filled_as_data(template, expected):
    assert fill_template(template, ARGUMENTS) == expected


def test_a_long_name_does_not_make_a_json_template_text():
    name = "n" * 200
    assert fill_template("[{{" + name + "}}]", {name: "x"}) == ["x"]


@pytest.mark.parametrize("path", ["unit", "at.tags.2", "at.tags.-1", "city.0", "city.__class__", "city|upper"])
def test_a_missing_argument_is_named(path):
    with pytest.raises(NoResult) as raised:
        fill_template('{"x": "{{' + path + '}}"}', ARGUMENTS)
    assert f"“{path}”" in str(raised.value)


def test_a_template_cannot_multiply_an_argument_without_bound():
    with pytest.raises(NoResult, match="limit of 50 MB"):
        fill_template("{{a}}" * 100, {"a": "x" * 1_000_000})


def test_a_mock_is_saved_previewed_and_removed(visit):
    page = visit()
    address = f"mocks/{page.draft.tools[0].id}/"
    typed = {"kind": "template", "text": '{"unit": "{{unit}}"}'}
    assert 'Its result {"unit":"celsius"}'.replace(" ", "") in words_of(page.post(f"{address}save/", typed)).replace(
        " ", ""
    )
    assert page.draft.tools[0].mock == MockResult(**typed)
    assert fields_of(page.get(address), "mock") == typed
    assert "needs the argument “town”" in words_of(page.post(f"{address}save/", typed | {"text": "{{town}}"}))
    assert "sent as text" in words_of(page.post(f"{address}save/", {"kind": "fixed", "text": "{'a': 1}"}))
    page.post(f"{address}remove/")
    assert page.draft.tools[0].mock is None
