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


def through_the_chain(folder: Path, planes: int, side: int) -> Usage:
    """The command, from .nii to .nii."""
    raw, source, labels = folder / "in.npy", folder / "in.nii", folder / "out.nii"
    block = np.random.default_rng(0).integers(-1000, 3000, (61, side, side), np.int16)
    mapped = np.lib.format.open_memmap(raw, "w+", np.int16, (planes, side, side))
    for start in range(0, planes, len(block)):
        mapped[start : start + len(block)] = block[: planes - start]
    del mapped
    subprocess.run([BUILD / "voxcl", "run", raw, "-o", source, *budgets(side)], check=True)
    raw.unlink()
    os.sync()
    steps = [str(source), *CHAIN.split(), "-o", str(labels)]
    command = [str(BUILD / "voxcl"), "run", *steps, *budgets(side), "--json"]
    done = subprocess.run(
        [sys.executable, "-c", USAGE, *command],
        check=True,
        capture_output=True,
        env=os.environ | {"VOXCL_SCRATCH_DIR": str(folder)},
    )
    labels.unlink()
    return Usage(json.loads(done.stdout)["seconds"], *map(float, done.stderr.split()[-3:]))


def plain_write(folder: Path, planes: int, side: int) -> float:
    """The seconds that it takes just to write as many bytes as the labels have."""
    plane, path = bytes(4 * side * side), folder / "plain"
    os.sync()
    start = time.perf_counter()
    with path.open("wb") as file:
        for _ in range(planes):
            file.write(plane)
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def growth(name: str, small: float, large: float) -> str:
    return f"{name} {small:.2f} s and {large:.2f} s, {large / max(small, 1e-3):.1f}x"


def a_large_file(where: Path, side: int) -> Usage:
    """Beside plain writes, since a page cache takes a small file far faster than a large one."""
    sizes = (PLANES // 10, PLANES)
    with tempfile.TemporaryDirectory(dir=where) as folder:
        through_the_chain(Path(folder), sizes[0], side)  # compiles
        small, large = (through_the_chain(Path(folder), planes, side) for planes in sizes)
        plain = [plain_write(Path(folder), planes, side) for planes in sizes]
    print(
        f"chain, a tenth and all of a {PLANES * side**2 >> 29} GiB .nii in {where}, "
        f"with {' '.join(budgets(side))}:",
        f"{growth('wall', small.seconds, large.seconds)}; "
        f"12x {verdict(large.seconds <= 12 * small.seconds)}",
        growth("user", small.user, large.user),
        growth("system", small.system, large.system),
        growth("just writing as many bytes", *plain),
        sep="\n  ",
    )
    return large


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
