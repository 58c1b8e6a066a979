"""What hosts of Responses refuse in a body."""

import re

from translators.dialects.openai_responses.parse import is_stored_item
from translators.findings import refusal_codes as codes
from translators.request_codec.media import text_without_bytes
from translators.request_codec.review import Located, Mend, Review, located, removing, setting
from translators.request_codec.tool_shapes import entries_of, is_tool_search
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

_ID_PREFIXES = {
    "function_call": "fc", "function_call_output": "fc", "custom_tool_call": "ctc", "message": "msg", "reasoning": "rs",
}  # fmt: skip
_MAX_ID_LENGTH = 64
_CALLS = ("function_call", "custom_tool_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
_TEXT: JsonObject = {"type": "input_text"}
_OTHER_DIALECTS_BLOCKS = ("text", "image", "image_url", "file", "tool_use", "tool_result")
_SOUND_OR_FILM = re.compile(r"^data:(audio|video)/|\.(?:(mp3|wav|flac|ogg|m4a)|(mp4|mov|webm))$", re.IGNORECASE)


def _kind(item: JsonObject) -> str:
    return as_string(item.get("type")) or ("message" if "role" in item else "item_reference")


def _is_persons(item: JsonObject) -> bool:
    return _kind(item) == "message" and item.get("role") != "assistant"


def check_items(review: Review) -> None:
    items = list(located(review.body, "input"))
    ids: set[str] = set()
    for item, pointer in items:
        _check_id(item, pointer, ids, review)
        _check_blocks(item, pointer, review)
        if review.body.get("store") is False and is_stored_item(item):
            text = f"The request has `store: false`, so {review.label} cannot find this item by its id."
            review.add(codes.ITEM_NOT_STORED, text, pointer, review.dropping(item))
        if _kind(item) == "reasoning" and item.get("summary") is None:
            mend = setting(item, "summary", [], "An empty one is sent.")
            review.add(codes.FIELD_MISSING, f"{review.label} needs `summary` on a reasoning item.", pointer, mend)
        if _kind(item) == "function_call" and item.get("arguments") is None:
            review.add(
                codes.FIELD_MISSING,
                f'{review.label} needs `arguments` on every call. Use "{{}}" if there are none.',
                pointer,
            )
    _check_order(items, review)


def _check_id(item: JsonObject, pointer: str, ids: set[str], review: Review) -> None:
    prefix, given = _ID_PREFIXES.get(_kind(item)), item.get("id")
    if prefix is None or not isinstance(given, str):
        return
    mend = review.dropping(item) if _kind(item) == "reasoning" else removing(item, "id")
    if given in ids:
        review.add(codes.ITEM_ID_REFUSED, f"An earlier item also has the id {given!r}.", f"{pointer}/id", mend)
    elif not given.startswith(prefix) or len(given) > _MAX_ID_LENGTH:
        rule = f"start with `{prefix}` and have up to {_MAX_ID_LENGTH} characters"
        text = f"For {review.label}, this item's `id` must {rule}; it is {given[:100]!r}."
        review.add(codes.ITEM_ID_REFUSED, text, f"{pointer}/id", mend)
    ids.add(given)


def _check_blocks(item: JsonObject, pointer: str, review: Review) -> None:
    if _kind(item) not in ("message", *_RESULTS):
        return
    field = "content" if _kind(item) == "message" else "output"
    is_models = item.get("role") == "assistant"
    for block in map(as_object, as_list(item.get(field))):
        kind = as_string(block.get("type"))
        is_foreign = kind in ("", "input_text" if is_models else "output_text", *_OTHER_DIALECTS_BLOCKS)
        if is_foreign or (field == "output" and not kind.startswith("input_")):
            wanted = "`output_text` blocks" if is_models else "`input_text`, `input_image` and `input_file` blocks"
            mend = setting(item, field, text_without_bytes(item[field]), "The list is sent as JSON text.")
            text = f"{review.label} takes this `{field}` as a string, or as {wanted}."
            review.add(codes.UNTYPED_BLOCK, text, f"{pointer}/{field}", mend)
            return
    for block, place in located(item, field, pointer):
        source = as_string(block.get("file_data"))[:20] or as_string(block.get("file_url"))
        if found := _SOUND_OR_FILM.search(source):
            review.check_block(f"{(found[1] or ('audio' if found[2] else 'video')).lower()} file", block, place, _TEXT)


def _check_order(items: list[Located], review: Review) -> None:
    turn: list[Located] = []
    for item, pointer in (*items, ({"type": _RESULTS[0]}, "")):
        if _kind(item) not in _RESULTS and not _is_persons(item):
            turn.append((item, pointer))
            continue
        first = next((at for at, (each, _) in enumerate(turn) if _kind(each) in _CALLS), len(turn))
        if late := [place for each, place in turn[first:] if _kind(each) in ("message", "reasoning")]:
            text = f"{review.label} does not find a call's result if text or reasoning comes between the two."
            review.add(codes.CALLS_INTERLEAVED, text, late[0], _moving_calls_last([each for each, _ in turn]))
        turn = []


def _moving_calls_last(turn: list[JsonObject]) -> Mend:
    def move() -> None:
        ordered = sorted(map(dict, turn), key=lambda item: _kind(item) in _CALLS)
        for item, fields in zip(turn, ordered, strict=True):
            item.clear()
            item.update(fields)

    return Mend("The calls are moved to the end of their turn.", move)


def check_reasoning(review: Review) -> None:
    items, is_stored = list(located(review.body, "input")), review.body.get("store") is not False
    # What each run of reasoning items leads to.
    after: JsonObject | None = None
    for item, pointer in reversed(items):
        if _kind(item) != "reasoning":
            after = item
        elif item.get("id") and (after is None or _is_persons(after) or _kind(after) in _RESULTS):
            text = (
                f"{review.label} needs this reasoning item to be "
                "followed directly by the call or message that it led to."
            )
            severity = "error" if is_stored else "warning"
            review.add(codes.REASONING_DANGLING, text, pointer, review.dropping(item), severity=severity)
        elif is_stored and is_stored_item(item) and after is not None and not after.get("id"):
            text = (
                f"{review.label} may not recognise the item that follows this reasoning, because that item has no `id`."
            )
            review.add(codes.REASONING_DANGLING, text, pointer, severity="warning")
    start = max((at + 1 for at, (item, _) in enumerate(items) if item.get("role") == "user"), default=0)
    is_off = as_object(review.body.get("reasoning")).get("effort") in ("none", "minimal")
    if (
        is_stored
        and not is_off
        and not any(_kind(item) in ("reasoning", "item_reference") for item, _ in items[start:])
    ):
        for item, pointer in items[start:]:
            if _kind(item) in _CALLS and item.get("id"):
                text = (
                    f"{review.model} probably reasoned before this call, "
                    f"and if so {review.label} needs that reasoning item sent back too."
                )
                review.add(codes.REASONING_MISSING, text, pointer, removing(item, "id"))


def check_deferred_tools(review: Review) -> None:
    entries = list(entries_of(review.body))
    if not any(is_tool_search(entry.fields) for entry in entries):
        for entry in entries:
            if entry.fields.get("defer_loading") is True:
                text = f"{review.label} accepts `defer_loading` only if the request also has a `tool_search` tool."
                review.add(codes.DEFERRED_WITHOUT_SEARCH, text, entry.pointer, removing(entry.fields, "defer_loading"))
