"""Times each case beside each peer, with the data already on the device, and checks the results."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bench.bandwidth import Copier
from bench.cases import Case, make_data
from bench.library import Array, Engine, Image, Request, Table, image
from bench.peers import Peer

LONGEST = 3.0  # seconds to spend on repeating one thing


@dataclass
class Row:
    case: Case
    seconds: float
    kernels: dict[str, float]  # seconds of each, on the device's clock
    copy_seconds: float  # for as many bytes as the input and output have
    peers: dict[str, float] = field(default_factory=dict)


def median_time(work: Callable[[], Any], repeats: int) -> float:
    times: list[float] = []
    while len(times) < repeats and (len(times) < 3 or sum(times) < LONGEST):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def check(case: Case, peer: Peer, ours: Array, theirs: Array) -> None:
    tolerance = peer.approximate.get(case.peer, case.tolerance)
    if case.peer == "chain":
        # Blurs that differ in their last bit flip a few voxels, and that renumbers the objects.
        error, tolerance = float(np.mean((ours > 0) != (theirs > 0))), max(tolerance, 1e-4)
    else:
        error = float(np.abs(ours.astype(float) - theirs).max() / np.abs(theirs).max())
    if not error <= tolerance:
        raise RuntimeError(f"{case.title}: {peer.name} differs by {error:.3g}")


def time_peer(case: Case, peer: Peer, data: Array, ours: Array, repeats: int) -> float:
    placed = peer.put(data)

    def work() -> Any:
        result = getattr(peer, case.peer)(placed, *case.args)
        peer.wait()
        return result

    check(case, peer, ours, peer.get(work()))
    return median_time(work, repeats)


def time_kernels(
    case: Case, source: Image, engine: Engine, copier: Copier, repeats: int
) -> tuple[dict[str, float], float]:
    """Each kernel's seconds, and the copy's bandwidth. They take turns: a shared machine's speed
    drifts, and the copy leaves none of the case's data in the cache."""
    found, bandwidths = defaultdict(list), []
    for _ in range(3 * repeats):
        bandwidths.append(copier.bandwidth())
        request = Request(engine, [case.ours(source)])
        request.run()
        for index, (name, seconds) in enumerate(request.kernel_times()):
            found[f"{index + 1}:{name}"].append(seconds)
    return {name: statistics.median(times) for name, times in found.items()}, statistics.median(
        bandwidths
    )


def measure(
    case: Case, engines: list[Engine], copier: Copier, peers: list[Peer], gpu: bool, repeats: int
) -> Row:
    """`engines` are a plain one, for the wall clock, and one that profiles."""
    data = make_data(case.data, gpu)
    source, (plain, profiling) = image(data), engines
    kernels, bandwidth = time_kernels(case, source, profiling, copier, repeats)

    result = case.ours(source)
    plain.run(result)
    ours = plain.columns(result)[case.column] if isinstance(result, Table) else plain.get(result)
    del result
    # The steps are made beforehand: that part is mostly ctypes.
    waiting = [Request(plain, [case.ours(source)]) for _ in range(repeats)]
    row = Row(
        case,
        median_time(lambda: waiting.pop().run(), repeats),
        kernels,
        (data.nbytes + ours.nbytes) / bandwidth,
    )
    for peer in peers:
        if case.peer and peer.can(case.peer, data, case.args):
            row.peers[peer.name] = time_peer(case, peer, data, ours, repeats)
    return row
