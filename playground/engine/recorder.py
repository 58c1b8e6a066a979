"""Makes an exchange's record from its response, wherever that comes from: a lane, a capture, a file or storage."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from playground.base import database
from playground.base.endings import Ending, ExchangeEnded
from playground.runs.costing import COST_FIELDS, freeze_cost
from playground.runs.models import ACTIVE_STATES, Chunk, ChunkBatch, Exchange, Mark, State
from playground.runs.progress import Progress
from playground.storage.pieces import SessionGone
from translators.decoding import Decoder
from translators.findings.tool_codes import CREDENTIAL_REMOVED
from translators.limits import MAX_REPLY_BYTES, MEGABYTE
from translators.redaction import StreamRedactor, redact_text

# Others may name the account or set a cookie, and a session can be shared.
RECORDED_HEADER = re.compile(
    r"content-(type|encoding|length)|transfer-encoding|date|server|via|location|cf-ray|x-should-retry|x-amzn-errortype"
    r"|.*(request-?id|ratelimit|retry-after|processing-ms).*"
)
_RESULT_FIELDS = (
    "state", "status", "response_headers", "ending", "ending_detail", "first_token_ms", "duration_ms",
    "stored_response_body", "stored_chunks", "stored_reply", "stored_blocks", *COST_FIELDS,
)  # fmt: skip
# What the decoder says of any body that stops early. That is no fault of the provider's when we hung up.
_CUT_CODES = {"stream-cut"}
_OUR_ENDINGS = {Ending.CANCELLED, Ending.INTERRUPTED}
_STEP_BATCHES = 500
_KEY_MASKED = CREDENTIAL_REMOVED.found("The reply repeated the connection's key. It was masked.", blame="provider")


class Recorder:
    """It works on the exchange in memory, and saves nothing. `secrets` are kept out of the record.

    `on_chunk` gets each chunk as it is recorded, and whether it brought the first token.
    """

    def __init__(
        self, exchange: Exchange, secrets: Sequence[str] = (), on_chunk: Callable[[Chunk, bool], None] | None = None
    ) -> None:
        self._exchange, self._secrets, self._on_chunk = exchange, secrets, on_chunk
        self._redactor = StreamRedactor(secrets)
        self._decoder: Decoder | None = None
        self.progress = Progress()
        self._body = bytearray()
        self._marks: list[Mark] = []

    def begin(self, status: int | None, headers: Mapping[str, str]) -> None:
        self._exchange.status = status
        self._exchange.response_headers = {
            name: redact_text(value, self._secrets)
            for name, value in headers.items()
            if RECORDED_HEADER.fullmatch(name)
        }

    def feed(self, chunk: Chunk) -> None:
        """Raise `ExchangeEnded` at the limit of a reply. What fits is kept."""
        data, room = self._redactor.feed(chunk.data), MAX_REPLY_BYTES - len(self._body)
        self._record(data[:room], chunk.at_ms)
        if len(data) > room:
            raise ExchangeEnded(Ending.TOO_LARGE, f"The reply passed the limit of {MAX_REPLY_BYTES // MEGABYTE} MB.")

    def end(self, ending: Ending, detail: str = "", at_ms: float | None = None, *, may_be_whole: bool = False) -> None:
        """With `may_be_whole`, a reply that has its last frame counts as finished, however its connection ended."""
        exchange = self._exchange
        self._record(self._redactor.close()[: MAX_REPLY_BYTES - len(self._body)], at_ms)
        last_ms = self._marks[-1][1] if self._marks else None
        exchange.ending, exchange.ending_detail = ending, redact_text(detail, self._secrets)
        exchange.duration_ms = last_ms if at_ms is None else at_ms
        exchange.response_body, exchange.chunks = bytes(self._body), self._marks
        if self._body or ending == Ending.FINISHED:
            self._freeze_reply(ending)
            if exchange.blocks and exchange.first_token_ms is None:
                exchange.first_token_ms = last_ms
        if may_be_whole and self._has_last_frame():
            exchange.ending, exchange.ending_detail = Ending.FINISHED, ""
        if exchange.ending == Ending.CANCELLED:
            exchange.state = State.CANCELLED
        else:
            exchange.state = State.FAILED if exchange.failure else State.DONE

    def record_whole(self, chunks: Iterable[Chunk], ending: Ending, detail: str = "") -> None:
        """For a response that has all arrived."""
        try:
            for chunk in chunks:
                self.feed(chunk)
        except ExchangeEnded as ended:
            ending, detail = ended.ending, ended.detail
        self.end(ending, detail)

    def _record(self, data: bytes, at_ms: float | None) -> None:
        if not data:
            return
        had_begun = bool(self.progress.blocks)
        self.progress.apply(self._started_decoder().feed(data))
        self._body += data
        self._marks.append((len(data), at_ms))
        if is_first := not had_begun and bool(self.progress.blocks):
            self._exchange.first_token_ms = at_ms
        if self._on_chunk:
            self._on_chunk(Chunk(data, at_ms), is_first)

    def _has_last_frame(self) -> bool:
        reply = self._decoder and self._decoder.reply
        return bool(reply and reply.stop_reason and not any(each.code in _CUT_CODES for each in reply.findings))

    def _started_decoder(self) -> Decoder:
        """A decoder is made for one status, so not before the response begins."""
        self._decoder = self._decoder or self._exchange.new_decoder()
        return self._decoder

    def _freeze_reply(self, ending: Ending) -> None:
        exchange, decoder = self._exchange, self._started_decoder()
        self.progress.apply(decoder.close())
        exchange.blocks, exchange.reply = list(self.progress.blocks.values()), decoder.reply
        findings = [
            each for each in exchange.reply.findings if not (ending in _OUR_ENDINGS and each.code in _CUT_CODES)
        ]
        if self._redactor.has_masked:
            findings.append(_KEY_MASKED)
        exchange.reply = exchange.reply.model_copy(update={"findings": tuple(findings)})


def save_result(exchange: Exchange) -> bool:
    """Store the result unless the exchange has been ended or deleted. The database settles that race."""
    try:
        freeze_cost(exchange, exchange.run.session.owner_id)
        exchange.store_values()
    except SessionGone:
        return False
    result = {name: getattr(exchange, name) for name in _RESULT_FIELDS}
    is_saved = database.in_turn(Exchange.objects.filter(id=exchange.id, state__in=ACTIVE_STATES).update, **result) == 1
    while is_saved and database.in_turn(delete_last_batches, exchange.id):
        pass
    return is_saved


def delete_last_batches(exchange_id: int) -> bool:
    """Return whether more may be left. From the end, so that whoever still reads the batches finds no gap."""
    batches = ChunkBatch.objects.filter(exchange_id=exchange_id)
    last = batches.order_by("-offset").values("id")[:_STEP_BATCHES]
    return ChunkBatch.objects.filter(id__in=last).delete()[0] == _STEP_BATCHES


def record_from_storage(exchange: Exchange, ending: Ending, detail: str = "") -> None:
    """End an exchange with the chunks that the database holds for it."""
    Recorder(exchange).record_whole(exchange.read_chunks(), ending, detail)


def end_from_storage(exchange: Exchange, ending: Ending, detail: str = "") -> bool:
    record_from_storage(exchange, ending, detail)
    return save_result(exchange)
