"""Compiling on every core. A process compiles one program at a time, so several each rehearse a
share of the run on small images, and leave their programs in the libraries' disk caches."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from bench import ROOT
from bench.data import SHRINK, THREADS

T = TypeVar("T")
SHARE = os.environ.get("VOXCL_BENCH_SHARE")  # "I/N" in a rehearsal
FEWEST_CORES, MOST_PROCESSES = 4, 16


def share(work: Sequence[T]) -> Sequence[T]:
    """This process's part of the work."""
    index, count = map(int, (SHARE or "0/1").split("/"))
    return work[index::count]


@contextmanager
def rehearsals(pieces: int, at_least: int) -> Iterator[None]:
    """They run beside the body, which therefore must time nothing. Each takes `at_least` pieces of
    the work, since a GPU's driver opens their contexts one after another."""
    count = min(THREADS, MOST_PROCESSES, pieces // at_least)
    with ExitStack() as processes:
        for index in range(count if count > 1 and THREADS >= FEWEST_CORES and not SHARE else 0):
            settings = {
                "VOXCL_BENCH_SHARE": f"{index}/{count}",
                "VOXCL_BENCH_SHRINK": str(max(SHRINK, 4)),
            }
            command = [sys.executable, "-m", "bench", *sys.argv[1:]]
            processes.enter_context(
                subprocess.Popen(
                    command, cwd=ROOT, env=os.environ | settings, stdout=subprocess.DEVNULL
                )
            )
        yield
