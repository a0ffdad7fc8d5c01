"""What the Python package adds to the time of the C library."""

import statistics
import subprocess
import time
from collections.abc import Callable

import numpy as np

import voxcl
from bench.library import BUILD

ROUNDS = 41
MOST_OVERHEAD = 50e-6
MOST_RATIO = 1.3


class Program:
    """bench/call.c, which does the same work in C whenever it is asked."""

    def __init__(self, side: int, calls: int) -> None:
        command = [str(BUILD / "bench/bench_call"), str(side), str(calls)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def seconds(self) -> float:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        return float(self.process.stdout.readline())


def median_seconds(work: Callable[[], object], calls: int) -> float:
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare(side: int, calls: int) -> tuple[float, float]:
    """Seconds in Python and in C. A shared machine's speed drifts, so they take turns, and it is
    their difference in each round whose median counts."""
    array = np.random.default_rng(0).random((side,) * 3, np.float32)

    def work() -> object:
        return np.asarray(voxcl.gaussian(voxcl.image(array, copy=False), sigma=2))

    program = Program(side, calls)
    with program.process:
        rounds = [(median_seconds(work, calls), program.seconds()) for _ in range(ROUNDS + 1)]
    c = statistics.median(c for _, c in rounds[1:])
    return c + statistics.median(python - c for python, c in rounds[1:]), c


def report() -> None:
    print("\n| gaussian, array to array | Python | C | Python adds | target |")
    print("| --- | --- | --- | --- | --- |")
    python, c = compare(8, 100)
    met = "met" if python - c <= MOST_OVERHEAD else "missed"
    cells = [f"{seconds * 1e6:.0f} us" for seconds in (python, c, python - c, MOST_OVERHEAD)]
    print(f"| python call, 8x8x8 | {' | '.join(cells)} {met} |")
    python, c = compare(256, 1)
    met = "met" if python <= MOST_RATIO * c else "missed"
    print(
        f"| python volume, 256x256x256 | {python * 1e3:.3g} ms | {c * 1e3:.3g} ms "
        f"| {python / c:.2f}x | {MOST_RATIO}x {met} |"
    )
