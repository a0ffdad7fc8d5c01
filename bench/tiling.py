"""What tiling costs: in time under a small budget, in memory on a large file, and as size grows."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.cases.whole_chain import chain
from bench.data import make_data
from bench.library import BUILD, Array, Engine, image
from bench.operations import median_time

CHAIN = "gaussian sigma=2 threshold above=1005 opening radius=1 shape=box label"
PLANES = 2048
ROUNDS = 3
IN_MEMORY = Path("/dev/shm")

# A child counts its parent's memory as its own until it starts, so a small process comes between.
USAGE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
    "print(used.ru_utime, used.ru_stime, used.ru_maxrss << 10, file=sys.stderr)"
)


class Usage(NamedTuple):
    seconds: float
    user: float
    system: float
    resident: float


def verdict(met: bool) -> str:
    return "met" if met else "missed"


def through(engine: Engine, data: Array, out: Array) -> None:
    engine.get(chain(image(data)), out=out)


def an_eighth(gpu: bool, repeats: int) -> None:
    data = make_data("int16", gpu)
    whole = Engine()
    memory = whole.run(chain(image(data))).peak_device_bytes // 8
    engines = [whole, Engine(memory=memory)]
    results = [np.zeros(data.shape, np.uint32) for _ in engines]
    times = np.zeros((repeats + 1, len(engines)))
    for turn, index in np.ndindex(times.shape):
        start = time.perf_counter()
        through(engines[index], data, results[index])
        times[turn, index] = time.perf_counter() - start
    if not np.array_equal(results[0], results[1]):
        raise RuntimeError("the tiled chain differs")
    untiled, tiled = np.median(times[1:], axis=0)
    print(
        f"chain, host to host: {untiled * 1e3:.1f} ms; in an eighth of its memory "
        f"({memory / 2**20:.0f} MiB): {tiled * 1e3:.1f} ms, {tiled / untiled:.2f}x; "
        f"1.5x {verdict(tiled <= 1.5 * untiled)}"
    )


def ten_times(gpu: bool) -> None:
    """In memory, and under one budget."""
    small = make_data("int16", gpu)[:100]
    engine, medians = Engine(memory=small.nbytes * 2), []
    for data in (small, np.tile(small, (10, 1, 1))):
        work = partial(through, engine, data, np.zeros(data.shape, np.uint32))
        work()
        medians.append(median_time(work, 7))
    print(
        f"chain, host to host, in tiles: {medians[0] * 1e3:.1f} ms; ten times the voxels take "
        f"{medians[1] / medians[0]:.1f}x; 12x {verdict(medians[1] <= 12 * medians[0])}"
    )


def budgets(side: int) -> list[str]:
    """256 and 512 MiB for a side of 1024, and for any other what gives tiles of as many planes."""
    return ["--memory", f"{side**2 >> 12}MiB", "--host-memory", f"{side**2 >> 11}MiB"]


def make_file(path: Path, planes: int, side: int) -> Path:
    raw = path.with_suffix(".npy")
    block = np.random.default_rng(0).integers(-1000, 3000, (61, side, side), np.int16)
    mapped = np.lib.format.open_memmap(raw, "w+", np.int16, (planes, side, side))
    for start in range(0, planes, len(block)):
        mapped[start : start + len(block)] = block[: planes - start]
    del mapped
    subprocess.run([BUILD / "voxcl", "run", raw, "-o", path, *budgets(side)], check=True)
    raw.unlink()
    return path


def through_the_chain(source: Path, labels: Path, side: int) -> Usage:
    """The command, from .nii to .nii."""
    steps = [str(source), *CHAIN.split(), "-o", str(labels)]
    command = [str(BUILD / "voxcl"), "run", *steps, *budgets(side), "--json"]
    done = subprocess.run(
        [sys.executable, "-c", USAGE, *command],
        check=True,
        capture_output=True,
        env=os.environ | {"VOXCL_SCRATCH_DIR": str(labels.parent)},
    )
    return Usage(json.loads(done.stdout)["seconds"], *map(float, done.stderr.split()[-3:]))


def several_times(source: Path, count: int, side: int) -> list[Usage]:
    """Every output stays until the last is written. The input starts in the system's cache."""
    os.sync()
    subprocess.run(["cat", source], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory(dir=source.parent) as folder:
        return [through_the_chain(source, Path(folder, f"{n}.nii"), side) for n in range(count)]


def growth(name: str, small: float, large: float) -> str:
    return f"{name} {small:.2f} s and {large:.2f} s, {large / max(small, 1e-3):.1f}x"


def a_large_file(where: Path, side: int) -> Usage:
    """Beside the mean of ten runs on a tenth of it, so that both sides write as much.

    One small output alone fits in the pages that the system has at hand, and no large one does.
    """
    tenths, wholes = [], []
    with tempfile.TemporaryDirectory(dir=where) as folder:
        tenth = make_file(Path(folder, "tenth.nii"), PLANES // 10, side)
        whole = make_file(Path(folder, "whole.nii"), PLANES, side)
        several_times(tenth, 1, side)  # compiles
        for _ in range(ROUNDS):
            tenths.append(several_times(tenth, 10, side))
            wholes += several_times(whole, 1, side)
    small = Usage(*np.median(np.mean(tenths, axis=1), axis=0))
    large = Usage(*np.median(wholes, axis=0))
    print(
        f"chain, a tenth and all of a {PLANES * side**2 >> 29} GiB .nii in {where}, "
        f"with {' '.join(budgets(side))}:",
        f"{growth('wall', small.seconds, large.seconds)}; "
        f"12x {verdict(large.seconds <= 12 * small.seconds)}",
        growth("user", small.user, large.user),
        growth("system", small.system, large.system),
        growth("wall, from the quickest tenth", np.min(tenths, axis=(0, 1))[0], large.seconds),
        sep="\n  ",
    )
    return large._replace(resident=max(usage.resident for usage in wholes))


def report(words: list[str], gpu: bool, repeats: int) -> None:
    if not words or "tiling" in words or "eighth" in words:
        print()
        an_eighth(gpu, repeats)
        ten_times(gpu)
    has_room = IN_MEMORY.is_dir() and shutil.disk_usage(IN_MEMORY).free > 4 << 30
    if has_room and (not words or "tiling" in words or "ramdisk" in words):
        a_large_file(IN_MEMORY, 512)
    if not words or "tiling" in words:
        resident = a_large_file(BUILD, 1024).resident / 2**30
        print(f"  {resident:.2f} GiB resident; 1.25 GiB {verdict(resident < 1.25)}")
