"""The machine that the benchmark runs on."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import voxcl
from bench.data import SHRINK, THREADS, sizes
from bench.library import BUILD
from bench.results import Results


def processor() -> str:
    text = Path("/proc/cpuinfo").read_text()
    name = re.search(r"^model name\s*:\s*(.*)", text, re.MULTILINE)
    vectors = [said for flag, said in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in text]
    return " with ".join([name[1] if name else os.uname().machine, *vectors[:1]])


def empty_results() -> Results:
    """For the device that $VOXCL_DEVICE names, or the best."""
    devices = voxcl.devices(os.environ.get("VOXCL_DEVICE") or None)
    index = next((device for device in devices if device.default), devices[0]).index
    # The Khronos loader has now cut this short in place, which would hide drivers from others.
    if drivers := os.environ.get("OCL_ICD_FILENAMES"):
        os.environ["OCL_ICD_FILENAMES"] = drivers
    device = json.loads(subprocess.check_output([BUILD / "voxcl", "devices", "--json"]))[index]
    machine = {key: device[key] for key in ("name", "platform", "driver_version", "compute_units")}
    machine |= {"processor": processor(), "cores": THREADS, "voxcl": voxcl.__version__}
    kind = "gpu" if device["type"] == "gpu" else "cpu"
    typed = shlex.join(["python", "-m", "bench", *sys.argv[1:]])
    command = re.sub(r" --out[ =]('[^']*'|\S+)", "", typed)  # where it went is no part of a result
    if SHRINK > 1:
        command = f"VOXCL_BENCH_SHRINK={SHRINK} {command}"
    return Results([command], kind, machine, [shape[0] for shape in sizes(kind == "gpu")])
