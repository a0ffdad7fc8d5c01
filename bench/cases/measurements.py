"""Measuring objects."""

from functools import cache
from typing import Any

import numpy as np

from bench.case import Case, both_scikits
from bench.data import make_data, shared_engine, sizes
from bench.errors import foreground_error
from bench.library import Array, image
from bench.peers import Peer


def balls(shape: tuple[int, ...], count: int, radius: float) -> Array:
    """Of which many touch. No one object is large, as a peer's Feret diameter would take hours."""
    seeds = np.zeros(shape, np.uint32)
    places = np.random.default_rng(0).choice(seeds.size, count, replace=False)
    seeds.flat[np.sort(places)] = np.arange(1, count + 1)
    return shared_engine().get(image(seeds, role="labels").op("dilate", radius=radius))


@cache
def nuclei(gpu: bool) -> Array:
    shape = sizes(gpu)[0]
    return balls(shape, int(np.prod(shape)) // 45_000 + 1, 13)


@cache
def cells(gpu: bool) -> Array:
    shape = sizes(gpu)[1]
    return balls(shape, int(np.prod(shape)) // 1000, 12)


def with_values(gpu: bool) -> tuple[Array, Array]:
    return nuclei(gpu), make_data("volume", gpu)


def two_stains(gpu: bool) -> tuple[Array, Array]:
    first = make_data("volume", gpu)
    return first, first + first[::-1]


def itk_surfaces(peer: Peer, labels: Any) -> Any:
    """It gives three of voxcl's eight columns, and takes no convex hull."""
    shapes = peer.lib.LabelShapeStatisticsImageFilter()
    shapes.ComputeFeretDiameterOn()
    shapes.Execute(labels)
    return [shapes.GetPerimeter(label) for label in shapes.GetLabels()]


def medians(peer: Peer, labels: Any, values: Any) -> Any:
    objects = peer.lib.measure.regionprops(labels, values)
    return [np.percentile(o.image_intensity[o.image], [50, 10, 25, 75, 90])[0] for o in objects]


def euler_numbers(peer: Peer, labels: Any) -> Any:
    return peer.scikit("measure").regionprops_table(labels, None, AXES_AND_EULER)["euler_number"]


def contacts(peer: Peer, labels: Any) -> Any:
    areas = peer.lib.contacts(labels, connectivity=6)
    return [areas[pair] for pair in sorted(areas)]


def pearson(peer: Peer, a: Any, b: Any) -> Any:
    peer.lib.measure.manders_coloc_coeff(a, b > 0)
    peer.lib.measure.manders_coloc_coeff(b, a > 0)
    return peer.lib.measure.pearson_corr_coeff(a, b)[:1]


def largest_pieces(peer: Peer, labels: Any) -> Any:
    pieces = peer.lib.measure.label(labels, connectivity=1)
    sizes, owners = np.bincount(pieces.ravel()), np.zeros(pieces.max() + 1, labels.dtype)
    owners[pieces] = labels
    order = np.argsort(-sizes, kind="stable")
    kept = np.zeros_like(owners)
    names, firsts = np.unique(owners[order], return_index=True)
    kept[order[firsts]] = names
    return kept[pieces]


AXES_AND_EULER = ["axis_major_length", "axis_minor_length", "euler_number"]

CASES = [
    # Peers settle a tie between two objects otherwise, and clEsperanto's grow as octagons.
    Case(
        "dilate radius 5, labels",
        nuclei,
        lambda x: x.op("dilate", radius=5),
        {
            **both_scikits(lambda p, a: p.scikit("segmentation").expand_labels(a, 5)),
            "cle": lambda p, a: p.lib.dilate_labels(a, p.out(), 5),
        },
        looser={"pyclesperanto": 0.2},
        error=foreground_error,
        role="labels",
        targets={"cpu": 30, "gpu": 5},
    ),
    Case(
        "measure shapes, 3D",
        nuclei,
        lambda x: x.table("measure", columns="shape"),
        {"itk": itk_surfaces},
        1e-6,
        column="surface",
        targets={"cpu": 5},
    ),
    Case(
        "measure shapes, 2D",
        cells,
        lambda x: x.table("measure", columns="shape"),
        {"itk": itk_surfaces},
        1e-6,
        column="surface",
        targets={"cpu": 5},
    ),
    Case(
        "measure shapes, beside axes and Euler numbers",
        nuclei,
        lambda x: x.table("measure", columns="shape"),
        both_scikits(euler_numbers),
        column="euler",
        targets={"cpu": 3, "gpu": 50},
    ),
    Case(
        "measure distributions",
        with_values,
        lambda x, values: x.table("measure", intensity=values, columns="distribution"),
        {"skimage": medians, "cupy": lambda p, a, b: p.ndi.median(b, a, p.xp.unique(a)[1:])},
        1e-6,
        column="median",
        targets={"cpu": 3},
    ),
    Case(
        "stats, distribution",
        "volume",
        lambda x: x.table("stats", columns="distribution"),
        {"ndimage": lambda p, a: p.xp.percentile(a, [50, 10, 25, 75, 90])[:1]},
        1e-6,
        column="median",
        targets={"cpu": 3},
    ),
    Case(
        "neighbours", nuclei, lambda x: x.table("neighbours"), {"cc3d": contacts}, column="contact"
    ),
    Case(
        "colocalize",
        two_stains,
        lambda x, b: x.table("colocalize", b=b),
        {"skimage": pearson},
        1e-5,
        column="pearson",
        targets={"cpu": 3},
    ),
    Case(
        "keep_labels, each largest piece",
        nuclei,
        lambda x: x.op("keep_labels", each=True, largest=1),
        {"skimage": largest_pieces},
        targets={"cpu": 3},
    ),
]
