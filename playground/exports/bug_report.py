"""An exchange as Markdown for a provider's tracker.

Whatever a user, a model or a provider wrote stands in a fence or a code span that it cannot close.
Credentials are masked before anything is cut short, since a part of one may not be recognised.
"""

import json
import re
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import islice

from playground.base.raw_text import hex_dump, read_json, show_controls
from playground.base.severity import worst_first
from playground.runs.frame_index import FrameIndex
from translators.findings import Finding
from translators.findings.tool_codes import CREDENTIAL_REMOVED
from translators.framing import split_frames
from translators.redaction import Redaction, list_removals
from translators.shrinking import Report

# Together these keep a report within the 65,536 characters that GitHub takes.
MAX_REQUEST_CHARACTERS = 20_000
MAX_FRAME_CHARACTERS = 1_500
MAX_FRAMES = 12
MAX_FINDINGS = 20
MAX_CALLS = 8
MAX_SPAN_CHARACTERS = 400
MAX_NOTE_CHARACTERS = 2_000


def write_bug_report(index: FrameIndex, search: Report | None = None) -> str:
    """`search` is the report of the one whose smallest request this is."""
    exchange = index.exchange
    # The mask keeps each frame where it was.
    redaction = Redaction(keeps_length=True)
    redaction.request_headers(exchange.request_headers, bytes(exchange.request_body))
    # The report shows no request headers, so it has none to list.
    redaction.removals.clear()
    url = redaction.url(exchange.url, keeps_ids=True)
    request = redaction.body(bytes(exchange.request_body), "the request")
    response = redaction.body(bytes(index.body), "the response", is_reply=True)
    findings = worst_first([*index.findings, *exchange.request_findings])
    faults = [finding for finding in findings if finding.severity != "info"]
    subject = _span(faults[0].code) if faults else "Tool call"

    def span(text: str) -> str:
        return _span(redaction.quotation(text, "the target or a finding"))

    sections = [
        f"# {subject} with {span(exchange.target.model or exchange.target.dialect)}",
        "## Target",
        "\n".join(f"- {name}: {value}" for name, value in _facts(index, url, span)),
        *(_cause(search, span) if search else ()),
        "## Findings",
        *_findings(findings, span),
        "## Request",
        *_request(request),
        *_frames(index, response, findings),
        *_calls(index, redaction),
        *_credentials(redaction, findings),
        f"Recorded with Toolwire {version('toolwire')}. Frames count from 1.",
    ]
    return "\n\n".join(sections) + "\n"


def _cause(search: Report, span: Callable[[str], str]) -> Iterator[str]:
    yield "## Cause" if search.outcome == "found" else "## Search for the cause"
    yield from map(span, filter(None, (search.sentence, search.last_check_sentence)))
    sizes = f"{search.original_bytes:,} to {search.request_bytes:,} bytes"
    yield f"The request below was shrunk from {sizes}, in {search.requests_sent} requests."


def _facts(index: FrameIndex, url: str, span: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    exchange, target = index.exchange, index.exchange.target
    if exchange.lane.simulated:
        yield "Simulated", "these bytes come from Toolwire's simulator, not from a provider or a model"
    named = {"Provider": target.provider, "Dialect": target.dialect, "Model": target.model}
    yield from ((name, span(value)) for name, value in named.items() if value)
    if exchange.url:
        yield "Endpoint", span(f"POST {url}")
    if exchange.is_dated:
        yield "Sent", exchange.started_at.isoformat(timespec="seconds")
    yield "Status", str(exchange.status or ("not captured" if index.has_response else "no response"))
    for name, value in exchange.response_headers.items():
        if re.search(r"request-?id$", name, re.IGNORECASE):
            yield "Request id", span(f"{name}: {value}")
    if index.reply.provider_stop_reason:
        yield "Stop reason", span(index.reply.provider_stop_reason)
    if exchange.is_active:
        yield "Outcome", "still arriving"
    elif failure := exchange.failure:
        yield "Outcome", span(" ".join(filter(None, (f"{failure.title}.", failure.provider_words, failure.detail))))


def _findings(findings: list[Finding], span: Callable[[str], str]) -> Iterator[str]:
    lines = []
    for finding in findings[:MAX_FINDINGS]:
        facts = [finding.severity, *([f"{finding.blame}'s fault"] if finding.severity != "info" else [])]
        if finding.frame is not None:
            facts.append(f"frame {finding.frame + 1}")
        if place := " ".join(filter(None, (finding.tool, finding.pointer)))[:100]:
            facts.append(span(place))
        lines.append(f"- {span(finding.code)} ({', '.join(facts)}): {span(finding.message)}")
    yield "\n".join(lines) or "None."
    if len(findings) > MAX_FINDINGS:
        yield f"And {len(findings) - MAX_FINDINGS:,} more."


def _request(body: bytes) -> Iterator[str]:
    if not body:
        yield "The request was not captured."
        return
    text = body.decode(errors="backslashreplace")
    try:
        pretty = json.dumps(read_json(body), ensure_ascii=False, indent=2)
    except ValueError:
        pretty = text
    yield _fence(pretty if len(pretty) <= MAX_REQUEST_CHARACTERS else text, "json", MAX_REQUEST_CHARACTERS)


def _frames(index: FrameIndex, response: bytes, findings: list[Finding]) -> Iterator[str]:
    """Those with findings, then what gives them context. With no finding, how the reply began and ended."""
    total = len(index.frames)
    if not total:
        return
    offending = [finding.frame for finding in findings if finding.frame is not None and finding.frame < total]
    first_call = [event.frame for event in index.outline[:2]]
    context = [*(frame - 1 for frame in offending), *first_call] if offending else [total - 1, total - 2, *range(4)]
    chosen = [frame for frame in dict.fromkeys([*offending, *context]) if 0 <= frame < total][:MAX_FRAMES]
    yield "## Offending frames" if offending else "## Frames"
    for number in sorted(chosen):
        codes = dict.fromkeys(_span(finding.code) for finding in findings if finding.frame == number)
        at_ms = index.time_of(number)
        when = "" if at_ms is None else f", at {at_ms:,.0f} ms"
        yield f"Frame {number + 1} of {total}{when}: {', '.join(codes) or 'for context'}"
        frame = index.frames[number]
        raw = response[frame.start : frame.end]
        if frame.binary and frame.damage:
            text = hex_dump(raw[:MAX_FRAME_CHARACTERS])
        else:
            shown = f"{frame.name} ".encode() + split_frames(raw)[0].data if frame.binary else raw
            text = shown.decode(errors="backslashreplace")
        yield _fence(text, "text", MAX_FRAME_CHARACTERS)


def _calls(index: FrameIndex, redaction: Redaction) -> Iterator[str]:
    if calls := index.reply.tool_calls:
        yield "## Calls as decoded"
        lines = (f"{call.name} [{call.provider_id or 'no id'}] {call.arguments_text}" for call in calls[:MAX_CALLS])
        yield _fence(redaction.text("\n".join(lines), "the calls"), "text", 2 * MAX_FRAME_CHARACTERS)


def _credentials(redaction: Redaction, findings: list[Finding]) -> Iterator[str]:
    yield "## Credentials"
    yield "Request headers are left out. The rest was searched for keys, tokens and passwords, by shape and by name."
    lines = [f"- Removed {_span(removal.replace('`', ''), 200)}" for removal in list_removals(redaction.removals)]
    notes = (each.message for each in findings if each.code == CREDENTIAL_REMOVED.code or _is_removal_note(each))
    lines += (f"- Earlier: {_span(note.replace('`', ''), MAX_NOTE_CHARACTERS)}" for note in islice(notes, 2))
    yield "\n".join(lines) or "None was found."


def _is_removal_note(finding: Finding) -> bool:
    return finding.code == "capture-note" and finding.message.startswith("Removed ")


def _fence(text: str, language: str, limit: int) -> str:
    shown = show_controls(text[:limit]).rstrip("\n")
    fence = _backticks(shown, 3)
    note = f"\n\nCut after {limit:,} of {len(text):,} characters." if len(text) > limit else ""
    return f"{fence}{language}\n{shown}\n{fence}{note}"


def _span(text: str, limit: int = MAX_SPAN_CHARACTERS) -> str:
    shown = " ".join(show_controls(text[:limit]).split()) + "…" * (len(text) > limit)
    ticks, padding = _backticks(shown, 1), " " if "`" in shown or not shown else ""
    return f"{ticks}{padding}{shown}{padding}{ticks}"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
