"""Whole jobs whose target is a time, or another job of voxcl's, or a peer's memory."""

import subprocess
import sys
from collections.abc import Callable

from bench import ROOT, tables
from bench.cases.whole_jobs import film, noise, segment
from bench.data import shared_engine
from bench.library import Image, image
from bench.operations import median_time
from bench.results import Overhead

# Each prints how far a process's peak memory rises, in MB, from a small job to the large one.
PEAK = """
import re, numpy as np, scipy.ndimage
from types import SimpleNamespace
from bench.cases.whole_jobs import keep_pairs, ndimage_keep_pairs, specks
from bench.library import Engine, image
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
work, mask = {}, specks(False)
work(mask[:200, :200].copy())
before = peak()
work(mask)
print(peak() - before)
"""
OURS = "lambda a, on=Engine(): on.run(keep_pairs(image(a)))"
SCIPY = "lambda a: ndimage_keep_pairs(SimpleNamespace(ndi=scipy.ndimage, xp=np), a)"


def rise_in_memory(work: str) -> float:
    """Of a second process, whose peak the compiler has not raised."""
    command = [sys.executable, "-c", PEAK.format(work)]
    return [float(subprocess.check_output(command, cwd=ROOT)) for _ in range(2)][-1]


def report(gpu: bool, repeats: int) -> None:
    def seconds(make: Callable[[], Image]) -> float:
        shared_engine().run(make())
        return median_time(lambda: shared_engine().run(make()), repeats)

    frames, volume = image(film(gpu), "tyx"), image(film(gpu), "zyx")
    cube = image(noise("float32", *((256, 512, 512) if gpu else (128, 256, 256)))(gpu))
    as_film, as_volume = seconds(lambda: segment(frames)), seconds(lambda: segment(volume))
    unrolled = seconds(lambda: cube.op("gaussian", sigma=8))
    longer = seconds(lambda: cube.op("gaussian", sigma=8.2))
    rows = [
        Overhead("gaussian otsu label on the film", as_film * 1e3, "ms"),
        Overhead("that, over its voxels as a volume", as_film / as_volume, "×", None if gpu else 2),
        Overhead("gaussian sigma 8.2, over sigma 8", longer / unrolled, "×", 1.3),
    ]
    if not gpu:
        title = "memory for four million objects, where the limit is SciPy's"
        rows.append(Overhead(title, rise_in_memory(OURS), "MB", round(rise_in_memory(SCIPY))))
    print("", tables.overheads_table(rows), sep="\n", flush=True)
