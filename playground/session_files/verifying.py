"""Decodes a file's response bytes again, to see whether they say what its stored replies do."""

from collections.abc import Iterator
from typing import Any

from django.utils.text import get_text_list

from playground.engine.recorder import Recorder
from playground.runs.models import Exchange, split_body
from playground.session_files.format import FileExchange, SessionFile, Shared
from playground.session_files.shared_values import SharedReader
from translators.conversation import Conversation
from translators.findings import Finding
from translators.findings.tool_codes import CREDENTIAL_REMOVED
from translators.parts import Reasoning


def mark_mismatches(file: SessionFile) -> None:
    """The stored reply is kept either way, since an earlier decoder may have read the bytes differently."""
    values = SharedReader(file)
    offered: dict[int, Conversation] = {}
    latest = Conversation()
    for saved in (exchange for run in file.runs for exchange in run.exchanges):
        key = saved.conversation.shared if isinstance(saved.conversation, Shared) else -saved.id
        if key not in offered:
            # An agent offers the same tools on every turn, and one copy of them will do.
            if (tools := values.read(saved, "conversation").only_tools()) != latest:
                latest = tools
            offered[key] = latest
        saved._mismatch = _describe(list(_differences(saved, offered[key], values)))


def _differences(saved: FileExchange, offered: Conversation, values: SharedReader) -> Iterator[str]:
    claimed = Exchange(state=saved.state).with_values(
        reply=values.read(saved, "reply"), blocks=values.read(saved, "blocks")
    )
    decoded = Exchange(target=saved.target, status=saved.status).with_values(conversation=offered)
    Recorder(decoded).record_whole(split_body(values.read(saved, "response_body"), saved.chunks), saved.ending)
    said, meant = _facts(claimed), _facts(decoded)
    yield from (name for name in said if said[name] != meant[name])
    # A file may be harsher than today's decoder, but not kinder.
    unlisted = {call_id for _, call_id in _faults(decoded) - _faults(claimed)}
    if unlisted and unlisted - _masked_calls(decoded, values.read(saved, "request_findings")):
        yield "findings"


def _facts(exchange: Exchange) -> dict[str, Any]:
    """All that a lane shows of a reply, by the name that a reader knows it by."""
    reply = exchange.reply

    def shown(kind: str) -> list[tuple[object, ...]]:
        blocks = (block for block in exchange.blocks if block.kind == kind)
        return [(each.name, each.call_id, each.provider_id, each.recovered_from, each.text) for each in blocks]

    return {
        "text": (reply.text, reply.refusal, shown("text"), shown("native")),
        "reasoning": ([part.text for part in reply.parts if isinstance(part, Reasoning)], shown("reasoning")),
        "calls": ([call.model_dump_json(exclude={"opaque"}) for call in reply.tool_calls], shown("call")),
        "outcome": (exchange.state, reply.stop_reason, reply.error and reply.error.message),
        "token counts": (reply.usage.input_tokens, reply.usage.output_tokens),
    }


def _faults(exchange: Exchange) -> set[tuple[str, str | None]]:
    return {(finding.code, finding.call_id) for finding in exchange.reply.findings if finding.severity == "error"}


def _masked_calls(exchange: Exchange, request_findings: list[Finding]) -> set[str]:
    """Asterisks may break a schema that the credential kept. The lane says that one was masked."""
    is_masked = any(finding.code == CREDENTIAL_REMOVED.code for finding in request_findings)
    return {call.id for call in exchange.reply.tool_calls if is_masked and "****" in call.arguments_text}


def _describe(differences: list[str]) -> str:
    if not differences:
        return ""
    return (
        "This reply came from a file, and does not match the bytes saved with it. "
        f"They differ in the {get_text_list([*differences], 'and')}. "
        "The file was edited, or another version of Toolwire read the bytes differently."
    )
