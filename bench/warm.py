"""Compiling on every core. A process compiles one program at a time, so several each rehearse a
share of the run on small images, and leave their programs in the libraries' disk caches."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from bench import ROOT
from bench.data import SHRINK, THREADS

T = TypeVar("T")
SHARE = os.environ.get("VOXCL_BENCH_SHARE")  # in a rehearsal, the folder where pieces are claimed
FEWEST_CORES, MOST_PROCESSES = 4, 14


def share(work: Sequence[T]) -> Iterator[T]:
    """Each time the last piece that no rehearsal has taken, since the chain is last and longest."""
    for index in reversed(range(len(work))):
        with suppress(FileExistsError):
            Path(str(SHARE), str(index)).mkdir()
            yield work[index]


@contextmanager
def rehearsals(pieces: int) -> Iterator[None]:
    """They run beside the body, which therefore must time nothing."""
    count = min(THREADS, MOST_PROCESSES, pieces) if THREADS >= FEWEST_CORES else 0
    command = [sys.executable, "-m", "bench", *sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
        settings = {"VOXCL_BENCH_SHARE": folder, "VOXCL_BENCH_SHRINK": str(max(SHRINK, 4))}
        for _ in range(count):
            processes.enter_context(
                subprocess.Popen(
                    command, cwd=ROOT, env=os.environ | settings, stdout=subprocess.DEVNULL
                )
            )
        yield
