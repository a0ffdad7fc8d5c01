"""Distances, and what floods an image from its markers or its peaks."""

import numpy as np
from scipy import ndimage as ndi

from oracles.common import Oracle, real


def inside_distance(mask, spacing):
    if mask.all():
        return np.full(mask.shape, np.inf)
    return ndi.distance_transform_edt(mask, spacing)


def distance(a, both_sides=False, slices=False, spacing=None):
    """`spacing` is in array order."""
    if slices and a.ndim == 3:
        return np.stack(
            [distance(plane, both_sides, False, spacing and spacing[1:]) for plane in a]
        )
    inside = inside_distance(a != 0, spacing)
    return real(inside_distance(a == 0, spacing) - inside if both_sides else inside, a)


ORACLES = {
    "distance": Oracle(
        distance,
        lambda rng, ndim, dtype: {"both_sides": rng.random() < 0.7, "slices": rng.random() < 0.3},
        1e-6,
        one_channel=True,
        data="sparse",
    ),
}
