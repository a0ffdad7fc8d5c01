"""Functions of masks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import voxcl
from voxcl.ndimage._arguments import Array, Axes, Job, Output, Sizes, named, shape_of, uncovered

_Step = Callable[..., voxcl.Image]


def generate_binary_structure(rank: int, connectivity: int) -> Array:
    """As `scipy.ndimage.generate_binary_structure`."""
    return np.asarray(np.abs(np.indices([3] * rank) - 1).sum(axis=0) <= max(connectivity, 1))


def _connectivity(structure: ArrayLike | None, rank: int) -> int | None:
    """How many axes a step to a neighbour may change, if that is all that `structure` says."""
    if structure is None:
        return 1
    cells = np.asarray(structure) != 0
    ranks = range(1, rank + 1)
    return next(
        (n for n in ranks if np.array_equal(cells, generate_binary_structure(rank, n))), None
    )


def _repeat(
    job: Job,
    steps: Sequence[_Step],
    structure: ArrayLike | None,
    iterations: int,
    mask: ArrayLike | None,
    border_value: int,
    origin: Sizes,
) -> Array:
    if mask is not None:
        raise uncovered("mask=", "combine the result with np.where after each iteration")
    if not isinstance(iterations, Integral) or iterations < 1:
        raise uncovered(f"iterations={iterations!r}", "give a whole number from 1")
    if structure is None:
        structure = generate_binary_structure(len(job.axes), 1)
    window = shape_of(job.window("structure", structure, origin))
    image = job.image if job.image.role == "mask" else job.image != 0
    for step in steps:
        for _ in range(iterations):
            image = step(image, **window, border="constant", fill=bool(border_value))
    return job.finish(image)


# `brute_force` chooses between two of SciPy's methods, which give the same result.


def _single(name: str, step: _Step) -> Callable[..., Array]:
    def function(
        input: ArrayLike,
        structure: ArrayLike | None = None,
        iterations: int = 1,
        mask: ArrayLike | None = None,
        output: Output = None,
        border_value: int = 0,
        origin: Sizes = 0,
        brute_force: bool = False,
        *,
        axes: Axes = None,
    ) -> Array:
        job = Job(input, output, axes, bool)
        return _repeat(job, [step], structure, iterations, mask, border_value, origin)

    return named(name, function)


def _pair(name: str, *steps: _Step) -> Callable[..., Array]:
    def function(
        input: ArrayLike,
        structure: ArrayLike | None = None,
        iterations: int = 1,
        output: Output = None,
        origin: Sizes = 0,
        mask: ArrayLike | None = None,
        border_value: int = 0,
        brute_force: bool = False,
        *,
        axes: Axes = None,
    ) -> Array:
        job = Job(input, output, axes, bool)
        return _repeat(job, steps, structure, iterations, mask, border_value, origin)

    return named(name, function)


binary_erosion = _single("binary_erosion", voxcl.erode)
binary_dilation = _single("binary_dilation", voxcl.dilate)
binary_opening = _pair("binary_opening", voxcl.erode, voxcl.dilate)
binary_closing = _pair("binary_closing", voxcl.dilate, voxcl.erode)


def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Output = None,
    origin: Sizes = 0,
    *,
    axes: Axes = None,
) -> Array:
    """As `scipy.ndimage.binary_fill_holes`."""
    job = Job(input, output, axes, bool)
    slices = job.axes == [1, 2]
    if len(job.axes) < job.ndim and not slices:
        raise uncovered(f"axes={axes!r}", "give all, or the last two of three")
    if _connectivity(structure, len(job.axes)) != 1 or any(job.whole("origin", origin, 0)):
        raise uncovered("this structure or origin", "leave both at their defaults")
    return job.finish(voxcl.fill_holes(job.image, slices=slices))


def label(input: ArrayLike, structure: ArrayLike | None = None, output: Output = None) -> Any:
    """As `scipy.ndimage.label`: the labels and their count, or the count alone if `output` is an
    array."""
    job = Job(input, output, dtype=np.int32)
    steps = _connectivity(structure, job.ndim)
    if steps is None:
        raise uncovered("this structure", "give one from generate_binary_structure")
    connectivity = ("face", "edge", "full")[steps - 1]
    labels = voxcl.apply("label", job.image, connectivity=connectivity)
    count = labels.values["count"]
    if job.dtype.kind not in "iu" or count > np.iinfo(job.dtype).max:
        raise voxcl.ArgumentError(f"output: {job.dtype} cannot hold {count} labels")
    numbered = job.finish(labels)
    return (numbered, count) if job.out is None else count


def distance_transform_edt(
    input: ArrayLike,
    sampling: float | Sequence[float] | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Array | None = None,
    indices: Array | None = None,
) -> Any:
    """As `scipy.ndimage.distance_transform_edt`: the distances, or None if they go to an array."""
    if return_indices or indices is not None or not return_distances:
        raise uncovered("return_indices, indices and return_distances=False", "it gives distances")
    job = Job(input, distances, dtype=np.float64)
    spaced = job.image if sampling is None else voxcl.image(job.image, spacing=sampling)
    found = job.finish(voxcl.distance(spaced))
    return found if job.out is None else None
