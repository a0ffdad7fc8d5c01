"""A case: what voxcl and each peer do, on which data, and how far ahead voxcl is meant to be."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bench.data import make_data as make_data
from bench.data import sizes as sizes
from bench.library import Array, Image, Table
from bench.peers import Peer

# A kind of data by name, or a function that makes it, given whether the device is a GPU. Several
# arrays become several arguments.
Data = str | Callable[[bool], Array | tuple[Array, ...]]


class Mismatch(Exception):
    """A peer's result is not voxcl's."""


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
