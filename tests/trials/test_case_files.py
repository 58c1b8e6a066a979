import csv
import io
import random

import pytest

from playground.sessions.case import Case
from playground.sessions.expectation import ArgumentRule, Expectation, ExpectedCall
from playground.trials.case_files import read_cases, write_cases
from playground.trials.judging import expect_call
from translators import InputError, Message, Text, ToolCall, ToolResult

TOOLS = ["get_weather", "search"]
ROWS = [
    ["name", "message", "tool", "arguments"],
    ["Zürich", 'Rain in "Zürich", today;\nor not?', "get_weather", '{"at": {"city": "Zürich"}, "days": [1, 2]}'],
    ["", "Thanks", "", ""],
]


def table(rows=ROWS, delimiter=",", **options):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, **options).writerows(rows)
    return output.getvalue()


def said(text):
    return (Message(role="user", parts=(Text(text=text),)),)


def texts(cases):
    return [case.messages[0].parts[0].text for case in cases]


def expecting(*calls):
    return Expectation(calls=calls)


def test_a_row_is_a_case_with_a_rule_for_each_leaf():
    (weather, thanks), warnings = read_cases(table().encode(), TOOLS)
    leaves = {"/at/city": "Zürich", "/days/0": 1, "/days/1": 2}
    rules = tuple(ArgumentRule(pointer=pointer, value=value) for pointer, value in leaves.items())
    assert (weather.name, weather.messages) == ("Zürich", said(ROWS[1][1]))
    assert weather.expectation == expecting(ExpectedCall(name="get_weather", arguments=rules))
    assert (thanks.expectation, warnings) == (Expectation(), [])


@pytest.mark.parametrize(
    "data",
    [
        table(delimiter=";").encode("cp1252"),
        table(delimiter="\t").encode("utf-16"),
        table(delimiter="\t"),
        table(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        table(lineterminator="\r").replace(";\n", ";\r"),
        "sep=;\n" + table(delimiter=";"),
        'Our 5" cases,,,\nMessage\n,,,\n' + table(),
        table([[" NAME", "Message ", "TOOL", "Arguments"], ROWS[1], [], [""] * 4, ROWS[0], ROWS[2]]),
        table([["", *reversed(row), ""] for row in ROWS]),
        f"```csv\n{table()}```\n",
        '{"Name": "Zürich", "message": "Rain in \\"Zürich\\", today;\\nor not?", "tool": "get_weather", "arguments": '
        '{"at": {"city": "Zürich"}, "days": [1, 2]}}\r\n\r\n{"message": "Thanks", "tool": null}',
    ],
)
def test_saved_forms_read_like_the_clean_one(data):
    assert read_cases(data, TOOLS) == read_cases(table(), TOOLS)


@pytest.mark.parametrize("header", ["", "Message\n"])
def test_plain_lines_and_a_lone_column_keep_their_commas_and_expect_nothing(header):
    lines = ["Hello, world; again", "[urgent] Send a message, please", "First read, search", "{name} is here"]
    cases, warnings = read_cases(header + "\n\n".join(lines), TOOLS)
    assert (texts(cases), {case.expectation for case in cases}, warnings) == (lines, {None}, [])


def test_a_typed_line_that_says_message_is_no_header():
    assert texts(read_cases("Hi\nmessage\nBye", TOOLS).cases) == ["Hi", "message", "Bye"]


@pytest.mark.parametrize(
    ("data", "line", "words"),
    [
        (table([*ROWS, ["", "Hi", "search", "{'q': 1}"]]), 5, "not valid JSON"),
        (table([*ROWS, ["", "Hi", "search", "[1]"]]), 5, "JSON object"),
        (table([*ROWS, ["", "Hi", "search", '{"q": 1, "q": 2}']]), 5, "given twice"),
        (table([*ROWS, ["", "Hi", "", '{"q": 1}']]), 5, "names no `tool`"),
        (table([*ROWS, ["Total", "", "", ""]]), 5, "no `message`"),
        ("message,tool\nHi, you,search", 2, "more cells"),
        ('message,tool\nHi,\n"Open,search\nBye,', 3, "quoted cell"),
        ("message,tool,Tool\nHi,,", 1, "Two columns"),
        ("Title\nprompt;tool\nHi;", 2, "No column is named `message`"),
        ("Hi,search\nRain?,get_weather", 1, "looks like a table"),
        ("Hi\tfind\nRain?\tlook", 1, "looks like a table"),
        ('{"message": "Hi"}\nBye', 2, "not valid JSON"),
        ('# Mine\n{"message": "Hi"}', 1, "Other lines are JSON"),
        ('[{"message": "Hi"}]', 1, "Each line must be a JSON object"),
        ('{"message": 5}', 1, "must be text"),
        ('{"message": "Hi", "Message": "Ho"}', 1, "letter case"),
        ('{"message": "Hi", "tool": "", "expectation": null}', 1, "not both"),
        ('{"messages": [{"role": "robot", "content": "Hi"}]}', 1, "messages/0/role"),
        ("message,tool\nHi" + "," * 20_000, 2, "16,384 cells"),
        ("Hi\n\0", 2, "NUL"),
        ("Hi\n" * 500_000, 1001, "more than 1,000 cases"),
        ("message,tool\n", None, "no cases"),
        (b"", None, "no cases"),
        (b"PK\x03\x04", None, "Save the sheet as CSV"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_line(data, line, words):
    with pytest.raises(InputError, match=words) as raised:
        read_cases(data, TOOLS)
    assert raised.value.line == line


def test_a_file_named_as_a_table_needs_a_header():
    with pytest.raises(InputError, match="No column is named"):
        read_cases(b"prompt,expected\nHi,hello", TOOLS, filename="Cases.CSV")
    assert "no header" in read_cases(b"Hi\nHo", TOOLS, filename="cases.txt").warnings[0]


def test_what_is_doubtful_or_ignored_is_said_once():
    text = 'Hi,search\nmessage,tool,arguments,note\nA,gone,,x\nB,gone,,y\nC,search,"{""q"": null}"\nD'
    assert read_cases(text, TOOLS).warnings == [
        "line 2: This is the header. The lines above it are ignored.",
        "line 6: The row ends before the `tool` column, so it expects no call.",
        "lines 3, 4: The session has no tool named `gone`.",
        "lines 3, 4: `note` is ignored. The columns are name, message, tool, arguments, id.",
        "line 5: An argument that is null is not checked.",
    ]


def test_ids_are_distinct_and_do_not_depend_on_the_place_in_the_file():
    ids = [case.id for case in read_cases("Hi\n" * 1000, TOOLS).cases]
    assert len(set(ids)) == 1000
    assert read_cases("Other\nHi", TOOLS).cases[1].id == ids[0]
    assert read_cases("Hi", TOOLS, taken_ids=ids).cases[0].id not in ids
    cases, warnings = read_cases("id,message\na,Hi\na,Ho\n../x,Hu", TOOLS)
    assert ([case.id == "a" for case in cases], warnings[0][:10]) == ([True, False, False], "lines 3, 4")


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_written_cases_read_back_equal_and_hold_no_formula(file_format):
    rng = random.Random(1)

    def text():
        return "".join(rng.choices([*"=+-@'\",;\t\n é\u2028\\/~0", "message"], k=5)).strip() or "x"

    def expectation():
        call = expect_call("search", {text(): [text(), {"0": True}, []], "n": 1.5})
        return rng.choice([None, Expectation(), expecting(call)])

    cases = [Case(id=f"c{n}", name=text(), messages=said(text()), expectation=expectation()) for n in range(300)]
    cases.append(Case(messages=said("long" * 50_000)))
    data, warnings = write_cases(cases, file_format)
    assert (read_cases(data, TOOLS), warnings) == ((cases, []), [])
    if file_format == "csv":
        cells = [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]


def test_json_lines_carry_what_csv_says_that_it_cannot():
    history = (
        *said("Rain?"),
        Message(role="assistant", parts=(ToolCall(id="1", name="search", arguments={}),)),
        Message(role="tool", parts=(ToolResult(call_id="1", content={"mm": 3}),)),
    )
    rules = [
        ArgumentRule(pointer="/q", match="contains", value="a"),
        ArgumentRule(pointer="/q", match="any"),
        ArgumentRule(pointer="/q", value=None),
        ArgumentRule(pointer="/q", value={"whole": 1}),
        ArgumentRule(pointer="", value={}),
    ]
    expectations = [expecting(ExpectedCall(name="search", arguments=(rule,))) for rule in rules]
    expectations.append(expecting(ExpectedCall(name="search"), ExpectedCall(name="search")))
    cases = [Case(messages=history), Case(messages=said(" Hi\r\n"))]
    cases += [Case(messages=said("Hi"), expectation=each) for each in expectations]
    assert read_cases(write_cases(cases, "jsonl").data, TOOLS) == (cases, [])
    data, warnings = write_cases(cases, "csv")
    assert texts(read_cases(data, TOOLS).cases) == ["Hi"]
    assert [each.partition(":")[0] for each in warnings] == ["case 1", "case 2", "cases 3, 4, 5, 6, 7 and 1 more"]


def test_a_history_can_be_written_with_role_and_content():
    line = '{"messages": [{"role": "user", "content": "Hi"}], "tool": "search", "arguments": "{\\"q\\": 1}"}'
    (case,) = read_cases(line, TOOLS).cases
    assert (case.messages, case.expectation) == (said("Hi"), expecting(expect_call("search", {"q": 1})))
