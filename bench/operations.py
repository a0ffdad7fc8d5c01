"""Times each case beside each peer, with the data already on the device, and checks the results."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bench.bandwidth import Copier
from bench.case import Case
from bench.library import Array, Engine, Image, Request, Table, image
from bench.peers import Peer

LONGEST = 1.5  # seconds to spend on repeating one thing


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


def time_peer(
    case: Case, peer: Peer, arrays: tuple[Array, ...], ours: Array, repeats: int
) -> float:
    placed = [peer.put(array) for array in arrays]

    def work() -> Any:
        result = case.theirs[peer.dialect](peer, *placed)
        peer.wait()
        return result

    start = time.perf_counter()
    result = work()
    first = time.perf_counter() - start
    case.check(peer, ours, peer.get(result))
    # A warm-up is lost in so long a run, unless the peer compiles.
    return first if first > LONGEST and not peer.on_gpu else median_time(work, repeats)


def time_kernels(
    case: Case, sources: list[Image], engine: Engine, copier: Copier, repeats: int
) -> tuple[dict[str, float], float]:
    """Each kernel's seconds, and the copy's bandwidth. They take turns: a shared machine's speed
    drifts, and the copy leaves none of the case's data in the cache."""
    found, bandwidths = defaultdict(list), []
    for _ in range(3 * repeats):
        bandwidths.append(copier.bandwidth())
        for index, each in enumerate(engine.run(case.ours(*sources)).kernels):
            found[f"{index + 1}:{each.kernel}"].append(each.seconds)
    return {name: statistics.median(times) for name, times in found.items()}, statistics.median(
        bandwidths
    )


def measure(
    case: Case, engines: list[Engine], copier: Copier, peers: list[Peer], gpu: bool, repeats: int
) -> Row:
    """`engines` are a plain one, for the wall clock, and one that profiles."""
    arrays = case.arrays(gpu)
    sources, (plain, profiling) = [image(array, case.axes) for array in arrays[:1]], engines
    sources += [image(array, case.other_axes) for array in arrays[1:]]
    kernels, bandwidth = time_kernels(case, sources, profiling, copier, repeats)

    if gpu:  # a case that reads only part of its input would not leave that on the device
        plain.run(*(source.op("invert") for source in sources))
    result = case.ours(*sources)
    plain.run(result)
    ours = plain.columns(result)[case.column] if isinstance(result, Table) else plain.get(result)
    del result
    # The steps are made beforehand: that part is mostly Python.
    waiting = [Request(plain, [case.ours(*sources)]) for _ in range(repeats)]
    row = Row(
        case,
        median_time(lambda: waiting.pop().run(), repeats),
        kernels,
        sum(array.nbytes for array in (*arrays, ours)) / bandwidth,
    )
    for peer in peers:
        if peer.dialect in case.theirs:
            row.peers[peer.name] = time_peer(case, peer, arrays, ours, repeats)
    return row
