"""What voxcl costs apart from its kernels: starting, compiling, calling, and memory."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.data import make_data, shaped_noise, shared_engine
from bench.library import BUILD, Engine, image
from bench.results import Overhead

CACHES = ("VOXCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
WARM_RUNS = 5


def numbers(*files: Path, settings: dict[str, str]) -> list[float]:
    command = [BUILD / "bench/bench_overhead", *files]
    return [*map(float, subprocess.check_output(command, env=os.environ | settings).split())]


def starting(gpu: bool, repeats: int) -> Iterator[Overhead]:
    """Each run is a new process. The first finds voxcl's cache and the driver's own both empty."""
    with tempfile.TemporaryDirectory() as folder:
        source, labels = Path(folder, "in.nii"), Path(folder, "out.nii")
        shared_engine().write(image(shaped_noise("int16", (64,) * 3, gpu)), source)
        caches = {name: str(Path(folder, name)) for name in CACHES}
        runs = 1 + min(repeats, WARM_RUNS)
        cold, *warm = (numbers(source, labels, settings=caches) for _ in range(runs))
    if not cold[1] or any(compiled for _, compiled in warm):
        raise RuntimeError("the first run, and only that, should have compiled")
    seconds = statistics.median(seconds for seconds, _ in warm)
    yield Overhead("chain on a 64³ file, after opening the device", seconds * 1e3, "ms", 50)
    yield Overhead("the same with empty caches", cold[0], "s", 5)


def calling() -> Iterator[Overhead]:
    point, stencil, alone = (seconds * 1e6 for seconds in numbers(settings={}))
    yield Overhead("host's time for an unfused invert of 16²", point, "µs", 30)
    yield Overhead("host's time for a gaussian of 16²", stencil, "µs", 30)
    yield Overhead("that gaussian alone, with the wait for it", alone, "µs")


def memory(gpu: bool) -> Overhead:
    """With transfers, since a device that shares the host's memory would not count the input."""
    data = make_data("volume", gpu)
    result = image(data)
    for _ in range(3):
        result = result.op("gaussian", sigma=2).op("mean", radius=2)
    peak = Engine(force="copy").run(result).peak_device_bytes
    volumes = round(peak / data.nbytes, 2)  # the limit is for images, not for a filter's weights
    return Overhead("peak device memory of six filters in a row", volumes, "volumes", 4)


def measure(gpu: bool, repeats: int) -> list[Overhead]:
    return [*starting(gpu, repeats), *calling(), memory(gpu)]
