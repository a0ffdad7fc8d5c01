"""Times each case beside each peer, and checks the results."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from bench.case import Case
from bench.ceilings import Ceilings
from bench.data import shared_engine
from bench.library import Array, Engine, Image, Table, image
from bench.peers import Peer
from bench.peers.peer import reused_memory
from bench.results import Row

SHORTEST, LONGEST = 0.05, 1.5  # seconds to spend on repeating one thing
FAR_BEHIND = 3  # times the fastest peer so far


def seconds_of(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_time(work: Callable[[], Any], repeats: int) -> float:
    times: list[float] = []
    while len(times) < min(repeats, 3) or sum(times) < (
        LONGEST if len(times) < repeats else SHORTEST
    ):
        times.append(seconds_of(work))
    return statistics.median(times)


def floor_row(case: Case, kind: str, seconds: float, moving: float, computing: float) -> Row:
    """`moving` and `computing` are the least seconds that those would take."""
    return Row(
        case.title,
        seconds,
        max(moving, computing),
        "bytes" if moving >= computing else "arithmetic",
        target=case.targets.get(kind),
        limit=case.limit(kind),
    )


def images(case: Case, arrays: tuple[Array, ...]) -> list[Image]:
    first, *others = arrays
    return [image(first, case.axes, case.role), *(image(a, case.other_axes) for a in others)]


def our_result(case: Case, sources: list[Image]) -> Array:
    result, engine = case.ours(*sources), shared_engine()
    return engine.columns(result)[case.column] if isinstance(result, Table) else engine.get(result)


def ways(case: Case, peer: Peer, arrays: tuple[Array, ...]) -> Iterator[Callable[[], Any]]:
    """Each does the case in the peer, and waits."""
    for key, way in case.theirs.items():
        if key.split()[0] in peer.dialects:

            def work(way: Callable[..., Any] = way) -> Any:
                placed = peer.once("data", lambda: [peer.put(array) for array in arrays])
                result = way(peer, *(arrays if case.on_host else placed))
                peer.wait()
                return result

            yield work


def rehearse(case: Case, peers: list[Peer], gpu: bool) -> None:
    arrays = case.arrays(gpu)
    ours = our_result(case, images(case, arrays))
    for peer in peers:
        with peer.turn(ours), suppress(Exception):  # the real run reports it
            for work in ways(case, peer, arrays):
                work()


class Bench:
    def __init__(self, kind: str, ceilings: Ceilings, peers: list[Peer], repeats: int) -> None:
        self.kind, self.ceilings, self.peers, self.repeats = kind, ceilings, peers, repeats
        self.profiling = Engine(profile=True)

    def time_kernels(self, case: Case, sources: list[Image]) -> tuple[dict[str, float], int, float]:
        """Each kernel's seconds, the launches, and the copy's bandwidth. They take turns: a shared
        machine's speed drifts, and the copy leaves none of the case's data in the cache."""
        found, bandwidths = defaultdict(list), []
        launches = self.profiling.run(case.ours(*sources)).launches
        for _ in range(self.repeats):
            bandwidths.append(self.ceilings.bandwidth())
            for index, each in enumerate(self.profiling.run(case.ours(*sources)).kernels, 1):
                found[f"{index}:{each.kernel}"].append(each.seconds)
        kernels = {name: statistics.median(times) for name, times in found.items()}
        return kernels, launches, statistics.median(bandwidths)

    def time_ours(self, case: Case, arrays: tuple[Array, ...]) -> tuple[Array, float]:
        engine, sources = shared_engine(), images(case, arrays)
        if self.kind == "gpu":  # work that reads only part of its input would not leave that there
            engine.run(*(source.op("invert") for source in sources))
        with reused_memory():
            ours = our_result(case, sources)

        def work() -> object:
            if not case.on_host:
                return engine.run(case.ours(*sources))
            result = case.ours(*images(case, arrays))
            assert isinstance(result, Image)
            return engine.get(result, out=ours)

        work()
        return ours, median_time(work, self.repeats)

    def time_peer(self, case: Case, peer: Peer, arrays: tuple[Array, ...], row: Row) -> None:
        for work in ways(case, peer, arrays):
            start = time.perf_counter()
            result = work()
            seconds = time.perf_counter() - start
            case.check(peer.name, peer.wanted, peer.get(result))
            del result
            if peer.compiles or seconds < LONGEST:  # else a warm-up is lost in so long a run
                seconds = seconds_of(work)
            if seconds < FAR_BEHIND * min(row.peers.values(), default=math.inf):
                seconds = median_time(work, self.repeats)
            row.peers[peer.name] = min(seconds, row.peers.get(peer.name, math.inf))

    def measure(self, case: Case) -> Row:
        arrays = case.arrays(self.kind == "gpu")
        kernels, launches, bandwidth = self.time_kernels(case, images(case, arrays))
        ours, seconds = self.time_ours(case, arrays)
        moving = (case.share_read * sum(a.nbytes for a in arrays) + ours.nbytes) / bandwidth
        computing = case.multiply_adds * ours.size / self.ceilings.multiply_adds
        row = floor_row(case, self.kind, seconds, moving, computing)
        row.kernels, row.launches = kernels, launches
        for peer in self.peers:
            try:
                with peer.turn(ours):
                    self.time_peer(case, peer, arrays, row)
            except Exception as error:  # each library has its own kinds
                row.failures[peer.name] = f"{type(error).__name__}: {error}"
        return row
