"""What Claude refuses in a Messages body. Bedrock borrows the checks of text, order and cache marks."""

from collections.abc import Iterator
from itertools import pairwise

from translators.dialects.anthropic.check_thinking import Settings, check_sampling, check_thinking
from translators.dialects.anthropic.encode import SAMPLING_FIELDS, SAMPLING_VERSION
from translators.findings import refusal_codes as codes
from translators.findings.request_codes import FIELD_REFUSED, WRONG_SHAPE
from translators.request_codec.media import text_without_bytes
from translators.request_codec.review import Located, Mend, Review, located, removing, setting
from translators.request_codec.tool_shapes import entries_of, functions_of
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

MAX_CACHE_MARKS = 4
_PROSE_FIELDS = {"text", "thinking", "reasoningContent"}
_RESULT_BLOCKS = ("text", "image", "document", "search_result", "tool_reference", "browser_state")
_OTHER_DIALECTS_BLOCKS = ("", "image_url", "input_text", "output_text", "input_image", "tool-call", "tool-result")


def check_messages(review: Review) -> None:
    check_text_and_order(review)
    for message, pointer in located(review.body, "messages"):
        for block, place in located(message, "content", pointer):
            if as_string(block.get("type")) in _OTHER_DIALECTS_BLOCKS:
                review.add(codes.UNTYPED_BLOCK, f"{review.label} does not accept a content block of this type.", place)
            elif block.get("type") == "tool_use" and block.get("input") is None:
                review.add(
                    codes.FIELD_MISSING,
                    f"{review.label} needs `input` on every call. Use {{}} if there are no arguments.",
                    place,
                )
            elif block.get("type") == "tool_result":
                _check_result(block, place, review)


def _check_result(result: JsonObject, pointer: str, review: Review) -> None:
    content = result.get("content")
    if result.get("is_error") is True and not content:
        review.add(codes.EMPTY_ERROR_RESULT, f"{review.label} refuses an error result with no content.", pointer)
    if any(_is_plain_data(as_object(block)) for block in as_list(content)):
        mend = setting(result, "content", text_without_bytes(content), "The list is sent as JSON text.")
        text = (
            f"{review.label} needs a tool result to be a string, or text, image and document blocks in its own format."
        )
        review.add(codes.UNTYPED_BLOCK, text, f"{pointer}/content", mend)


def _is_plain_data(block: JsonObject) -> bool:
    # MCP's image block has the same type, and no `source`.
    return block.get("type") not in _RESULT_BLOCKS or (block["type"] == "image" and "source" not in block)


def check_text_and_order(review: Review) -> None:
    messages = list(located(review.body, "messages"))
    _check_blocks(list(located(review.body, "system")), review)
    if as_string(review.body.get("system")).isspace():
        review.add(codes.EMPTY_TEXT, f"{review.label} refuses a system prompt that is only white space.", "/system")
    for position, (message, pointer) in enumerate(messages):
        content, role = message.get("content"), message.get("role")
        _check_blocks(list(located(message, "content", pointer)), review)
        if content is None or (role == "user" and not content):
            text = f"{review.label} refuses a message with no content."
            review.add(codes.EMPTY_MESSAGE, text, pointer, review.dropping(message))
        elif as_string(content).isspace():
            review.add(codes.EMPTY_TEXT, f"{review.label} refuses a message that is only white space.", pointer)
        if role == "system" and position:
            text = f"{review.model} does not accept a system message in the middle of a conversation."
            review.add(codes.SYSTEM_MESSAGE_REFUSED, text, pointer)
    if messages and messages[-1][0].get("role") == "assistant":
        content = messages[-1][0].get("content")
        # A turn that paused for a server tool is sent back to be continued.
        if content and all(as_object(block).keys() & _PROSE_FIELDS for block in as_list(content)):
            text = f"{review.model} refuses a conversation that ends with assistant text."
            review.add(codes.ENDS_WITH_ASSISTANT, text, messages[-1][1])


def _check_blocks(blocks: list[Located], review: Review) -> None:
    is_blank = all(as_string(block.get("text")).isspace() for block, _ in blocks)
    for block, place in blocks:
        if block.get("text") == "" or is_blank:
            text = f"{review.label} refuses an empty text block, and content that is only white space."
            review.add(codes.EMPTY_TEXT, text, place, review.dropping(block))


def check_cache_marks(review: Review) -> None:
    marks = [
        (holder, f"{pointer}/cache_control") for holder, pointer in _markable(review) if holder.get("cache_control")
    ]
    count_cache_marks([(place, removing(holder, "cache_control")) for holder, place in marks], review)
    for (earlier, _), (later, place) in pairwise(marks):
        if _lifetime(later) == "1h" != _lifetime(earlier):
            review.add(
                codes.CACHE_MARK_REFUSED,
                f"{review.label} refuses a 1-hour cache breakpoint after a 5-minute one.",
                place,
            )
    for holder, place in marks:
        if holder.get("defer_loading") is True or holder.get("type") in ("thinking", "redacted_thinking"):
            text = f"{review.label} refuses `cache_control` on a deferred tool or a thinking block."
            review.add(codes.CACHE_MARK_REFUSED, text, place, removing(holder, "cache_control"))


def count_cache_marks(marks: list[tuple[str, Mend]], review: Review) -> None:
    """Each mark is its pointer and the way to take it off. The earliest go, since a later one covers them."""
    text = f"{review.label} accepts at most {MAX_CACHE_MARKS} cache breakpoints, and the request has {len(marks)}."
    for (pointer, _), (_, mend) in zip(marks[MAX_CACHE_MARKS:], marks, strict=False):
        review.add(codes.CACHE_MARK_REFUSED, text, pointer, Mend("The earliest breakpoint is left out.", mend.apply))


def _markable(review: Review) -> Iterator[Located]:
    """In the order in which the prompt is cached."""
    yield from located(review.body, "tools")
    yield from located(review.body, "system")
    for message, pointer in located(review.body, "messages"):
        for block, place in located(message, "content", pointer):
            yield from located(block, "content", place)
            yield block, place


def _lifetime(holder: JsonObject) -> str:
    return as_string(as_object(holder["cache_control"]).get("ttl")) or "5m"


def check_deferred_tools(review: Review) -> None:
    entries = list(entries_of(review.body))
    if entries and all(entry.fields.get("defer_loading") is True for entry in entries):
        for entry in entries:
            text = f"{review.label} needs at least one tool without `defer_loading`."
            review.add(codes.DEFERRED_TOOL_REFUSED, text, entry.pointer, removing(entry.fields, "defer_loading"))
    # A toolset or a system message may define more.
    roles = [message.get("role") for message, _ in located(review.body, "messages")]
    if "system" in roles or any("toolset" in as_string(entry.fields.get("type")) for entry in entries):
        return
    names = {each.name for each in (*entries, *functions_of(review.body))}
    for block, place in _markable(review):
        if block.get("type") == "tool_reference" and (name := as_string(block.get("tool_name"))) and name not in names:
            text = f"This refers to the tool {name!r}, which the request does not define."
            review.add(codes.DEFERRED_TOOL_REFUSED, text, place, review.dropping(block))


def check_settings(review: Review) -> None:
    body = review.body
    if body.get("max_tokens") is None:
        review.add(WRONG_SHAPE, "This endpoint needs `max_tokens`.", "")
    for name in SAMPLING_FIELDS if review.version > SAMPLING_VERSION else ():
        if body.get(name) is not None:
            text = f"API version {review.version} refuses `{name}`; version {SAMPLING_VERSION} accepts it."
            review.add(FIELD_REFUSED, text, f"/{name}")
    choice = as_object(body.get("tool_choice"))
    settings = Settings(
        native=(body, ""),
        sampling=(body, ""),
        effort=(as_object(body.get("output_config")), "/output_config"),
        forced_choice=(body, "", "tool_choice") if choice.get("type") in ("any", "tool") else None,
    )
    check_sampling(settings, review)
    check_thinking(settings, review)
