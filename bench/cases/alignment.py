"""register and stabilize on generated images. bench/registration has their accuracy on real ones,
beside the peers that take minutes."""

from typing import Any

import numpy as np
from scipy import ndimage as ndi
from skimage.registration import phase_cross_correlation

from bench.case import Case
from bench.library import Array
from bench.peers import Peer

REACH = 9  # of the film's shifts, in pixels


def texture(shape: tuple[int, ...], sigma: float) -> Array:
    noise = np.random.default_rng(0).random(shape, np.float32)
    return np.asarray(ndi.gaussian_filter(noise, sigma, mode="wrap") * 4000)


def bent_pair(gpu: bool) -> tuple[Array, Array]:
    fixed = texture((224, 192, 160) if gpu else (112, 96, 80), 3)
    z, y, x = np.indices(fixed.shape, np.float32)
    bent = [z + 2 * np.sin(y / 17), y + 2 * np.sin(x / 19) + 3, x + 2 * np.sin(z / 23)]
    return ndi.map_coordinates(fixed, bent, order=1, mode="nearest"), fixed


def film(gpu: bool) -> Array:
    scene = texture((256, 256), 2).astype(np.uint16)
    shifts = np.random.default_rng(1).integers(-REACH, REACH + 1, (2000 if gpu else 200, 2))
    return np.stack([np.roll(scene, shift, (0, 1)) for shift in shifts])


def inner_error(ours: Array, theirs: Array) -> float:
    """Away from the edges, which each fills in its own way, as a share of the scene's deviation."""
    inner = np.s_[:, 2 * REACH + 1 : -2 * REACH - 1, 2 * REACH + 1 : -2 * REACH - 1]
    return float(np.abs(ours - theirs)[inner].mean() / ours[inner].std())


def by_phase_correlation(p: Peer, a: Any) -> Any:
    find: Any = phase_cross_correlation
    shifts = (find(a[0], frame, upsample_factor=20)[0] for frame in a)
    return np.stack([ndi.shift(f, s, np.float32, 1) for f, s in zip(a, shifts, strict=True)])


CASES = [
    Case("register affine", bent_pair, lambda x, fixed: x.op("register", fixed=fixed)),
    Case(
        "register deformable",
        bent_pair,
        lambda x, fixed: x.op("register", fixed=fixed, model="deformable"),
        most_gpu_seconds=0.25,
    ),
    Case(
        "stabilize",
        film,
        lambda x: x.op("stabilize"),
        {"skimage": by_phase_correlation},
        0.02,
        error=inner_error,
        axes="tyx",
        targets={"cpu": 3},
    ),
]
