"""How many requests it takes to find a planted culprit, beside plain ddmin.

    uv run python -m benchmarks.shrinking [SEEDS]

Each case has 60 tools of 8 properties and 20 turns, in every dialect, and an error that points at nothing. ddmin works
on the same units and gets the same well-formed probes, and a repeated probe is not counted. It stops when its request
is minimal, so it is to be compared with "search". "All" adds the confirmations and the last check.
"""

import sys
import time
from statistics import median

from benchmarks.harness import print_machine
from tests.translators.shrinking.planting import PAIRS, SINGLES, planted_request, target_of
from tests.translators.shrinking.providers import refusing_if, shrink, vague_provider
from translators.json_text import dump_json
from translators.registry import DIALECTS
from translators.shrinking.outlining import outline_request


def ddmin(units, fails):
    """Zeller and Hildebrandt's algorithm: try each of n shares, then each complement, then twice as many shares."""
    count = 2
    while len(units) > 1:
        cuts = [(len(units) * at // count, len(units) * (at + 1) // count) for at in range(count)]
        if share := next(filter(fails, (units[start:end] for start, end in cuts)), None):
            units, count = share, 2
        elif rest := next(filter(fails, (units[:start] + units[end:] for start, end in cuts)), None):
            units, count = rest, max(count - 1, 2)
        elif count < len(units):
            count = min(2 * count, len(units))
        else:
            break
    return units


def requests_of_ddmin(body, dialect, provider):
    outline = outline_request(body, target_of(dialect), len(dump_json(body)))
    answers = {}

    def fails(units):
        probe = outline.body.write(outline.lacking([*outline.guards, *units]))
        if (text := dump_json(probe)) not in answers:
            answers[text] = provider(probe).status != 200
        return answers[text]

    fails(outline.units)
    ddmin(outline.units, fails)
    return len(answers)


def measure(kind, dialect, seed):
    body, planted = planted_request(kind, dialect, seed)
    provider = vague_provider(dialect, planted.fails)
    run = shrink(body, target_of(dialect), provider)
    smallest = run.report.request_text.encode()
    return {
        "is_right": sorted(run.report.pointers) == sorted(planted.pointers),
        "all": run.report.requests_sent,
        "search": [probe.content for probe in run.probes].index(smallest) + 1,
        "ddmin": requests_of_ddmin(body, dialect, provider),
        "bytes left": run.report.request_bytes,
    }


def measure_large(kind, dialect):
    body, planted = planted_request(kind, dialect, 0, tools=1000)
    # The simulator is left out, since it refuses so many tools.
    started = time.process_time()
    report = shrink(body, target_of(dialect), refusing_if(dialect, planted.fails)).report
    print(
        f"{kind}, 1,000 tools, {report.original_bytes:,} bytes: {report.outcome} in {report.requests_sent} requests, "
        f"{time.process_time() - started:.1f} s of CPU with the stand-in's"
    )


def main(seeds):
    print_machine()
    columns = ("all", "search", "ddmin", "bytes left")
    print(f"{'median / worst':22}{'right':>10}" + "".join(f"{name:>14}" for name in columns))
    for kind in SINGLES | PAIRS:
        cases = [measure(kind, dialect, seed) for dialect in DIALECTS for seed in range(seeds)]
        figures = ([case[name] for case in cases] for name in columns)
        right = f"{sum(case['is_right'] for case in cases)} of {len(cases)}"
        print(f"{kind:22}{right:>10}" + "".join(f"{f'{median(each):.0f} / {max(each)}':>14}" for each in figures))
    for kind in ("keyword", "two tools"):
        measure_large(kind, next(iter(DIALECTS)))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
