"""Outlines, skeletons, thickness, comparisons and meshes."""

from functools import cache
from typing import Any

import numpy as np
from scipy import ndimage as ndi

from bench.case import Case, both_scikits
from bench.data import make_data, shared_engine
from bench.errors import foreground_error, mean_error
from bench.library import Array, image
from bench.peers import Peer


def blurred(noise: Array, sigma: float) -> Array:
    return shared_engine().get(image(noise).op("gaussian", sigma=sigma, border="wrap"))


@cache
def vessels(gpu: bool) -> Array:
    """Tubes about 8 voxels wide, along where two smooth fields are both at their means."""
    noise = make_data("volume", gpu)
    first, second = blurred(noise, 10), blurred(noise[::-1].T.copy(), 10)
    return np.asarray(np.hypot(first - 0.5, second - 0.5) < 0.0005, np.uint8)


def two_masks(gpu: bool) -> tuple[Array, Array]:
    return vessels(gpu), np.roll(vessels(gpu), (1, 2), (0, 2))


def field(gpu: bool) -> Array:
    """It is below the level at the border, where VTK leaves a surface open."""
    return np.pad(blurred(make_data("volume", gpu), 10)[1:-1, 1:-1, 1:-1], 1)


def pieces_error(ours: Array, theirs: Array) -> float:
    """No two methods of thinning agree on the voxels."""
    counts = [ndi.label(each, np.ones((3, 3, 3)))[1] for each in (ours, theirs)]
    return float(abs(counts[0] - counts[1]) / counts[0])


def flying_edges(peer: Peer, volume: Any, level: float) -> list[int]:
    surface = peer.lib.vtkFlyingEdges3D()
    surface.SetInputData(volume)
    surface.SetValue(0, level)
    surface.ComputeNormalsOff()
    surface.ComputeScalarsOff()
    surface.Update()
    return [surface.GetOutput().GetNumberOfPoints()]


def hausdorff95(peer: Peer, a: Array, b: Array) -> list[float]:
    distances = peer.lib.compute_surface_distances(a.view(bool), b.view(bool), (1, 1, 1))
    return [peer.lib.compute_robust_hausdorff(distances, 95)]


def boundaries(peer: Any, labels: Any) -> Any:
    return peer.scikit("segmentation").find_boundaries(labels, mode="inner")


CASES = [
    Case(
        "outline, labels",
        "labels",
        lambda x: x.op("outline"),
        {
            "itk": lambda p, a: p.lib.LabelContour(a),
            **both_scikits(boundaries),
        },
        error=foreground_error,
        role="labels",
        targets={"cpu": 1},
    ),
    Case(
        "skeleton, vessels",
        vessels,
        lambda x: x.op("skeleton"),
        {"skimage": lambda p, a: p.scikit("morphology").skeletonize(a)},
        0.1,
        error=pieces_error,
        role="mask",
        targets={"cpu": 20},
        most_gpu_seconds=0.01,
    ),
    # localthickness gives radii, and its balls are polyhedra.
    Case(
        "thickness, vessels",
        vessels,
        lambda x: x.op("thickness"),
        {"thickness": lambda p, a: 2 * p.lib.local_thickness(a.view(bool))},
        0.2,
        error=mean_error,
        role="mask",
        targets={"cpu": 3},
    ),
    Case(
        "compare, vessels",
        two_masks,
        lambda x, y: x.table("compare", reference=y),
        {"deepmind": hausdorff95},
        1e-6,
        role="mask",
        column="hausdorff95",
        targets={"cpu": 3},
    ),
    Case(
        "mesh at a level",
        field,
        lambda x: x.table("mesh", level=0.502),
        {"vtk": lambda p, a: flying_edges(p, a, 0.502)},
        1e-4,
        column="vertex_count",
        targets={"cpu": 1},
    ),
    Case(
        "mesh, vessels",
        lambda gpu: np.pad(vessels(gpu)[1:-1, 1:-1, 1:-1], 1),
        lambda x: x.table("mesh"),
        {"vtk": lambda p, a: flying_edges(p, a, 0.5)},
        role="mask",
        column="vertex_count",
        targets={"cpu": 1},
        most_gpu_seconds=0.005,
    ),
]
