"""What OpenAI's two dialects share: the wording of errors, and a function's definition."""

from playground.simulator.fields import Field, Wording
from playground.simulator.prompt import OfferedTool, Prompt, ProviderError
from playground.simulator.schema_rules import check_openai_schema
from translators.values import JsonObject

WORDING = Wording(
    missing="Missing required parameter: '{path}'.",
    unknown="Unknown parameter: '{path}'.",
    wrong_type="Invalid type for '{path}': expected {expected}, but got {value} instead.",
    wrong_value="Invalid value for '{path}': {value}. Supported values are: {expected}.",
    mismatch="Invalid '{path}': string does not match pattern. "
    "Expected a string that matches the pattern '{expected}'.",
)
NAME_PATTERN = "^[a-zA-Z0-9_-]+$"


def short_text(field: Field, limit: int) -> str:
    if len(field.text()) > limit:
        raise field.error(
            f"Invalid '{field.place}': string too long. Expected a string with maximum length {limit}, "
            f"but got a string with length {len(field.text())} instead."
        )
    return field.text()


def read_function(function: Field, *, name_limit: int, plain_root: bool) -> OfferedTool:
    name = function.need("name").matching(NAME_PATTERN)
    short_text(function.get("name"), name_limit)
    strict = function.get("strict").flag()
    schema = check_openai_schema(function.get("parameters"), name, strict=strict, plain_root=plain_root)
    return OfferedTool(name, function.get("description").text(), schema)


def choose_tools(prompt: Prompt, choice: Field, mode: str, names: list[str] | None = None) -> None:
    for name in names or ():
        if not prompt.offers(name):
            raise choice.error(f"Tool choice '{name}' not found in 'tools' parameter.")
    prompt.choose(mode, names)
    if prompt.must_call and not prompt.tools:
        raise choice.error(f"Invalid value for '{choice.place}': it is only allowed when 'tools' are specified.")


def write_error(error: ProviderError) -> JsonObject:
    kind, code = {
        404: ("invalid_request_error", "model_not_found"),
        429: ("requests", "rate_limit_exceeded"),
        500: ("server_error", "server_error"),
    }.get(error.status, ("invalid_request_error", None))
    return {"error": {"message": error.message, "type": kind, "param": error.param, "code": code}}
