"""`toolwire decode`: print the reply and the findings in a captured response."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from playground.commands.terminal import describe_finding, exit_code, one_line, read_input, show, show_json
from playground.costs.cost import Cost
from playground.costs.pricing import cost_of, is_billed
from translators.captures import Capture, read_capture
from translators.conversation import Conversation
from translators.decoding import Decoder
from translators.errors import InputError
from translators.json_text import load_json
from translators.parts import Native, Reasoning, Text, ToolCall
from translators.reading import read_tools
from translators.registry import DEFAULT_DIALECT, DIALECTS
from translators.reply import Reply
from translators.requests import parse_request
from translators.target import Target
from translators.tool import Tool
from translators.values import JsonObject

HELP = "Print the reply and the findings in a captured response."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a response, curl's output or a HAR; - for standard input")
    parser.add_argument("--dialect", choices=DIALECTS, metavar="DIALECT", help="one of %(choices)s (default: detect)")
    parser.add_argument("--tools", metavar="FILE", help="the tools, or the request, to check the calls against")
    parser.add_argument("--status", type=int, help="the HTTP status (default: the capture's, or 200)")
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each reply")


def run(options: argparse.Namespace) -> int:
    if options.file == options.tools == "-":
        raise InputError("Only one of FILE and --tools can be standard input.")
    if options.status is not None and not 100 <= options.status <= 599:
        raise InputError(f"--status {options.status} is not an HTTP status.")
    captures = read_capture(read_input(options.file))
    if all(capture.response_body is None for capture in captures):
        raise InputError("This holds a request but no response. `toolwire translate` reads requests.")
    tools = _read_tool_file(options.tools) if options.tools else None
    code = 0
    for capture in captures:
        for note in capture.notes:
            show(f"note: {one_line(note)}", sys.stderr)
        if capture.response_body is None:
            continue
        dialect = options.dialect or capture.dialect
        reply = _decode(capture, dialect, tools, options.status or capture.status or 200)
        cost = _cost(capture, dialect, reply)
        if options.json:
            show_json(_as_json(capture, dialect, reply) | {"cost": cost and cost.model_dump(mode="json")})
        else:
            show("\n".join(_describe(capture, dialect, reply, cost)) + ("" if capture is captures[-1] else "\n"))
        code = max(code, exit_code(reply.findings))
    return code


def _read_tool_file(name: str) -> Sequence[Tool]:
    try:
        return read_tools(read_input(name))
    except InputError as error:
        raise InputError(f"--tools {name}: {error}") from error


def _decode(capture: Capture, dialect: str | None, tools: Sequence[Tool] | None, status: int) -> Reply:
    # Every dialect's decoder reads an error body alike.
    target = Target(dialect or DEFAULT_DIALECT, provider=capture.provider, model=capture.model)
    request = _read_request(capture, target) if tools is None else None
    tools, server_tools = (tools or (), None) if request is None else (request.tools, request.server_tools)
    decoder = Decoder(target, tools=tools, server_tools=server_tools, status=status)
    decoder.feed(capture.response_body or b"")
    decoder.close()
    if dialect is None and decoder.reply.error is None:
        raise InputError(f"The bytes do not show their dialect. Give --dialect, one of: {', '.join(DIALECTS)}.")
    return decoder.reply


def _cost(capture: Capture, dialect: str | None, reply: Reply) -> Cost | None:
    if not is_billed(reply.usage, None if reply.error else 200):
        return None
    target = Target(dialect or DEFAULT_DIALECT, provider=capture.provider, model=capture.model)
    return cost_of(reply.usage, target, at=capture.started_at or datetime.now(UTC))


def _read_request(capture: Capture, target: Target) -> Conversation | None:
    if capture.request_body is None:
        return None
    try:
        return parse_request(load_json(capture.request_body, non_finite=float), target)
    except ValueError as error:
        show(f"note: The calls are not checked, as the request cannot be read: {one_line(str(error))}", sys.stderr)
        return None


def _as_json(capture: Capture, dialect: str | None, reply: Reply) -> JsonObject:
    calls = [call.model_dump(exclude={"type", "opaque"}) for call in reply.tool_calls]
    source = {"dialect": dialect, "provider": capture.provider, "model": capture.model, "url": capture.url}
    return source | {"text": reply.text, "tool_calls": calls} | reply.model_dump(exclude={"issuer"})


def _describe(capture: Capture, dialect: str | None, reply: Reply, cost: Cost | None) -> Iterator[str]:
    yield _labelled("dialect", dialect or "not shown by these bytes")
    yield from (_labelled(label, value) for label, value in (("url", capture.url), ("model", capture.model)) if value)
    for part in reply.parts:
        if isinstance(part, ToolCall):
            origin = f"recovered from text: {part.recovered_from}" if part.recovered_from else part.provider_id
            yield _labelled("call", one_line(f"{part.name} ({origin or 'no id'})") + f"\n{_arguments(part)}")
        elif isinstance(part, Reasoning):
            yield _labelled("reasoning", part.text or "(encrypted)")
        elif isinstance(part, Native):
            yield _labelled("native", part.kind)
        elif isinstance(part, Text) and part.text.strip():
            yield _labelled("text", part.text.strip())
    if reply.refusal:
        yield _labelled("refusal", reply.refusal)
    if reply.error:
        yield _labelled("failure", reply.error.message or "(no message)")
    provider_word = f" ({reply.provider_stop_reason})" if reply.provider_stop_reason else ""
    yield _labelled("stop", f"{reply.stop_reason or 'none'}{provider_word}")
    counts = (("in", reply.usage.input_tokens), ("out", reply.usage.output_tokens))
    if tokens := ", ".join(f"{count} {direction}" for direction, count in counts if count is not None):
        yield _labelled("tokens", tokens)
    if cost and cost.dollars is not None:
        yield _labelled("cost", f"{cost}. {cost.explanation}")
    yield from map(describe_finding, reply.findings)


def _arguments(call: ToolCall) -> str:
    if call.arguments is None:
        return f"does not parse: {call.arguments_text}"
    return json.dumps(call.arguments, ensure_ascii=False)


def _labelled(label: str, text: str) -> str:
    return f"{label:<11}" + text.replace("\n", "\n" + " " * 11)
