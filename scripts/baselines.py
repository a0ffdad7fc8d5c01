"""Adds what is new in a build to the baselines of the public interface. It refuses a break."""

import argparse
import sys
from pathlib import Path

from scripts import abi, names

ROOT = Path(__file__).resolve().parents[1]
ABI = ROOT / "tests/baselines/libvoxcl.abi"
NAMES = ROOT / "tests/baselines/names.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    build = parser.parse_args().build
    current = [
        (ABI, abi.describe(build / "libvoxcl.so", ROOT / "include"), abi.breaks),
        (NAMES, names.describe(build), names.breaks),
    ]
    for path, text, breaks in current:
        if path.exists() and (found := breaks(path.read_text("utf-8"), text)):
            sys.exit("\n".join([f"this build breaks what {path.name} promises:", *found]))
    for path, text, _ in current:
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
