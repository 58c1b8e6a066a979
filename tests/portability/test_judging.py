from collections import Counter

import pytest

from playground.portability.columns import provider_columns
from playground.portability.judging import Judge
from playground.sessions.examples import BOOK_TABLE, CREATE_ORDER
from tests.translators.schema.schemas import STRING, TREE, object_of
from translators import Conversation, Tool, check_as_written, encode_request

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
