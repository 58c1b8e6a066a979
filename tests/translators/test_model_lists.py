"""The pages here are synthetic, in the shapes that the SDKs declare."""

import pytest

from translators.errors import InputError
from translators.model_lists import model_list_url, parse_model_list
from translators.target import Target

AWS = "eu-west-1.amazonaws.com"


@pytest.mark.parametrize(
    ("dialect", "base", "cursor", "expected"),
    [
        ("openai-chat", "h.test/v1/?api-version=1", None, "h.test/v1/models?api-version=1"),
        ("anthropic", "h.test/v1", "a&b", "h.test/v1/models?limit=1000&after_id=a%26b"),
        ("gemini", "h.test/v1", "t", "h.test/v1/models?pageSize=1000&pageToken=t"),
        ("ollama", "h.test/v1", None, "h.test/api/tags"),
        ("cohere", "h.test/v2", "t", "h.test/v1/models?endpoint=chat&page_size=1000&page_token=t"),
        ("bedrock-converse", f"bedrock-runtime.{AWS}", None, f"bedrock.{AWS}/inference-profiles?maxResults=1000"),
        (
            "bedrock-converse",
            "bedrock-runtime.h.test",
            None,
            "bedrock-runtime.h.test/inference-profiles?maxResults=1000",
        ),
    ],
)
def test_addresses(dialect, base, cursor, expected):
    assert model_list_url(f"https://{base}", Target(dialect), cursor) == f"https://{expected}"


@pytest.mark.parametrize(
    ("dialect", "page", "ids", "cursor"),
    [
        ("openai-chat", {"data": [{"id": "a", "name": "A"}, {"id": "a"}, {}, 3]}, ["a"], None),
        ("openai-chat", b'\xef\xbb\xbf[{"id": "a"}, "b"]', ["a", "b"], None),
        ("openai-chat", {"data": None}, [], None),
        ("anthropic", {"data": [{"id": "a"}], "has_more": True, "last_id": "a"}, ["a"], "a"),
        ("anthropic", {"data": [{"id": "a"}], "has_more": False, "last_id": "a"}, ["a"], None),
        ("gemini", {"models": [{"name": "models/a"}], "nextPageToken": "t"}, ["a"], "t"),
        ("gemini", {"models": [{"name": "models/e", "supportedGenerationMethods": ["embedContent"]}]}, [], None),
        (
            "bedrock-converse",
            {"inferenceProfileSummaries": [{"inferenceProfileId": "a"}], "nextToken": "t"},
            ["a"],
            "t",
        ),
        ("ollama", {"models": [{"name": "a:1b"}]}, ["a:1b"], None),
        ("cohere", {"models": [{"name": "a"}], "next_page_token": ""}, ["a"], None),
    ],
)
def test_pages(dialect, page, ids, cursor):
    assert parse_model_list(page, Target(dialect)) == (ids, cursor)


@pytest.mark.parametrize("page", [b"<html>", {"error": "no"}, {"data": "no"}, 3])
def test_what_is_no_list_is_refused(page):
    with pytest.raises(InputError, match="list"):
        parse_model_list(page, Target("openai-chat"))
