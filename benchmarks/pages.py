"""Page times with 10,000 sessions and a session of 1,000 runs, beside the same pages with one of each.

python -m benchmarks.pages
"""

from statistics import median
from time import perf_counter

from benchmarks.harness import print_machine, toolwire


def time_ms(owner, path):
    times = []
    for _ in range(21):
        began = perf_counter()
        owner.http.get(path, headers={"HX-Request": "true"}).raise_for_status()
        times.append((perf_counter() - began) * 1000)
    return median(times)


if __name__ == "__main__":
    print_machine()
    with toolwire() as owner:
        session = owner.http.get("/").headers["location"].split("/")[2]
        owner.run(session)
        owner.endings(4)
        paths = [
            "/healthz",
            "/sessions/",
            "/sessions/?q=weather",
            f"/s/{session}/",
            f"/s/{session}/?run=1",
            f"/s/{session}/runs/",
        ]
        small = [time_ms(owner, path) for path in paths]
        owner.server.run_python(f"from tests.support.crowding import crowd; crowd({session!r}, 10_000, 1_000)")
        print(f"{'median of 21':24}{'one of each':>14}{'crowded':>12}")
        for path, baseline in zip(paths, small, strict=True):
            print(f"{path.replace(session, 'ID'):24}{baseline:11.1f} ms{time_ms(owner, path):9.1f} ms")
