"""What a JSON Schema cannot say of a session file: that its parts fit together and name things that exist."""

import json
from collections.abc import Hashable, Iterable

from playground.base.endings import Ending
from playground.session_files.format import FileExchange, FileInputs, FileLane, FileRun, SessionFile
from translators.errors import InputError
from translators.providers import PROVIDERS
from translators.registry import DIALECTS
from translators.target import Target

_WHOLE_ENDINGS = (Ending.FINISHED, Ending.NO_RESPONSE)


def check_consistency(file: SessionFile) -> None:
    _check_inputs(file.inputs, "/inputs")
    earlier: set[int] = set()
    for index, run in enumerate(file.runs):
        place = f"/runs/{index}"
        if index and run.number <= file.runs[index - 1].number:
            raise InputError("Each run needs a higher number than the run before it.", pointer=f"{place}/number")
        _check_inputs(run.inputs, f"{place}/inputs")
        for position, exchange in enumerate(run.exchanges):
            _check_exchange(exchange, run, earlier, f"{place}/exchanges/{position}")
            earlier.add(exchange.id)


def _check_inputs(inputs: FileInputs, place: str) -> None:
    _check_unique((entry.id for entry in inputs.tools), f"{place}/tools", "id")
    _check_unique((lane.id for lane in inputs.lanes), f"{place}/lanes", "id")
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
    _check_unique((block.part for block in exchange.blocks), f"{place}/blocks", "part")
    if exchange.conversation.tools and not _is_json_object(exchange.request_body.data):
        raise InputError("A request that offered tools is a JSON object. This is not.", pointer=f"{place}/request_body")
    in_chunks, in_body = sum(length for length, _ in exchange.chunks), len(exchange.response_body.data)
    if in_chunks != in_body:
        reason = f"The chunks do not add up to the {in_body:,} bytes of the response body. One of the two was changed."
        raise InputError(reason, pointer=f"{place}/chunks")


def _is_json_object(data: bytes) -> bool:
    try:
        return isinstance(json.loads(data), dict)
    except (ValueError, RecursionError):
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
