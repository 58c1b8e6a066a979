from collections import Counter

import pytest

from playground.portability.columns import provider_columns
from playground.portability.judging import Judge
from playground.sessions.examples import BOOK_TABLE, CREATE_ORDER
from tests.translators.schema.schemas import TREE
from translators import Conversation, Tool, encode_request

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
