"""A case: what voxcl and each peer do, on which data, and how far ahead voxcl is meant to be."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from bench.library import Array, Engine, Image, Table, image
from bench.peers import Peer

# A kind of data by name, or a function that makes it, given whether the device is a GPU. Several
# arrays become several arguments.
Data = str | Callable[[bool], Array | tuple[Array, ...]]


class Mismatch(Exception):
    """A peer's result is not voxcl's."""


def sizes(gpu: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Of a volume and of a picture."""
    return ((512,) * 3, (8192,) * 2) if gpu else ((256,) * 3, (4096,) * 2)


@cache
def make_data(kind: str, gpu: bool) -> Array:
    rng = np.random.default_rng(0)
    volume, picture = sizes(gpu)
    if kind == "int16":
        return rng.integers(-1000, 3000, volume, np.int16)
    if kind == "mask":
        blurred = image(make_data("volume", gpu)).op("gaussian", sigma=3)
        return Engine().get(blurred.op("threshold", above=0.505))
    if kind == "labels":
        return Engine().get(image(make_data("mask", gpu)).op("label"))
    return rng.random({"picture": picture, "volume": volume}[kind], np.float32)


def largest_error(ours: Array, theirs: Array) -> float:
    return float(np.abs(ours.astype(float) - theirs).max() / np.abs(theirs).max())


def foreground_error(ours: Array, theirs: Array) -> float:
    return float(np.mean((ours > 0) != (theirs > 0)))


@dataclass
class Case:
    title: str
    data: Data
    ours: Callable[..., Image | Table]
    # By the peer's dialect. Each takes the peer, and then the data where the peer wants it.
    theirs: dict[str, Callable[..., Any]] = field(default_factory=dict)
    tolerance: float = 0
    looser: dict[str, float] = field(default_factory=dict)  # for peers that only approach it
    error: Callable[[Array, Array], float] = largest_error
    axes: str = ""  # of the first array, and of the others, unless they are the usual ones
    other_axes: str = ""
    column: str = ""  # to compare, of a table
    targets: dict[str, float] = field(default_factory=dict)  # times the fastest peer
    copy_share: dict[str, float] = field(default_factory=dict)  # of the copy's bandwidth

    def arrays(self, gpu: bool) -> tuple[Array, ...]:
        made = make_data(self.data, gpu) if isinstance(self.data, str) else self.data(gpu)
        return made if isinstance(made, tuple) else (made,)

    def check(self, peer: Peer, ours: Array, theirs: Array) -> None:
        error = self.error(ours, theirs)
        if not error <= self.looser.get(peer.name, self.tolerance):
            raise Mismatch(f"{self.title}: {peer.name} differs by {error:.3g}")
