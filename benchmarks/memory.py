"""The server's memory over 2,000 runs in a row, each watched by a viewer.

python -m benchmarks.memory
"""

from benchmarks.harness import helper, print_machine, toolwire
from tests.support.cluster import read_until

RUNS = 2_000

if __name__ == "__main__":
    print_machine()
    with helper("provider") as port, toolwire() as owner:
        [session] = owner.make_sessions(f"http://127.0.0.1:{port}/v1", [["count=50,rate=100000"]])
        print(f"{0:5} runs: {owner.memory_mb():.1f} MB")
        for number in range(1, RUNS + 1):
            with owner.watch(session) as viewer:
                owner.run(session)
                read_until(viewer, f'id="x{number}-expect"')
            if number % 250 == 0:
                print(f"{number:5} runs: {owner.memory_mb():.1f} MB")
