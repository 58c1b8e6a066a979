import json
import subprocess
import sys
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import genai_prices
import pytest
from pydantic import ValidationError

from playground.costs import price_list
from playground.costs.cost import Cost, UserPrice, format_dollars, total
from playground.costs.pricing import cost_of
from translators import DIALECTS, Decoder, Reply, Target
from translators.reply import Usage

ROOT = Path(__file__).parents[2]
AT = datetime(2026, 11, 20, 12, tzinfo=UTC)
PRICE = UserPrice(input=2, output=10, cache_read=0.5, cache_write=3)
SMALL = Usage(input_tokens=1000, output_tokens=100)
SONNET = Target("anthropic", model="claude-sonnet-4-5")

BODIES = {
    "openai-chat": lambda usage: {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}], "usage": usage},
    "openai-responses": lambda usage: {"object": "response", "status": "completed", "output": [], "usage": usage},
    "anthropic": lambda usage: {"type": "message", "content": [], "stop_reason": "end_turn", "usage": usage},
    "gemini": lambda usage: {"candidates": [{"finishReason": "STOP"}], "usageMetadata": usage},
    "gemini-interactions": lambda usage: {"object": "interaction", "status": "completed", "steps": [], "usage": usage},
    "bedrock-converse": lambda usage: {"output": {"message": {}}, "stopReason": "end_turn", "usage": usage},
    "cohere": lambda usage: {"message": {"role": "assistant"}, "finish_reason": "COMPLETE", "usage": usage},
    "ollama": lambda usage: {"message": {"content": "Hi"}, "done": True, "done_reason": "stop", **usage},
}


def decode(dialect, data):
    decoder = Decoder(Target(dialect))
    decoder.feed(data)
    decoder.close()
    return decoder.reply.usage


def usage_in(dialect, block, **beside):
    return decode(dialect, json.dumps(BODIES[dialect](block) | beside).encode())


CHAT = {"prompt_tokens": 1000, "completion_tokens": 100}
RESPONSES = {"input_tokens": 1000, "output_tokens": 100}
# A dialect, provider and model, a usage block, and millionths of a dollar at the model's published rates.
BILLS = [
    ("openai-chat", "openai", "gpt-4o",
     CHAT | {"prompt_tokens_details": {"cached_tokens": 600}}, 400 * 2.5 + 600 * 1.25 + 100 * 10),
    ("openai-responses", "azure", "gpt-5-mini",
     RESPONSES | {"total_tokens": 1100, "input_tokens_details": {"cached_tokens": 200},
                  "output_tokens_details": {"reasoning_tokens": 64}}, 800 * 0.25 + 200 * 0.025 + 100 * 2),
    ("anthropic", "anthropic", "claude-sonnet-4-5-20250929",
     {"input_tokens": 10, "output_tokens": 100, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": 700,
      "cache_creation": {"ephemeral_5m_input_tokens": 300, "ephemeral_1h_input_tokens": 400},
      "server_tool_use": {"web_search_requests": 2}},
     10 * 3 + 2000 * 0.3 + 300 * 3.75 + 400 * 6 + 100 * 15 + 2 * 10_000),
    ("bedrock-converse", "bedrock", "us.anthropic.claude-haiku-4-5-20251001-v1:0",
     {"inputTokens": 10, "outputTokens": 100, "cacheReadInputTokens": 2000, "cacheWriteInputTokens": 700,
      "cacheDetails": [{"ttl": "1h", "inputTokens": 400}, {"ttl": "5m", "inputTokens": 300}]},
     1.1 * (10 * 1 + 2000 * 0.1 + 300 * 1.25 + 400 * 2 + 100 * 5)),
    ("bedrock-converse", "bedrock", "global.anthropic.claude-haiku-4-5-20251001-v1:0",
     {"inputTokens": 1000, "outputTokens": 100}, 1000 * 1 + 100 * 5),
    ("gemini", "google", "models/gemini-2.5-flash",
     {"promptTokenCount": 1000, "cachedContentTokenCount": 600, "toolUsePromptTokenCount": 50,
      "candidatesTokenCount": 100, "thoughtsTokenCount": 40}, 450 * 0.3 + 600 * 0.03 + 140 * 2.5),
    ("gemini-interactions", "google", "gemini-2.5-pro",
     {"total_input_tokens": 200_000, "total_tool_use_tokens": 1, "total_output_tokens": 100,
      "total_thought_tokens": 40}, 200_001 * 2.5 + 140 * 15),
    ("openai-chat", "google", "gemini-2.5-flash", CHAT | {"total_tokens": 1140}, 1000 * 0.3 + 140 * 2.5),
    ("cohere", "cohere", "command-a-03-2025",
     {"tokens": RESPONSES, "billed_units": {"input_tokens": 30, "output_tokens": 90}, "cached_tokens": 480},
     30 * 2.5 + 90 * 10),
]  # fmt: skip


@pytest.mark.parametrize(("dialect", "provider", "model", "block", "millionths"), BILLS)
def test_an_estimate_is_the_usage_times_the_published_rates(dialect, provider, model, block, millionths):
    cost = cost_of(usage_in(dialect, block), Target(dialect, provider, model), at=AT)
    assert (cost.source, cost.dollars) == ("estimate", pytest.approx(millionths / 1e6))
    assert sum(charge.count * charge.per_million for charge in cost.breakdown) == pytest.approx(millionths)
    assert Cost.model_validate_json(cost.model_dump_json()) == cost


REASONED = {"completion_tokens_details": {"reasoning_tokens": 140}}


@pytest.mark.parametrize(
    ("dialect", "block", "counts"),
    [
        ("ollama", {"prompt_eval_count": 1000, "eval_count": 100}, {"input": 1000, "output": 100}),
        ("openai-chat", CHAT | REASONED | {"total_tokens": 1240}, {"input": 1000, "output": 100, "reasoning": 140}),
        ("openai-chat", CHAT | REASONED, {"input": 1000, "output": 100, "reasoning": 140}),
        ("openai-chat", CHAT | REASONED | {"total_tokens": 1100}, {"input": 1000, "reasoning": 100}),
        ("openai-chat", CHAT | {"num_cached_tokens": 32}, {"input": 968, "cache_read": 32, "output": 100}),
        ("openai-chat", CHAT | {"prompt_cache_hit_tokens": 5000}, {"cache_read": 1000, "output": 100}),
        ("openai-chat", CHAT | {"total_tokens": 1150, "cache_read_input_tokens": 50},
         {"input": 1000, "cache_read": 50, "output": 100}),
        ("openai-chat", CHAT | {"total_tokens": 1475, "prompt_tokens_details": {"audio_tokens": 375}},
         {"input": 1375, "output": 100}),
        ("openai-chat", CHAT | {"prompt_tokens_details": {"cache_write_tokens": 900}},
         {"input": 100, "cache_write": 900, "output": 100}),
        ("openai-responses", RESPONSES | {"input_tokens_details": {"cache_write_tokens": 900}},
         {"input": 100, "cache_write": 900, "output": 100}),
    ],
)  # fmt: skip
def test_each_token_is_billed_once_at_the_users_price(dialect, block, counts):
    cost = cost_of(usage_in(dialect, block), Target(dialect, model="gpt-4o"), PRICE, at=AT)
    rates = PRICE.model_dump() | {"reasoning": PRICE.output}
    assert {charge.item: charge.count for charge in cost.breakdown} == counts
    assert (cost.source, cost.dollars) == ("user", pytest.approx(sum(n * rates[k] for k, n in counts.items()) / 1e6))


def test_every_dialect_is_priced_above():
    assert {bill[0] for bill in BILLS} | {"ollama"} == set(DIALECTS)


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses", "anthropic"])
def test_recorded_streams_cost_what_their_last_counts_say(dialect):
    data = (ROOT / f"tests/fixtures/recorded/llamacpp/{dialect}/answer/response.sse").read_bytes()
    usage, target = decode(dialect, data), Target(dialect, "llamacpp", "local")
    assert cost_of(usage, target, at=AT) == Cost(missing="price")
    millionths = (usage.input_tokens - usage.cached_tokens) * 2 + usage.cached_tokens * 0.5 + usage.output_tokens * 10
    assert cost_of(usage, target, PRICE, at=AT).dollars == pytest.approx(millionths / 1e6)


@pytest.mark.parametrize("dialect", ["openai-chat", "openai-responses", "anthropic"])
@pytest.mark.parametrize(
    ("fields", "dollars"),
    [
        ({"cost": 0.0025}, 0.0025),
        ({"cost": 0}, 0),
        ({"cost_in_usd_ticks": 25_000_000}, 0.0025),
        ({"cost": {"request_cost": 0.005, "total_cost": 0.0051}}, 0.0051),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 5.25),
        ({"cost": 5, "is_byok": False, "cost_details": {"upstream_inference_cost": 5}}, 5),
        ({"cost": 0, "is_byok": True}, None),
        *(({"cost": bad}, None) for bad in (-1, True, "1", [], float("nan"), float("inf"), 10**400)),
    ],
)
def test_the_providers_own_figure_wins(dialect, fields, dollars):
    cost = cost_of(usage_in(dialect, CHAT | RESPONSES | fields), SONNET, PRICE, at=AT)
    assert (cost.source, cost.dollars) == (("user", 0.003) if dollars is None else ("provider", dollars))


def test_the_service_tier_changes_the_rates():
    usage = usage_in("openai-responses", RESPONSES, service_tier="flex")
    assert cost_of(usage, Target("openai-responses", model="gpt-5"), at=AT).dollars == (1000 * 0.625 + 100 * 5) / 1e6


def test_the_price_is_that_of_the_day():
    target = Target("openai-chat", model="o3")
    assert cost_of(SMALL, target, at=datetime(2025, 5, 1, tzinfo=UTC)).dollars == (1000 * 10 + 100 * 40) / 1e6
    assert cost_of(SMALL, target, at=AT).dollars == (1000 * 2 + 100 * 8) / 1e6


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        ("google", "gemini-3.8-flash-lite"), ("anthropic", "claude-opus-4-10"), ("openai", "gpt-5-nano-pro"),
        ("deepseek", "deepseek-v4-pro-max"), ("azure", "my-o4-mini"), ("bedrock", "us.amazon.nova-pro-2-v1:0"),
        ("google", "gemma-3-27b-it"), ("openai", "whisper-1"), ("openai", ""), ("openai", "gpt-4o" + "-001" * 999),
        ("ollama", "gpt-4o"), ("vllm", "openai/gpt-oss-120b"), ("custom", "gpt-4o"),
    ],
)  # fmt: skip
def test_a_model_that_only_resembles_a_listed_one_is_unknown(provider, model):
    assert cost_of(SMALL, Target("openai-chat", provider, model), at=AT) == Cost(missing="price")


@pytest.mark.parametrize(
    ("provider", "model", "host", "entry"),
    [
        ("anthropic", "claude-3-5-haiku-latest", "", "claude-3-5-haiku-latest"),
        ("google", "claude-sonnet-4-5@20250929", "", "claude-sonnet-4-5"),
        ("google", "gemini-2.5-pro-preview-03-25", "", "gemini-2.5-pro"),
        (
            "bedrock",
            "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.amazon.nova-pro-v1:0",
            "",
            "amazon.nova-pro-v1:0",
        ),
        ("xai", "GROK-4.3", "", "grok-4.3"),
        ("openrouter", "x-ai/grok-4.3", "", "x-ai/grok-4.3"),
        ("custom", "gpt-oss-120b", "api.cerebras.ai", "gpt-oss-120b"),
    ],
)
def test_a_release_or_a_region_is_the_same_model(provider, model, host, entry):
    assert cost_of(SMALL, Target("openai-chat", provider, model, host=host), at=AT).priced_as == entry


@pytest.mark.parametrize(("ours", "theirs"), [("openai", "openai"), ("anthropic", "anthropic"), ("bedrock", "aws")])
@pytest.mark.parametrize("prompt", [5000, 500_000])
def test_the_sums_agree_with_the_librarys_own(ours, theirs, prompt):
    counts = {"input_tokens": prompt, "output_tokens": 70, "cache_write_tokens": 900, "cache_write_1h_tokens": 300}
    seller, compared = next(each for each in price_list.providers if each.id == theirs), 0
    for model in seller.models:
        cost = cost_of(Usage(**counts, cached_tokens=2000), Target("openai-chat", ours, model.id), at=AT)
        if cost.priced_as == model.id:
            usage = genai_prices.Usage(**counts, cache_read_tokens=2000)
            assert cost.dollars == float(model.calc_price(usage, seller, genai_request_timestamp=AT).total_price)
            compared += 1
    assert compared > 15


@pytest.mark.parametrize("usage", [None, Usage(), Usage(input_tokens=5), Usage(input_tokens=0, output_tokens=0)])
def test_missing_usage_is_unknown_whatever_the_price(usage):
    assert cost_of(usage, SONNET, PRICE, at=AT) == Cost(missing="usage")


def test_a_reply_stored_before_costs_loads_and_is_priced():
    stored = '{"usage": {"input_tokens": 1000, "output_tokens": 100, "reasoning_tokens": null, "cached_tokens": null}}'
    assert cost_of(Reply.model_validate_json(stored).usage, SONNET, at=AT).dollars == 0.0045


def test_an_estimate_carries_the_release_date_of_the_locked_price_list():
    packages = tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    locked = next(each for each in packages if each["name"] == "genai-prices")
    released = locked["sdist"]["upload-time"][:10]
    assert cost_of(SMALL, SONNET, at=AT).explanation.endswith(f"genai-prices {locked['version']} of {released}.")


def test_the_price_list_is_not_imported_until_it_is_needed():
    code = "import sys, playground.costs.pricing; sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0


@pytest.mark.parametrize("rate", [-1, float("nan"), float("inf"), 1e300])
def test_a_price_must_be_a_plausible_number(rate):
    with pytest.raises(ValidationError):
        UserPrice(input=rate, output=1)


def test_a_total_says_what_it_lacks():
    exact, estimate = Cost(source="provider", dollars=1), Cost(source="estimate", dollars=0.5)
    mixed = total([exact, estimate, Cost(), Cost()])
    assert (mixed.dollars, mixed.count, mixed.estimated, mixed.unknown) == (1.5, 4, 1, 2)
    shown = [str(each) for each in (mixed, total([exact]), total([Cost()]), total([]), estimate, Cost())]
    assert shown == ["~$1.50 + 2 unknown", "$1.00", "unknown", "$0", "~$0.50", "unknown"]


@pytest.mark.parametrize(
    ("dollars", "text"),
    [
        (0, "$0"), (4e-9, "<$0.000001"), (0.0000375, "$0.000037"), (0.01234, "$0.012"), (0.09999, "$0.10"),
        (12.345678, "$12.35"), (999.999, "$1,000"), (1234567.8, "$1,234,568"),
    ],
)  # fmt: skip
def test_amounts_are_short(dollars, text):
    assert format_dollars(dollars) == text
