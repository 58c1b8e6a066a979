"""What a usage block says about the bill, in the fields that hosts add to any dialect."""

from typing import Any

from translators.reply_codec.wire_values import as_count, total
from translators.untyped import as_object
from translators.values import JsonObject

_TICKS_PER_DOLLAR = 10**10


def reported_cost(usage: JsonObject) -> float | None:
    """In dollars: xAI's ticks, Perplexity's total, or the `cost` of a gateway such as OpenRouter."""
    if (ticks := as_count(usage.get("cost_in_usd_ticks"))) is not None:
        return ticks / _TICKS_PER_DOLLAR
    cost = usage.get("cost")
    dollars = _as_amount(cost.get("total_cost") if isinstance(cost, dict) else cost)
    if dollars is None or usage.get("is_byok") is not True:
        return dollars
    # With the user's own key, `cost` is only the gateway's fee, and the provider behind it bills the rest.
    upstream = _as_amount(as_object(usage.get("cost_details")).get("upstream_inference_cost"))
    return dollars + upstream if upstream else None


def billed_beyond(counts: JsonObject, grand_total: Any, audio_input: Any = None) -> dict[str, int]:
    """The billed input or output, where a host leaves tokens out of both counts."""
    prompt, output, reasoning = (as_count(counts[kind]) for kind in ("input", "output", "reasoning"))
    if prompt is None or output is None:
        return {}
    if (whole := as_count(grand_total)) is None:
        return {"billed_output": output + reasoning} if reasoning and reasoning > output else {}
    if (missing := whole - prompt - output) <= 0:
        return {}
    if missing in (total(counts["cached"], counts["cache_write"]), as_count(audio_input)):
        return {"billed_input": prompt + missing}
    # Thinking that shows only in the total.
    return {"billed_output": output + missing}


def _as_amount(value: Any) -> float | None:
    return None if as_count(value) is None else float(value)
