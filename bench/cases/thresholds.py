"""Thresholds, spots and reconstruction."""

from typing import Any

import numpy as np

from bench.case import Case, both_scikits, with_target
from bench.cases.nonlinear import corner
from bench.data import make_data, shared_engine
from bench.errors import foreground_error, mean_error
from bench.library import Array, image
from bench.peers.peer import Peer


def cells(gpu: bool) -> Array:
    """12 bits, in two classes."""
    noise = make_data("volume", gpu)
    return np.asarray(300 + 200 * noise + 1500 * noise**0.25 * make_data("mask", gpu), np.uint16)


def page(gpu: bool) -> Array:
    return corner("picture", 8192, 2048, "uint8")(gpu)


def smooth(gpu: bool) -> Array:
    return shared_engine().get(image(corner("volume", 256, 128)(gpu)).op("gaussian", sigma=2))


def automatic(method: str, title: str, data: Any, **options: float) -> Case:
    return Case(
        f"auto_threshold {method}, {title}",
        data,
        lambda x: x.op("auto_threshold", method=method),
        both_scikits(
            lambda p, a: a > getattr(p.scikit("filters"), f"threshold_{method}")(a, **options)
        ),
        0.01,
        error=foreground_error,
    )


def multi_otsu(peer: Peer, a: Any) -> Any:
    low, high = peer.scikit("filters").threshold_multiotsu(a)
    return (a > low).view(np.uint8) + (a > high)


def spot_values(peer: Any, a: Any) -> Any:
    response = -4 * peer.ndi.gaussian_laplace(a, 2)
    return response[(response == peer.ndi.maximum_filter(response, 3)) & (response > 0.3)]


def spots(gpu: bool) -> Array:
    side = 512 if gpu else 160
    a = np.zeros((side,) * 3, np.float32)
    a[8::16, 8::16, 8::16] = 200
    return shared_engine().get(image(a).op("gaussian", sigma=2))


CASES = with_target(
    automatic("li", "uint16", cells),
    # With its own tolerance, scikit-image's iteration may never end in float32.
    automatic("li", "float32", lambda gpu: cells(gpu) + make_data("volume", gpu), tolerance=0.5),
    automatic("triangle", "uint16", cells),
    automatic("mean", "float32", "volume"),
    Case(
        "multi_otsu, uint16",
        cells,
        lambda x: x.op("multi_otsu"),
        both_scikits(multi_otsu),
        0.01,
        error=mean_error,
    ),
    Case(
        "local_threshold sauvola, 25x25, uint8",
        page,
        lambda x: x.op("local_threshold", radius=12),
        both_scikits(lambda p, a: a > p.scikit("filters").threshold_sauvola(a, 25)),
        0.001,
        error=foreground_error,
    ),
    Case(
        "local_threshold sauvola, 101x101, uint8",
        page,
        lambda x: x.op("local_threshold", radius=50),
        both_scikits(lambda p, a: a > p.scikit("filters").threshold_sauvola(a, 101)),
        0.001,
        error=foreground_error,
    ),
    Case(
        "find_spots, sigma 2",
        spots,
        lambda x: x.table("find_spots", sigma=2, threshold=0.3),
        {"ndimage": spot_values},
        0.01,
        column="value",
    ),
    Case(
        "reconstruct, domes",
        lambda gpu: (smooth(gpu), smooth(gpu) - np.float32(0.02)),
        lambda x, marker: x.op("reconstruct", marker=marker),
        {
            "skimage": lambda p, a, marker: p.scikit("morphology").reconstruction(marker, a),
            "itk": lambda p, a, marker: p.lib.ReconstructionByDilation(marker, a, True),
        },
    ),
    cpu=3,
)
