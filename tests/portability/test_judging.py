from collections import Counter
from dataclasses import replace
from itertools import product

import pytest

from playground.portability.columns import provider_columns
from playground.portability.judging import Judge
from playground.sessions.examples import BOOK_TABLE, CREATE_ORDER
from tests.translators.schema.schemas import STRING, TREE, object_of
from translators import PROVIDERS, Conversation, Target, Tool, check_as_written, encode_request

TOOLS = (
    BOOK_TABLE,
    CREATE_ORDER,
    Tool(name="tree", parameters=TREE),
    Tool(name="a.b"),
    Tool(name="a_b", hints={"annotations": {}}),
    Tool(name="open", parameters={"type": "object", "additionalProperties": {"type": "string"}}),
)


@pytest.mark.parametrize("strict", [False, True])
def test_cells_hold_what_the_whole_request_reports_before_and_after_an_edit(strict):
    edited = (BOOK_TABLE.model_copy(update={"parameters": TREE}), *TOOLS[1:4])
    for tools in (TOOLS, edited, TOOLS):
        for column in provider_columns(strict=strict):
            reported = encode_request(Conversation(tools=tools), column.target).findings
            for tool, cell in zip(tools, Judge(tools).judge(column.target).cells, strict=True):
                assert Counter(cell.findings) == Counter(f for f in reported if f.tool == tool.name), column.id


@pytest.mark.parametrize("count", [1, 21])
def test_cells_as_written_hold_what_the_whole_list_is_told_when_only_some_tools_are_strict(count):
    marked = [Tool(name=f"t{n}", parameters=object_of(x=STRING), hints={"strict": True}) for n in range(count)]
    for tools in (TOOLS, (*TOOLS, *marked), (*marked, BOOK_TABLE.model_copy(update={"hints": {"strict": True}}))):
        for column in provider_columns(strict=False):
            cells = Judge(tools).judge(column.as_written().target).cells
            shown = {finding for cell in cells for finding in cell.findings}
            assert shown == set(check_as_written(tools, column.target)), column.id


@pytest.mark.parametrize("as_authored", [False, True])
def test_a_tool_that_fills_a_budget_alone_is_the_only_one_warned(as_authored):
    full = object_of(**{f"p{n}": STRING for n in range(24)}) | {"required": []}
    tools = [Tool(name="full", parameters=full), Tool(name="small", parameters=object_of(x=STRING))]
    judgement = Judge(tools).judge(Target("anthropic", strict=True, as_authored=as_authored))
    assert ([cell.is_problem for cell in judgement.cells], judgement.room) == ([True, False], None)


def test_a_name_may_repeat_across_namespaces_only_where_those_are_sent():
    tools = [Tool(name="find", hints={"namespace": {"name": group}}) for group in ("crm", "docs")]
    for dialect, verdict in (("openai-responses", "accepted"), ("openai-chat", "refused")):
        assert Judge(tools).judge(Target(dialect, as_authored=True)).cells[1].verdict == verdict


@pytest.mark.parametrize("strict", [False, True])
def test_providers_that_share_a_column_share_its_verdicts(strict):
    untyped = Tool(name="untyped", parameters={"properties": {"x": {"type": "array"}}})
    judge = Judge([*TOOLS, untyped, BOOK_TABLE.model_copy(update={"name": "marked", "hints": {"strict": True}})])
    by_label = {provider.label: provider for provider in PROVIDERS.values()}
    for column, as_authored in product(provider_columns(strict=strict), (False, True)):
        target = replace(column.target, as_authored=as_authored)
        for other in map(by_label.get, column.alike):
            theirs = judge.judge(replace(target, dialect=other.dialects[0], provider=other.id))
            assert [cell.verdict for cell in theirs.cells] == [cell.verdict for cell in judge.judge(target).cells]
