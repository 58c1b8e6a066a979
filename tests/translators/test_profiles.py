import typing

import pytest

from translators.aliases import call_id_alias, tool_aliases
from translators.json_schema.rule_sets import SchemaRules
from translators.model_rules import MODEL_RULES
from translators.profiles import Profile, is_issuer, issuer_of, resolve_profile
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.schema import RULE_SETS
from translators.target import Target
from translators.tool import Tool


@pytest.mark.parametrize(
    ("dialect", "provider", "model", "lenient", "strict"),
    [
        ("openai-chat", None, "gpt-5.5", "openai-chat", "openai-strict"),
        ("openai-responses", None, "gpt-5.5", "openai-responses", "openai-strict"),
        ("openai-responses", None, "gpt-4o", "openai-chat", "openai-strict"),
        ("openai-responses", "xai", "any", "xai", "xai"),
        ("openai-chat", "openrouter", "x-ai/grok-4.3", "xai", "xai"),
        ("openai-chat", "openrouter", "anthropic/claude-sonnet-5.6", "anthropic", "anthropic-strict"),
        ("openai-chat", "openrouter", "google/gemini-4-neon", "gemini-json-schema", "gemini-json-schema"),
        ("openai-chat", "vllm", "my-grok-finetune", "plain", "openai-strict"),
        ("openai-chat", "deepseek", "deepseek-flash", "deepseek", "deepseek-strict"),
        ("openai-chat", "ollama", "any", "ollama", "ollama"),
        ("bedrock-converse", None, "global.anthropic.claude-sonnet-5-5", "bedrock", "bedrock-strict"),
        ("cohere", None, "any", "cohere", "cohere-strict"),
    ],
)
def test_schema_rules_follow_the_host_and_the_model(dialect, provider, model, lenient, strict):
    found = [resolve_profile(Target(dialect, provider, model, strict=flag)).schema_rules for flag in (False, True)]
    assert found == [lenient, strict]


def test_the_rule_sets_are_the_ones_that_exist():
    assert set(typing.get_args(SchemaRules)) == set(RULE_SETS)


def test_every_model_rule_is_well_formed():
    for rule in MODEL_RULES:
        assert rule.provider in PROVIDERS
        assert set(rule.dialects) <= set(DIALECTS)
        assert Profile(**rule.traits).model_fields_set == set(rule.traits)


def test_the_users_overrides_win():
    overrides = {"temperature": "accepted", "schema_rules": "ollama"}
    profile = resolve_profile(Target("anthropic", model="claude-opus-5-6", strict=True, profile_overrides=overrides))
    assert (profile.temperature, profile.schema_rules) == ("accepted", "ollama")


@pytest.mark.parametrize(
    "override", [{"colour": 1}, {"max_tools": "many"}, {"call_id_pattern": "("}, {"tool_name_characters": "0-9"}]
)
def test_a_bad_override_is_named_and_spoils_no_other(override):
    profile = resolve_profile(Target("gemini", profile_overrides=override | {"gemini_schema_field": "parameters"}))
    assert [reason.partition(":")[0] for reason in profile.ignored_overrides] == list(override)
    assert profile.schema_rules == "gemini-openapi"


def test_a_reseller_keeps_one_makers_signatures_from_another():
    issuer = issuer_of(Target("openai-chat", "openrouter", "anthropic/claude-sonnet-5.6"))
    assert is_issuer(Target("openai-chat", "openrouter", "anthropic/claude-opus-5.6"), issuer)
    assert not is_issuer(Target("openai-chat", "openrouter", "google/gemini-4-neon"), issuer)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_aliases_are_legal_distinct_and_free_of_order(dialect):
    names = ["a.b", "a b", "a-b", "a_b", "1st", "天气", "时间", "", "a\n", "x" * 200, "x" * 201]
    tools, target = [Tool(name=name) for name in names], Target(dialect)
    aliases = tool_aliases(tools, target)
    assert len(set(aliases.values())) == len(names)
    assert all(map(resolve_profile(target).takes_tool_name, aliases.values()))
    assert aliases["a_b"] == "a_b"
    assert aliases == tool_aliases(tools[::-1], target)


def test_an_id_alias_steps_around_one_that_is_taken():
    first = call_id_alias("call", ())
    assert first == call_id_alias("call", ()) != call_id_alias("call", {first})
