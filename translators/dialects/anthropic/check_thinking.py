"""The settings that Claude refuses together, wherever a dialect keeps them."""

from dataclasses import dataclass

from translators.findings import refusal_codes as codes
from translators.findings.request_codes import SETTING_OUT_OF_RANGE
from translators.json_schema.keywords import is_number
from translators.request_codec.review import Located, Mend, Review, located, removing, setting
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

MIN_BUDGET = 1024
_MIN_TOP_P = 0.95
_THINKING_FIELDS = {"thinking", "reasoningContent"}


@dataclass(frozen=True)
class Settings:
    """The objects that hold each group, with their pointers."""

    # `thinking` and `top_k`.
    native: Located
    sampling: Located
    effort: Located
    # The holder, its pointer and the field, if a call is forced.
    forced_choice: tuple[JsonObject, str, str] | None

    @property
    def thinking(self) -> JsonObject:
        return as_object(self.native[0].get("thinking"))


def check_sampling(settings: Settings, review: Review) -> None:
    holder, pointer = settings.sampling
    top_p = "topP" if "topP" in holder else "top_p"
    if holder.get("temperature") is not None and holder.get(top_p) is not None:
        text = f"{review.model} takes `temperature` or `{top_p}`, not both."
        review.add(codes.SAMPLING_CONFLICT, text, f"{pointer}/temperature", removing(holder, "temperature"))
    # Models that refuse all sampling are warned of already.
    if settings.thinking.get("type") not in ("enabled", "adaptive") or review.profile.temperature != "accepted":
        return
    for (fields, place), name, is_refused, allowed in (
        (settings.sampling, "temperature", holder.get("temperature") not in (None, 1), "other than 1"),
        (settings.sampling, top_p, is_number(holder.get(top_p)) and holder[top_p] < _MIN_TOP_P, f"below {_MIN_TOP_P}"),
        (settings.native, "top_k", settings.native[0].get("top_k") is not None, "of any size"),
    ):
        if is_refused:
            text = f"With thinking on, {review.model} refuses a `{name}` {allowed}."
            review.add(codes.THINKING_CONFLICT, text, f"{place}/{name}", removing(fields, name))


def check_thinking(settings: Settings, review: Review) -> None:
    kind, pointer = settings.thinking.get("type"), f"{settings.native[1]}/thinking"
    holder, place = settings.effort
    if nearest := review.profile.nearest_efforts.get(as_string(holder.get("effort"))):
        text = f"{review.model} does not support the effort `{holder['effort']}`."
        review.add(
            SETTING_OUT_OF_RANGE, text, f"{place}/effort", setting(holder, "effort", nearest, f"`{nearest}` is sent.")
        )
    if kind in review.profile.refused_thinking:
        review.add(codes.THINKING_CONFLICT, f"{review.model} does not support thinking of the type `{kind}`.", pointer)
    elif kind == "enabled":
        _check_budget(settings, pointer, review)


def _check_budget(settings: Settings, pointer: str, review: Review) -> None:
    budget = settings.thinking.get("budget_tokens")
    if not isinstance(budget, int) or budget < MIN_BUDGET:
        review.add(codes.THINKING_CONFLICT, f"{review.label} needs `budget_tokens` of at least {MIN_BUDGET}.", pointer)
    # Models that never take a forced choice while they think are warned of already.
    if settings.forced_choice and review.profile.forced_choice == "accepted":
        holder, place, name = settings.forced_choice
        mend = Mend("The model decides whether to call a tool.", removing(holder, name).apply)
        text = f"{review.model} refuses a forced tool choice when a thinking budget is set."
        review.add(codes.THINKING_CONFLICT, text, f"{place}/{name}", mend)
    if (turn := _turn_being_answered(review)) and not _starts_with_thinking(turn[0]):
        mend = Mend("Thinking is turned off for this request.", removing(settings.native[0], "thinking").apply)
        text = f"With a thinking budget, {review.label} expects this turn to start with its thinking block."
        review.add(codes.THINKING_MISSING, text, turn[1], mend)


def _turn_being_answered(review: Review) -> Located | None:
    """The assistant message that opened the loop of calls and results with which the history ends."""
    opening, has_results = None, False
    for message, pointer in reversed(list(located(review.body, "messages"))):
        blocks = map(as_object, as_list(message.get("content")))
        if any(block.get("type") == "tool_result" or "toolResult" in block for block in blocks):
            has_results = True
        elif has_results and message.get("role") == "assistant":
            opening = (message, pointer)
        else:
            break
    return opening


def _starts_with_thinking(message: JsonObject) -> bool:
    first = as_object(next(iter(as_list(message.get("content"))), None))
    return bool(first.keys() & _THINKING_FIELDS) or first.get("type") == "redacted_thinking"
