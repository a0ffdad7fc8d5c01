"""Runs the benchmark on the device that VOXCL_DEVICE names, or on the best, and prints a table."""

import argparse
import statistics
import sys
from importlib import import_module
from importlib.util import find_spec

from bench import python, sweep, tiling
from bench.bandwidth import Copier
from bench.case import Mismatch, make_data
from bench.cases import CASES
from bench.library import Engine
from bench.machine import default_device
from bench.operations import Row, measure
from bench.peers import installed

HEADER = ["case", "voxcl ms", "peers, ms", "ahead", "target", "times a copy"]


def cells(row: Row, kind: str) -> list[str]:
    ahead = min(row.peers.values()) / row.seconds if row.peers else None
    copies = sum(row.kernels.values()) / row.copy_seconds
    target = ""
    if goal := row.case.copy_share.get(kind):
        target = f"{1 / copies:.0%} of copy; {goal:.0%} {'met' if copies * goal <= 1 else 'missed'}"
    elif (goal := row.case.targets.get(kind)) and ahead:
        target = f"{goal:g}x {'met' if ahead >= goal else 'missed'}"
    peers = sorted(row.peers.items(), key=lambda peer: peer[1])
    return [
        row.case.title,
        f"{row.seconds * 1e3:.3g}",
        ", ".join(f"{name} {seconds * 1e3:.4g}" for name, seconds in peers),
        f"{ahead:.1f}x" if ahead else "",
        target,
        f"{copies:.1f}",
    ]


def print_row(row: list[str]) -> None:
    widths = [29, 8, 42, 6, 24, 12]
    print(
        "|", " | ".join(cell.ljust(w) for cell, w in zip(row, widths, strict=True)), "|", flush=True
    )


def main() -> None:
    if sys.argv[1:2] == ["sweep"]:
        return sweep.main(sys.argv[2:])
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="run only the cases with one of these in the title"
    )
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--targets", action="store_true", help="run only the cases with a target")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--kernels", action="store_true", help="also show each kernel's time")
    options = parser.parse_args()

    device = default_device()
    gpu = "gpu" in device["type"].lower()
    kind = "gpu" if gpu else "cpu"
    peers = [] if options.no_peers else installed(gpu)
    copier = Copier(make_data("volume", gpu).nbytes, gpu)
    bandwidth = statistics.median(copier.bandwidth() for _ in range(options.repeats))
    print(f"{device['name']}: a copy moves {bandwidth / 1e9:.1f} GB/s")
    print(
        "peers:", ", ".join(f"{peer.name} {peer.version()}".strip() for peer in peers), end="\n\n"
    )
    print_row(HEADER)
    print_row(["---"] * len(HEADER))
    engines = [Engine(), Engine(profile=True)]
    mismatches = []
    for case in CASES:
        if options.words and not any(word in case.title for word in options.words):
            continue
        if options.targets and kind not in case.targets | case.copy_share:
            continue
        try:
            row = measure(case, engines, copier, peers, gpu, options.repeats)
        except Mismatch as error:
            mismatches.append(str(error))
            print(error, file=sys.stderr)
            continue
        print_row(cells(row, kind))
        if options.kernels:
            print("   ", ", ".join(f"{name} {t * 1e3:.3f}" for name, t in row.kernels.items()))
    tiling.report(options.words, gpu, options.repeats)
    if not options.words or "python" in options.words:
        python.report()
    if not options.no_peers and find_spec("SimpleITK"):
        import_module("bench.formats").report(options.words)
    if mismatches:
        sys.exit("\n".join(mismatches))


if __name__ == "__main__":
    main()
