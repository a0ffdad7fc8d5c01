"""Connected objects across blocks.

Each block is labelled with one more layer of voxels on its low sides. Any two neighbours, diagonal
ones too, then lie in one block, and objects are joined only where blocks share voxels.
"""

from __future__ import annotations

from operator import getitem
from typing import Any, Literal, NamedTuple

import dask.array as da
import numpy as np
from dask.task_spec import List
from dask.tokenize import tokenize

import voxcl
from voxcl.dask._blocks import (
    Array,
    Box,
    Graph,
    Piece,
    assemble,
    boxes,
    placeholder,
    prepare,
    within,
)
from voxcl.dask._workers import choose_engine


class _Outline(NamedTuple):
    """Of one block: the row of the whole array where each object starts, and its outer layers."""

    rows: Array
    low: list[Array]
    high: list[Array]


class _Seams(NamedTuple):
    """Of one block: for each earlier neighbour, the pairs of their labels that are one object."""

    rows: Array
    pairs: dict[int, Array]


def _label(box: Box, pieces: list[Piece], connectivity: Any) -> Array:
    choose_engine()
    pixels = assemble(box, pieces, pieces[0][1].dtype)
    image = voxcl.image(pixels, "zyx"[-len(box) :], copy=False)
    return np.asarray(voxcl.label(image, connectivity=connectivity))


def _outline(box: Box, pieces: list[Piece], connectivity: str, height: int) -> _Outline:
    labels = _label(box, pieces, connectivity)
    # Labels rise in raster order, so each starts in the row where the running maximum reaches it.
    reached = np.maximum.accumulate(np.ravel(labels.max(axis=-1)))
    starts = np.searchsorted(reached, np.arange(1, reached[-1] + 1, dtype=reached.dtype))
    planes, lines, _ = (range(1), range(1), *box)[-3:]
    z, y = np.divmod(starts, len(lines))
    low, high = ([labels.take([end], axis) for axis in range(len(box))] for end in (0, -1))
    return _Outline((z + planes.start) * height + y + lines.start, low, high)


def _seams(own: _Outline, neighbours: list[tuple[int, int]], theirs: list[_Outline]) -> _Seams:
    """`neighbours` has the axis and the number of each block in `theirs`."""
    pairs = {}
    for (axis, number), other in zip(neighbours, theirs, strict=True):
        shared = own.low[axis] != 0
        both = np.unique(own.low[axis][shared].astype(np.uint64) << 32 | other.high[axis][shared])
        pairs[number] = np.array([both >> 32, both & 0xFFFFFFFF], np.int64)
    return _Seams(own.rows, pairs)


def _least_connected(count: int, edges: Array) -> Array:
    """The lowest node that each is connected to, by hooking and pointer jumping."""
    roots = np.arange(count)
    while (edges := edges[:, edges[0] != edges[1]]).size:
        np.minimum.at(roots, edges.max(axis=0), edges.min(axis=0))
        while not np.array_equal(jumped := roots[roots], roots):
            roots = jumped
        edges = roots[edges]
    return roots


def _renumber(blocks: list[_Seams]) -> list[Array]:
    """For each block, a table from its own labels to the final ones."""
    firsts = np.cumsum([0, *(len(block.rows) for block in blocks)])
    edges = [
        pairs - 1 + firsts[[number, other], None]
        for number, block in enumerate(blocks)
        for other, pairs in block.pairs.items()
    ]
    # Within a row, the order of the blocks and of their labels is raster order already.
    order = np.argsort(np.concatenate([block.rows for block in blocks]), kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    roots = _least_connected(len(order), place[np.hstack([np.empty((2, 0), int), *edges])])
    final = np.cumsum(roots == np.arange(len(roots)))[roots[place]]
    if final.max(initial=0) > np.iinfo(np.uint32).max:
        raise voxcl.Error(f"voxcl.dask.label: uint32 cannot hold {final.max()} labels")
    return [np.insert(part, 0, 0).astype(np.uint32) for part in np.split(final, firsts[1:-1])]


def _relabel(box: Box, pieces: list[Piece], connectivity: str, own: Box, table: Array) -> Array:
    """Labelling again costs less than keeping four bytes for each voxel until the table is made."""
    return table.take(_label(box, pieces, connectivity)[within(own, box)])


def _label_frame(array: Any, connectivity: str) -> Any:
    graph = Graph(f"voxcl-label-{tokenize(array, connectivity)}", array)
    blocks = dict(boxes(array.chunks))
    numbers = {index: number for number, index in enumerate(blocks)}
    inputs, outlines, seams = {}, [], []
    for index, own in blocks.items():
        box = tuple(range(max(span.start - 1, 0), span.stop) for span in own)
        inputs[index] = box, graph.pieces(0, box), connectivity
        outlines.append(
            graph.add("outline", index, _outline, *inputs[index], (1, *array.shape)[-2])
        )
        neighbours = [
            (axis, numbers[(*index[:axis], at - 1, *index[axis + 1 :])])
            for axis, at in enumerate(index)
            if at > 0
        ]
        theirs = List(*(outlines[number] for _, number in neighbours))
        seams.append(graph.add("seams", index, _seams, outlines[-1], neighbours, theirs))

    tables = graph.add("renumber", (), _renumber, List(*seams))
    for index, own in blocks.items():
        table = graph.add("table", index, getitem, tables, numbers[index])
        graph.add("", index, _relabel, *inputs[index], own, table)
    return graph.array(array.chunks, np.uint32)


def label(
    array: Any, *, connectivity: Literal["face", "edge", "full"] = "face", axes: str | None = None
) -> Any:
    """A lazy Dask array of the labels that `voxcl.label` gives, with the same numbers."""
    array, info = prepare(array, axes, {})
    voxcl.label(placeholder(info), connectivity=connectivity)
    if "c" in info.axes:
        return label(array[..., 0], connectivity=connectivity, axes=info.axes[:-1])[..., None]
    if "t" in info.axes:
        return da.stack([_label_frame(frame, connectivity) for frame in array])
    return _label_frame(array, connectivity)
