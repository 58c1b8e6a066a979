"""What a JSON Schema cannot say of a session file: that its parts fit together and name things that exist."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

from playground.base.endings import Ending
from playground.session_files.format import FileExchange, FileInputs, FileLane, FileRun, SessionFile, Shared
from playground.session_files.shared_values import SharedReader, shared_uses
from translators.errors import InputError
from translators.json_text import load_json
from translators.limits import MAX_IMPORT_BYTES, MEGABYTE
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.target import Target

MAX_UNPACKED_BYTES = 500 * MEGABYTE
# Each reply is decoded again and compared.
_READ_FOR_EACH_USE = {"response_body", "reply", "blocks"}
_WHOLE_ENDINGS = (Ending.FINISHED, Ending.NO_RESPONSE)


def check_consistency(file: SessionFile) -> None:
    _check_inputs(file.inputs, "/inputs")
    if (file.kind == "search") != (file.search is not None):
        raise InputError("A file has a `search` if its `kind` is search, and only then.", pointer="/search")
    values = SharedReader(file)
    _check_size(file, values)
    contents, earlier = _Contents(values), set[int]()
    for index, run in enumerate(file.runs):
        place = f"/runs/{index}"
        if index and run.number <= file.runs[index - 1].number:
            raise InputError("Each run needs a higher number than the run before it.", pointer=f"{place}/number")
        case_ids = contents.check_run(run, place)
        for position, exchange in enumerate(run.exchanges):
            if exchange.case_id not in case_ids:
                reason = "This is not the id of a case in the run's inputs."
                raise InputError(reason, pointer=f"{place}/exchanges/{position}/case_id")
            _check_exchange(exchange, run, earlier, f"{place}/exchanges/{position}")
            contents.check_exchange(exchange, f"{place}/exchanges/{position}")
            earlier.add(exchange.id)


def _check_size(file: SessionFile, values: SharedReader) -> None:
    """A few pieces can spell an enormous value, so this comes before any is put together."""
    counted, total = set(), 0
    for pointer, field, value in shared_uses(file):
        if value.shared >= len(values.sizes):
            reason = f"There is no such shared value: the file has {len(values.sizes):,}, counted from 0."
            raise InputError(reason, pointer=f"{pointer}/shared")
        if (size := values.sizes[value.shared]) > MAX_IMPORT_BYTES:
            raise InputError(f"This value is past the limit of {MAX_IMPORT_BYTES // MEGABYTE} MB.", pointer=pointer)
        if field in _READ_FOR_EACH_USE or (field, value.shared) not in counted:
            counted.add((field, value.shared))
            total += size
        if total > MAX_UNPACKED_BYTES:
            reason = f"Put together, the shared values pass the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB here."
            raise InputError(reason, pointer=pointer)


class _Contents:
    """Checks the values that may be shared, each only once."""

    def __init__(self, values: SharedReader) -> None:
        self._values = values
        self._answers: dict[tuple[str, int], Any] = {}

    def check_run(self, run: FileRun, place: str) -> set[str]:
        """Return what its exchanges may have as their `case_id`."""

        def check(inputs: FileInputs) -> set[str]:
            _check_inputs(inputs, f"{place}/inputs")
            return {case.id for case in inputs.cases} or {""}

        case_ids: set[str] = self._ask(run, "inputs", place, check)
        return case_ids

    def check_exchange(self, exchange: FileExchange, place: str) -> None:
        ask = partial(self._ask, exchange)
        ask("blocks", place, lambda blocks: _check_unique((each.part for each in blocks), f"{place}/blocks", "part"))
        ask("reply", place, bool)
        ask("request_findings", place, bool)
        has_tools = ask("conversation", place, lambda conversation: bool(conversation.tools))
        if has_tools and not ask("request_body", place, _is_json_object):
            reason = "A request that offered tools is a JSON object. This is not."
            raise InputError(reason, pointer=f"{place}/request_body")
        in_chunks, in_body = sum(length for length, _ in exchange.chunks), ask("response_body", place, len)
        if in_chunks != in_body:
            reason = (
                f"The chunks do not add up to the {in_body:,} bytes of the response body. One of the two was changed."
            )
            raise InputError(reason, pointer=f"{place}/chunks")

    def _ask(self, part: FileRun | FileExchange, field: str, place: str, question: Callable[[Any], Any]) -> Any:
        if not isinstance(value := getattr(part, field), Shared):
            return question(self._values.read(part, field, place))
        if (key := (field, value.shared)) not in self._answers:
            self._answers[key] = question(self._values.read(part, field, place))
        return self._answers[key]


def _check_inputs(inputs: FileInputs, place: str) -> None:
    _check_unique((entry.id for entry in inputs.tools), f"{place}/tools", "id")
    _check_unique((lane.id for lane in inputs.lanes), f"{place}/lanes", "id")
    _check_unique((case.id for case in inputs.cases), f"{place}/cases", "id")
    for index, lane in enumerate(inputs.lanes):
        _check_target(lane, f"{place}/lanes/{index}")


def _check_exchange(exchange: FileExchange, run: FileRun, earlier: set[int], place: str) -> None:
    if exchange.id in earlier:
        raise InputError("An earlier exchange has the same id.", pointer=f"{place}/id")
    if exchange.parent is not None and exchange.parent not in earlier:
        raise InputError("No earlier exchange has this id.", pointer=f"{place}/parent")
    if exchange.trial >= run.trials:
        raise InputError(f"Trials count from 0, and this run has {run.trials}.", pointer=f"{place}/trial")
    if exchange.state == "done" and exchange.ending not in _WHOLE_ENDINGS:
        raise InputError(f"An exchange whose ending is {exchange.ending} is not done.", pointer=f"{place}/state")
    _check_target(exchange.lane, f"{place}/lane")
    _check_target(exchange.target, f"{place}/target")


def _is_json_object(data: bytes) -> bool:
    try:
        return isinstance(load_json(data, lenient=True), dict)
    except InputError:
        return False


def _check_target(target: Target | FileLane, place: str) -> None:
    for field, name, known in (("dialect", target.dialect, DIALECTS), ("provider", target.provider, PROVIDERS)):
        if name is not None and name not in known:
            reason = f"There is no {field} {name[:60]!r}. This Toolwire knows: {', '.join(known)}."
            raise InputError(reason, pointer=f"{place}/{field}")


def _check_unique(values: Iterable[Hashable], place: str, field: str) -> None:
    first_with: dict[Hashable, int] = {}
    for index, value in enumerate(values):
        if (first := first_with.setdefault(value, index)) != index:
            raise InputError(f"{place}/{first} has the same {field}.", pointer=f"{place}/{index}/{field}")
