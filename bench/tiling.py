"""What tiling costs: in time under a small budget, in memory on a large file, and as size grows."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from bench.cases.whole_chain import chain
from bench.data import make_data
from bench.library import BUILD, Array, Engine, image
from bench.operations import median_time

CHAIN = "gaussian sigma=2 threshold above=1005 opening radius=1 shape=box label"
BUDGETS = ["--memory", "256MiB", "--host-memory", "512MiB"]
PLANES, SIDE = 2048, 1024  # 4 GiB of int16

# A child counts its parent's memory as its own until it starts, so a small process comes between.
RESIDENT = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss << 10, file=sys.stderr)"
)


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


def through_the_chain(folder: Path, planes: int) -> tuple[float, int]:
    """The seconds and the most resident bytes of the command, from .nii to .nii."""
    raw, source, labels = folder / "in.npy", folder / "in.nii", folder / "out.nii"
    block = np.random.default_rng(0).integers(-1000, 3000, (61, SIDE, SIDE), np.int16)
    mapped = np.lib.format.open_memmap(raw, "w+", np.int16, (planes, SIDE, SIDE))
    for start in range(0, planes, len(block)):
        mapped[start : start + len(block)] = block[: planes - start]
    del mapped
    subprocess.run([BUILD / "voxcl", "run", raw, "-o", source, *BUDGETS], check=True)
    raw.unlink()
    os.sync()
    steps = [str(source), *CHAIN.split(), "-o", str(labels)]
    command = [str(BUILD / "voxcl"), "run", *steps, *BUDGETS, "--json"]
    done = subprocess.run(
        [sys.executable, "-c", RESIDENT, *command], check=True, capture_output=True
    )
    labels.unlink()
    return json.loads(done.stdout)["seconds"], int(done.stderr.split()[-1])


def plain_write(folder: Path, planes: int) -> float:
    """The seconds that it takes just to write as many bytes as the labels have."""
    plane, path = bytes(4 * SIDE * SIDE), folder / "plain"
    os.sync()
    start = time.perf_counter()
    with path.open("wb") as file:
        for _ in range(planes):
            file.write(plane)
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def a_large_file() -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        through_the_chain(Path(folder), PLANES // 10)  # compiles
        tenth, _ = through_the_chain(Path(folder), PLANES // 10)
        seconds, resident = through_the_chain(Path(folder), PLANES)
        plain = [plain_write(Path(folder), planes) for planes in (PLANES // 10, PLANES)]
    print(
        f"chain, a 4 GiB .nii with {' '.join(BUDGETS)}: {seconds:.1f} s, "
        f"{resident / 2**30:.2f} GiB resident; 1.25 GiB {verdict(resident < 1.25 * 2**30)}\n"
        f"a tenth of that file: {tenth:.2f} s, so ten times the voxels take "
        f"{seconds / tenth:.1f}x; 12x {verdict(seconds <= 12 * tenth)}\n"
        f"plain writes of those two outputs: {plain[0]:.2f} s and {plain[1]:.1f} s"
    )


def report(words: list[str], gpu: bool, repeats: int) -> None:
    if not words or "tiling" in words or "eighth" in words:
        print()
        an_eighth(gpu, repeats)
        ten_times(gpu)
    if not words or "tiling" in words:
        a_large_file()
