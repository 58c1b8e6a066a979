import json
from pathlib import Path

import pytest

from translators import PROVIDERS, Decoder, Target, encode_request, parse_request
from translators.requests.parsing import parse_target

CASES = sorted(path.parent for path in (Path(__file__).parents[1] / "fixtures/recorded").glob("*/*/*/expect.json"))

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: "/".join(case.parts[-3:]))


def read_request(case):
    provider, dialect, _ = case.parts[-3:]
    assert dialect in PROVIDERS[provider].dialects
    body = json.loads((case / "request.json").read_bytes())
    target = parse_target(body, Target(dialect, provider))
    return body, target, parse_request(body, target)


def test_there_are_recordings():
    assert CASES


@each_case
def test_we_write_the_request_that_the_provider_accepted(case):
    body, target, conversation = read_request(case)
    assert encode_request(conversation, target).body == body


@each_case
@pytest.mark.parametrize("chunk_size", [1, 1_000_000])
def test_the_response_is_read(case, chunk_size):
    _, target, conversation = read_request(case)
    decoder, response = Decoder(target, conversation.tools), next(case.glob("response.*")).read_bytes()
    for start in range(0, len(response), chunk_size):
        decoder.feed(response[start : start + chunk_size])
    decoder.close()
    assert decoder.reply.error is None
    assert {
        "text": decoder.reply.text,
        "tool_calls": [{"name": call.name, "arguments": call.arguments} for call in decoder.reply.tool_calls],
        "findings": sorted({finding.code for finding in decoder.reply.findings}),
    } == json.loads((case / "expect.json").read_bytes())
