"""What Bedrock and the models behind it refuse in a Converse body."""

from itertools import pairwise

from translators.dialects.anthropic import check as claude
from translators.dialects.anthropic.check_thinking import Settings, check_sampling, check_thinking
from translators.dialects.bedrock_converse.media import FORMATS
from translators.findings import refusal_codes as codes
from translators.request_codec.media import text_without_bytes
from translators.request_codec.review import Review, located, replacing
from translators.request_codec.tool_shapes import functions_of
from translators.request_codec.wire import as_text
from translators.untyped import as_list, as_object
from translators.values import JsonObject

_RESULT_BLOCKS = {"json", "text", "searchResult", *FORMATS}


def check_messages(review: Review) -> None:
    claude.check_text_and_order(review)
    messages = list(located(review.body, "messages"))
    blocks = [each for message, pointer in messages for each in located(message, "content", pointer)]
    for block, place in blocks:
        _check_media(block, place, "", review)
        if isinstance(result := block.get("toolResult"), dict):
            _check_result(result, f"{place}/toolResult", review)
        if isinstance(call := block.get("toolUse"), dict) and call.get("input") is None:
            review.add(
                codes.FIELD_MISSING,
                f"{review.label} needs `input` on every call. Use {{}} if there are no arguments.",
                place,
            )
    for (earlier, _), (later, pointer) in pairwise(messages):
        if _has_results(earlier) and _has_results(later):
            review.add(codes.RESULTS_SPLIT, f"{review.label} needs all of a turn's results in one message.", pointer)
    tools = located(as_object(review.body.get("toolConfig")), "tools", "/toolConfig")
    marks = [each for each in (*tools, *located(review.body, "system"), *blocks) if each[0].get("cachePoint")]
    claude.count_cache_marks([(place, review.dropping(mark)) for mark, place in marks], review)


def _has_results(message: JsonObject) -> bool:
    blocks = map(as_object, as_list(message.get("content")))
    return message.get("role") == "user" and any("toolResult" in block for block in blocks)


def _check_result(result: JsonObject, pointer: str, review: Review) -> None:
    if result.get("status") == "error" and not result.get("content"):
        review.add(codes.EMPTY_ERROR_RESULT, f"{review.label} refuses an error result with no content.", pointer)
    for block, place in located(result, "content", pointer):
        _check_media(block, place, " in a result", review)
        if not block.keys() & _RESULT_BLOCKS or not isinstance(block.get("json", {}), dict):
            mend = replacing(
                block,
                {"text": as_text(block["json"]) if "json" in block else text_without_bytes(block)},
                "It is sent as text.",
            )
            text = f"{review.label} takes data in a result as `text`, or as an object in `json`."
            review.add(codes.UNTYPED_BLOCK, text, place, mend)


def _check_media(block: JsonObject, pointer: str, where: str, review: Review) -> None:
    for kind in FORMATS:
        if media := as_object(block.get(kind)):
            source = " from S3" if "s3Location" in as_object(media.get("source")) else ""
            review.check_block(f"{kind}{source}{where}", block, pointer, {})


def check_tools(review: Review) -> None:
    for function in functions_of(review.body):
        if function.fields.get("description") == "":
            text = f"{review.label} refuses an empty `description`: write one, or leave the field out."
            review.add(codes.EMPTY_TEXT, text, f"{function.pointer}/description", hint="")


def check_settings(review: Review) -> None:
    if not review.profile.takes_claude_fields:
        return
    native, sampling, effort, (config, pointer) = (
        (as_object(review.body.get(name)), f"/{name}")
        for name in ("additionalModelRequestFields", "inferenceConfig", "outputConfig", "toolConfig")
    )
    is_forced = as_object(config.get("toolChoice")).keys() & {"any", "tool"}
    settings = Settings(native, sampling, effort, (config, pointer, "toolChoice") if is_forced else None)
    check_sampling(settings, review)
    check_thinking(settings, review)
