"""Fills in an exchange's summary: from its request, and then from as much of its reply as has come."""

from collections.abc import Iterable, Sequence

from playground.base.endings import Ending
from playground.base.raw_text import show_controls
from playground.base.severity import rank
from playground.captures.codes import REQUEST_UNREAD
from playground.runs.lines import Line, clip, text_of
from playground.runs.models import Exchange, State
from playground.runs.progress import Progress
from playground.traffic.examining import Novelty, searchable
from playground.traffic.models import Problem, Summary
from translators.findings import Finding
from translators.turns import Outline, outline_reply

MAX_NAMED = 30
NAME_CHARACTERS = 130
NEWEST_CHARACTERS = 160
PROGRESS_FIELDS = ("tools", "codes", "problem", "has_problem")
REPLY_FIELDS = (*PROGRESS_FIELDS, "input_tokens", "output_tokens", "answer", "words")
BAD_REQUEST = 400
_MOST_TOKENS = 2**62


def summarise_request(exchange: Exchange, outline: Outline, novelty: Novelty, turn: int) -> Summary:
    last = novelty.lines[-1] if novelty.lines else None
    summary = Summary(
        turn=turn,
        has_tools=bool(exchange.conversation.tools),
        model=_as_name(exchange.lane.model),
        newest=last and Line(last.label, clip(last.text, NEWEST_CHARACTERS), last.name, last.is_error),
        outline=outline,
        changes=novelty.changes,
        omitted_lines=novelty.omitted_lines,
        lines=novelty.lines,
        words=novelty.words,
    )
    note_progress(summary, exchange, Progress())
    return summary


def note_progress(summary: Summary, exchange: Exchange, progress: Progress) -> None:
    request_findings = exchange.request_findings
    summary.tools = _listed(block.name for block in progress.blocks.values() if block.kind == "call" and block.name)
    summary.codes = _listed(dict.fromkeys(each.code for each in (*request_findings, *progress.findings)))
    summary.problem = _worst(request_problems(exchange), progress.findings)
    summary.has_problem = summary.problem is not None


def note_reply(summary: Summary, exchange: Exchange) -> None:
    """For an exchange that has ended."""
    reply = exchange.reply
    note_progress(summary, exchange, exchange.progress)
    is_refused_or_cut = exchange.ending == Ending.FINISHED and (exchange.status or 200) <= BAD_REQUEST
    is_explained = is_refused_or_cut and summary.problem is not None and summary.problem.severity == "error"
    if exchange.state == State.FAILED and not is_explained and (failure := exchange.failure):
        said = failure.provider_words or failure.detail
        summary.problem = Problem("error", "", clip(f"{failure.title}{': ' * bool(said)}{said or ''}"), "reply/")
        summary.has_problem = True
    counts = (reply.usage.input_tokens, reply.usage.output_tokens)
    summary.input_tokens, summary.output_tokens = (
        n if n is not None and 0 <= n < _MOST_TOKENS else None for n in counts
    )
    summary.answer = outline_reply(reply, exchange.response_body, exchange.target)
    said_texts = [*map(text_of, reply.parts), reply.refusal, (reply.error and reply.error.message) or ""]
    summary.words += "\n" + searchable([text for text in said_texts if text])


def fields_of(summary: Summary, names: Sequence[str]) -> dict[str, object]:
    return {name: getattr(summary, name) for name in names}


def request_problems(exchange: Exchange) -> list[tuple[int, Finding]]:
    """Each with its place among the request's findings. A foretold refusal is no problem unless one came."""
    is_refused = exchange.state == State.FAILED or exchange.ending == Ending.NO_RESPONSE
    return [
        (number, each)
        for number, each in enumerate(exchange.request_findings)
        if each.severity != "info" and (is_refused or each.blame == "app" or each.code == REQUEST_UNREAD.code)
    ]


def _worst(of_request: Sequence[tuple[int, Finding]], of_reply: Sequence[Finding]) -> Problem | None:
    """The request's come first among equals, since they may be the cause of the reply's."""
    placed = [(each, f"request/?finding={number}") for number, each in of_request]
    placed += [(each, "findings/" if each.frame is None else f"frames/?frame={each.frame}") for each in of_reply]
    if not (serious := [pair for pair in placed if pair[0].severity != "info"]):
        return None
    finding, address = min(serious, key=lambda pair: rank(pair[0]))
    return Problem(finding.severity, finding.blame, clip(finding.message), address)


def _listed(names: Iterable[str]) -> str:
    kept = [_as_name(name) for name in names][:MAX_NAMED]
    return "".join(f"\n{name}" for name in kept) + "\n" * bool(kept)


def _as_name(text: str) -> str:
    return " ".join(show_controls(text[:NAME_CHARACTERS]).split())
