from xml.etree.ElementTree import fromstring

from playground.trials.junit import CaseResult, Suite, write_junit


def test_each_lane_is_a_suite_with_its_counts():
    results = [CaseResult(kind, 0.5, kind, "why", "story") for kind in ("passed", "failure", "error", "skipped")]
    root = fromstring(write_junit([Suite("A", results), Suite("B", results[:2])]))
    assert root.attrib == {
        "name": "toolwire", "tests": "6", "failures": "2", "errors": "1", "skipped": "1", "time": "3.000",
    }  # fmt: skip
    assert [(suite.get("name"), suite.get("tests")) for suite in root] == [("A", "4"), ("B", "2")]
    assert root[0][1].attrib == {"name": "failure", "classname": "A", "time": "0.500"}
    assert [(case[0].tag, case[0].get("message"), case[0].text) for case in root[0]] == [
        ("system-out", None, "why\nstory"),
        *((kind, "why", "story") for kind in ("failure", "error", "skipped")),
    ]


def test_any_text_stays_text():
    text, shown = "]]><a b='&\"'>\0\x1b\ud800\uffff\n😀", "]]><a b='&\"'>␀␛\ufffd\ufffd\n😀"
    case = fromstring(write_junit([Suite(text, [CaseResult(text, 0, "failure", text, text)])], text))[0][0]
    assert {case.get("name"), case.get("classname"), case[0].get("message"), case[0].text} == {shown}


def test_names_are_made_distinct():
    root = fromstring(write_junit([Suite("A", [CaseResult(name) for name in ("x", "x (3)", "x")]), Suite("A", [])]))
    assert [case.get("name") for case in root[0]] == ["x", "x (3)", "x (3) (3)"]
    assert root[1].get("name") == "A (2)"
