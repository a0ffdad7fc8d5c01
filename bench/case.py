"""A case: what voxcl and each peer do, on which data, and how far ahead voxcl is meant to be."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from bench.data import make_data
from bench.errors import Error, largest_error
from bench.library import Array, Image, Table

# A kind of data by name, or a function that makes it, given whether the device is a GPU. Several
# arrays become several arguments.
Data = str | Callable[[bool], Array | tuple[Array, ...]]

# Each takes the peer, and then the data where the peer wants it. A key starts with a dialect;
# further words tell several ways apart, of which the fastest counts.
Ways = dict[str, Callable[..., Any]]


def both_scikits(way: Callable[..., Any]) -> Ways:
    """For scikit-image and for cuCIM, which has its functions; `way` calls `peer.scikit`."""
    return {"skimage": way, "cucim": way}


class Mismatch(Exception):
    """A peer's result is not voxcl's."""


@dataclass
class Case:
    title: str
    data: Data
    ours: Callable[..., Image | Table]
    theirs: Ways = field(default_factory=dict)
    tolerance: float = 0
    # For peers that only approach the result: another tolerance, perhaps of another error.
    looser: dict[str, float | tuple[Error, float]] = field(default_factory=dict)
    error: Error = largest_error
    axes: str = ""  # of the first array, and of the others, unless they are the usual ones
    other_axes: str = ""
    role: str = "intensity"  # of the first array
    column: str = ""  # to compare, of a table
    on_host: bool = False  # the time includes bringing the data from an array, and back to one
    multiply_adds: int = 0  # for each sample of the result, for the floor
    share_read: float = 1  # of the input, for the floor
    # How many times faster than the fastest peer, by "gpu" and "cpu".
    targets: dict[str, float] = field(default_factory=dict)
    most_gpu_seconds: float | None = None  # the target where no peer runs on a GPU

    def limit(self, kind: str) -> float | None:
        return self.most_gpu_seconds if kind == "gpu" else None

    def has_target(self, kind: str) -> bool:
        return kind in self.targets or bool(self.limit(kind))

    def arrays(self, gpu: bool) -> tuple[Array, ...]:
        made = make_data(self.data, gpu) if isinstance(self.data, str) else self.data(gpu)
        return made if isinstance(made, tuple) else (made,)

    def check(self, peer: str, ours: Array, theirs: Array) -> None:
        if ours.size != theirs.size:
            raise Mismatch(f"it has the shape {theirs.shape}, not {ours.shape}")
        limit = self.looser.get(peer, self.tolerance)
        measure, tolerance = limit if isinstance(limit, tuple) else (self.error, limit)
        if not (error := measure(ours, theirs)) <= tolerance:
            raise Mismatch(f"it differs by {error:.3g}")


def with_target(*cases: Case, **targets: float) -> list[Case]:
    return [replace(case, targets=targets) for case in cases]
