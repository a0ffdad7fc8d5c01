"""Reading a whole file, and the memory that takes. As a program it prints that for one file."""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from bench import library


def read(engine: library.Engine, path: Path) -> library.Image:
    image = library.read(path)
    with engine:
        np.asarray(image.lazy)
    return image


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def rise_in_peak(path: Path) -> int:
    engine = library.Engine()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = resident_bytes("VmRSS")
    image = read(engine, path)
    peak = max(resident_bytes("VmHWM"), resident_bytes("VmRSS"))
    del image
    return peak - before


def memory(path: Path) -> int:
    """How far a read raises the peak, in a new process that has no freed memory to reuse."""
    words = [sys.executable, "-m", "bench.reading", str(path.resolve())]
    return int(subprocess.check_output(words, cwd=Path(__file__).parents[1]))


if __name__ == "__main__":
    print(rise_in_peak(Path(sys.argv[1])))
