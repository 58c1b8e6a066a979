"""Turns an exchange's chunks into its frozen result, whether they arrive live or were stored earlier."""

from playground.base.endings import Ending
from playground.runs.models import ACTIVE_STATES, Chunk, Exchange, State
from playground.runs.progress import Progress

_RESULT_FIELDS = (
    "state", "status", "response_headers", "ending", "ending_detail",
    "reply", "blocks", "first_token_ms", "duration_ms",
)  # fmt: skip
# What the decoder says of any body that stops early. That is no fault of the provider's when we hung up.
_CUT_CODES = {"stream-cut"}
_OUR_ENDINGS = {Ending.CANCELLED, Ending.INTERRUPTED}


class Recording:
    """Make it once the exchange's status is known."""

    def __init__(self, exchange: Exchange) -> None:
        self.exchange = exchange
        self.received_bytes = 0
        self._decoder = exchange.new_decoder()
        self._progress = Progress()
        self._last_ms: float | None = None

    def feed(self, chunk: Chunk) -> bool:
        """Return whether this chunk brought the first token."""
        had_begun = bool(self._progress.blocks)
        self._progress.apply(self._decoder.feed(chunk.data))
        self.received_bytes += len(chunk.data)
        self._last_ms = chunk.at_ms
        is_first = not had_begun and bool(self._progress.blocks)
        if is_first:
            self.exchange.first_token_ms = chunk.at_ms
        return is_first

    def end(self, ending: Ending, detail: str = "", at_ms: float | None = None) -> None:
        """Put the result on the exchange, without saving it."""
        exchange = self.exchange
        exchange.ending, exchange.ending_detail = ending, detail
        exchange.duration_ms = self._last_ms if at_ms is None else at_ms
        if self.received_bytes or ending == Ending.FINISHED:
            self._freeze_reply(ending)
        if ending == Ending.CANCELLED:
            exchange.state = State.CANCELLED
        else:
            exchange.state = State.FAILED if exchange.failure else State.DONE

    def _freeze_reply(self, ending: Ending) -> None:
        exchange = self.exchange
        self._progress.apply(self._decoder.close())
        exchange.blocks, exchange.reply = list(self._progress.blocks.values()), self._decoder.reply
        if ending in _OUR_ENDINGS:
            findings = tuple(finding for finding in exchange.reply.findings if finding.code not in _CUT_CODES)
            exchange.reply = exchange.reply.model_copy(update={"findings": findings})
        if exchange.blocks and exchange.first_token_ms is None:
            exchange.first_token_ms = self._last_ms


def save_result(exchange: Exchange) -> bool:
    """Store the result unless the exchange has already been ended. The database settles that race."""
    result = {name: getattr(exchange, name) for name in _RESULT_FIELDS}
    return Exchange.objects.filter(id=exchange.id, state__in=ACTIVE_STATES).update(**result) == 1


def end_from_storage(exchange: Exchange, ending: Ending, detail: str = "") -> bool:
    """End an exchange with the chunks that the database holds for it."""
    recording = Recording(exchange)
    for chunk in exchange.read_chunks():
        recording.feed(chunk)
    recording.end(ending, detail)
    return save_result(exchange)
