"""What Gemini refuses in a generateContent body. Each field may be in camelCase or snake_case."""

from functools import partial
from itertools import pairwise

from translators.dialects.gemini.parse import camel_keys
from translators.findings import refusal_codes as codes
from translators.request_codec.review import Located, Mend, Review, located, removing
from translators.request_codec.tool_shapes import entries_of, functions_of
from translators.untyped import as_list, as_object, as_string
from translators.values import JsonObject

LOST_OPENING = "(The conversation starts here.)"
_CALL, _RESULT = ("functionCall", "function_call"), ("functionResponse", "function_response")
_SEARCHES = ("googleSearch", "google_search", "googleSearchRetrieval", "google_search_retrieval")


def check_contents(review: Review) -> None:
    contents = list(located(review.body, "contents"))
    if contents and _holds(contents[0][0], _CALL) and not camel_keys(review.body).get("cachedContent"):
        opening = {"role": "user", "parts": [{"text": LOST_OPENING}]}
        mend = Mend(
            f"This user message is added at the start: {LOST_OPENING}",
            partial(review.body["contents"].insert, 0, opening),
        )
        text = f"{review.label} accepts a tool call only after a user message or tool results."
        review.add(codes.OPENS_WITH_CALL, text, contents[0][1], mend)
    for (earlier, _), (later, pointer) in pairwise(contents):
        if _holds(earlier, _RESULT) and _holds(later, _RESULT):
            review.add(
                codes.RESULTS_SPLIT,
                f"{review.label} needs all the results for one turn's calls in a single message.",
                pointer,
            )
    for content, pointer in contents:
        if content.get("parts") == []:
            review.add(codes.EMPTY_MESSAGE, f"{review.label} refuses a turn with no parts.", pointer)


def _holds(content: JsonObject, names: tuple[str, ...]) -> bool:
    return any(as_object(part).get(name) for part in as_list(content.get("parts")) for name in names)


def _member(holder: Located, name: str) -> Located:
    spelled = _spelling(holder[0], name)
    return as_object(holder[0].get(spelled)), f"{holder[1]}/{spelled}"


def _spelling(fields: JsonObject, name: str) -> str:
    return next((key for key in fields if key.replace("_", "").lower() == name.lower()), name)


def check_settings(review: Review) -> None:
    body, functions = review.body, functions_of(review.body)
    _check_calling_config(review, {function.name for function in functions})
    if body.get("tools") and body.get(cache := _spelling(body, "cachedContent")):
        text = f"{review.label} does not accept `tools` together with `{cache}`: the tools belong in the cache."
        review.add(codes.SETTING_OUT_OF_PLACE, text, "/tools", hint="")
    if not functions:
        return
    config, pointer = _member((body, ""), "generationConfig")
    if config.get(name := _spelling(config, "responseMimeType")) == "application/json":
        text = f"{review.model} cannot call functions when the request also asks for a JSON reply."
        review.add(codes.JSON_WITH_TOOLS, text, f"{pointer}/{name}")
    for entry in entries_of(body):
        for name in _SEARCHES:
            if entry.fields.get(name) is not None:
                mend = review.dropping(entry.fields) if len(entry.fields) == 1 else removing(entry.fields, name)
                text = f"{review.model} cannot use Google Search and functions in the same request."
                review.add(codes.SEARCH_WITH_FUNCTIONS, text, f"{entry.pointer}/{name}", mend)


def _check_calling_config(review: Review, names: set[str]) -> None:
    holder = _member((review.body, ""), "toolConfig")
    config, pointer = _member(holder, "functionCallingConfig")
    mode, field = as_string(config.get("mode")).upper(), _spelling(config, "allowedFunctionNames")
    if mode in ("AUTO", "ANY") and review.body.get("tools") and not names:
        text = f"{review.label} accepts a function calling mode only if the request defines functions."
        review.add(codes.SETTING_OUT_OF_PLACE, text, pointer, removing(holder[0], pointer.rpartition("/")[2]))
    allowed = list(map(as_string, as_list(config.get(field))))
    if allowed and mode not in ("ANY", "VALIDATED"):
        text = f"{review.label} takes `{field}` only with the mode ANY or VALIDATED."
        review.add(codes.SETTING_OUT_OF_PLACE, text, f"{pointer}/{field}")
    # A single name is a named choice, which is checked in every dialect.
    elif len(allowed) > 1 and (unknown := [name for name in allowed if name not in names]):
        review.add(
            codes.SETTING_OUT_OF_PLACE,
            f"`{field}` names {unknown[0]!r}, but the request has no such tool.",
            f"{pointer}/{field}",
        )
