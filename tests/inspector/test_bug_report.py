import json

import pytest
from markdown_it import MarkdownIt

from playground.sessions.draft import Lane
from playground.sessions.examples import user_says
from tests.inspector.stored import answered, fetch
from tests.support.provider import chat_call, chat_frame
from tests.support.sessions import make_session
from translators import Conversation
from translators.tool import Tool

pytestmark = pytest.mark.django_db


def report_of(client, exchange):
    return fetch(client, exchange, "download/bug-report/").text


def test_a_report_holds_target_request_offending_frames_and_findings(client, run):
    (exchange,) = run(make_session([Lane(model="reused-index")]))
    (finding,) = exchange.reply.findings
    report = report_of(client, exchange)
    fences = [token.content for token in MarkdownIt().parse(report) if token.type == "fence"]
    assert json.loads(fences[0]) == json.loads(exchange.request_body)
    assert exchange.read_body().decode().split("\n\n")[finding.frame] + "\n" in fences
    for words in ("`openai-chat`", "`reused-index`", exchange.url, "simulator, not", finding.message, finding.code):
        assert words in report


@pytest.mark.parametrize("breakout", ["```", "`````````", "~~~", "`", "\r```\r", "\u2028```", "</code></pre>"])
def test_no_text_breaks_out_of_its_fence_or_span(client, breakout):
    text = f"{breakout}\n{breakout}\n\n# ESCAPED [ESCAPED](x) <b>ESCAPED</b> @ESCAPED\n{breakout}"
    conversation = Conversation(messages=user_says(text), tools=(Tool(name=text),))
    body = (*chat_call(text + "!", text), f"data: {text}\n\n".encode())
    exchange = answered(*body, lane=Lane(model=text), conversation=conversation)
    exchange.response_headers = {"x-request-id": text}
    exchange.save()
    blocks = MarkdownIt().parse(report_of(client, exchange))
    leaves = [leaf for block in blocks for leaf in block.children or [block]]
    assert {leaf.type for leaf in leaves if "ESCAPED" in leaf.content} == {"fence", "code_inline"}
    assert leaves[-2].content.startswith("Recorded with Toolwire")


def test_a_huge_exchange_still_fits_a_tracker_and_says_what_was_cut(client):
    junk = (f"data: {{{number}{'x' * 5_000}\n\n".encode() for number in range(300))
    conversation = Conversation(messages=user_says("word " * 50_000))
    report = report_of(client, answered(chat_frame({"content": "Hi"}), *junk, conversation=conversation))
    assert len(report) < 65_536
    assert "Cut after 20,000 of" in report
