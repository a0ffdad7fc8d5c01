"""Ways to say how far a peer's result is from voxcl's. Each gives 0 for the same result."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bench.data import THREADS
from bench.library import Array

Error = Callable[[Array, Array], float]
PART = 1 << 19


def in_parts(measure: Error, ours: Array, theirs: Array) -> Array:
    """Whole volumes of temporaries would take longer than all the timing does."""
    a, b = ours.ravel(), theirs.ravel()
    parts = [slice(start, start + PART) for start in range(0, a.size, PART)]
    with ThreadPoolExecutor(THREADS) as threads:
        return np.array(list(threads.map(lambda part: measure(a[part], b[part]), parts)))


def largest_error(ours: Array, theirs: Array) -> float:
    """As a share of the largest value."""
    errors = in_parts(lambda a, b: np.abs(a.astype(float) - b).max(), ours, theirs)
    return float(errors.max() / in_parts(lambda a, b: np.abs(a).max(), ours, theirs).max())


def mean_error(ours: Array, theirs: Array) -> float:
    """As a share of the mean value."""
    return float(np.abs(ours.astype(float) - theirs).mean() / theirs.mean())


def typical_error(ours: Array, theirs: Array) -> float:
    """For libraries that differ near the image's edge."""
    return float(np.quantile(np.abs(ours.ravel()[::101] - theirs.ravel()[::101]), 0.95))


def foreground_error(ours: Array, theirs: Array) -> float:
    differing = in_parts(lambda a, b: int(np.count_nonzero((a > 0) != (b > 0))), ours, theirs)
    return float(differing.sum() / ours.size)


def objects_error(ours: Array, theirs: Array) -> float:
    """For labels that are numbered in another order."""

    def split(a: Array, b: Array) -> float:
        partner = np.zeros(int(a.max()) + 1, b.dtype)
        partner[a] = b
        return float(np.mean(partner[a] != b))

    return max(split(ours, theirs), split(theirs, ours), foreground_error(ours, theirs))
