"""The median by each method, on what is hard to order, and on a real scan."""

import numpy as np
import pytest
from engines import SHAPES, assert_close, assert_same_bits, engine, make_data
from oracles.nonlinear import median
from scipy import ndimage as ndi

import voxcl
from bench.library import Error, image

rng = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("shape", "dtype", "params"),
    [
        (0, "int16", {"radius": 2}),
        (0, "uint8", {"radius": "0,0,3", "border": "mirror"}),
        (1, "uint16", {"radius": "2,1,1.5", "shape": "ball"}),
        # Sieved, in blocks of each form.
        (1, "float32", {"radius": 3, "border": "reflect"}),
        (1, "int16", {"radius": "9,6,0", "border": "constant", "fill": -7}),
        pytest.param(1, "uint32", {"radius": "0,6,6"}, marks=pytest.mark.extra),
        pytest.param(1, "int8", {"radius": "70,0,0"}, marks=pytest.mark.extra),
        pytest.param(1, "float16", {"radius": "28,28,0"}, marks=pytest.mark.extra),
        # Too large for a network, and sliding along y, z and x.
        (0, "uint8", {"radius": 3}),
        (0, "uint8", {"radius": "2,2,5.5", "shape": "ball"}),
        (1, "int64", {"radius": "40,1,0", "border": "wrap"}),
    ],
)
def test_windows_over_several_blocks(shape, dtype, params):
    """Ramps and two-valued noise move the median as full-range noise does not."""
    if shape == 0 and any(d.name == engine().device and "GPU" in d.type for d in voxcl.devices()):
        pytest.skip("a GPU's compiler takes minutes over the CPU's largest windows")
    size = {"int16": (9, 18, 270), "uint16": (19, 35, 70)}.get(dtype, (9, 18, 90))
    ramp = np.indices(size).sum(0) % 97
    for a in (make_data(rng, size, dtype), ramp, rng.integers(0, 2, size)):
        a = a.astype(dtype)
        found = engine(SHAPES[shape]).get(image(a).op("median", **params))
        assert_close(found, median(a, **params))


@pytest.mark.parametrize("radius", [2, 7])
def test_nan_infinity_and_signed_zeros(radius):
    a = rng.choice(np.array([-np.inf, -1, -0.0, 0, 1e-42, np.inf], np.float32), (70, 141))
    a[0, 0], a[40, 100] = np.nan, -np.nan
    a[50:, :30] = np.inf
    cpu, gpu = (engine(shape).get(image(a).op("median", radius=radius)) for shape in SHAPES)
    assert np.isnan(cpu).sum() == (radius + 1) ** 2 + (2 * radius + 1) ** 2
    assert_close(cpu, median(a, radius))
    assert_same_bits(cpu, gpu)


@pytest.mark.parametrize(
    ("dtype", "params"),
    [
        ("int16", {"radius": 2}),
        ("float32", {"radius": 2, "shape": "ball"}),
        ("float32", {"radius": "2,1"}),
    ],
)
def test_a_window_owes_nothing_to_the_one_before(dtype, params):
    a = make_data(rng, (20, 30), "float32")
    a[9, 9] = np.nan
    image(np.zeros(a.shape, dtype)).op("median", **params)
    for _ in range(2):
        assert_close(engine().get(image(a).op("median", radius=2)), median(a, 2))


def test_integers_that_a_float_would_round():
    a = (2**24 + rng.integers(0, 2, (20, 30))).astype(np.uint32)
    assert_close(engine().get(image(a).op("median", radius=1)), median(a, 1))


def test_radii_far_past_the_image():
    for size in [(1, 1), (1, 13), (17, 1), (7, 11)]:
        a = make_data(rng, size, "float32")
        for radius in (9, "20,31"):
            assert_close(engine().get(image(a).op("median", radius=radius)), median(a, radius))


def test_channels_are_sieved_apart():
    a = make_data(rng, (60, 70, 3), "uint8")
    found = engine(SHAPES[1]).get(image(a, "yxc").op("median", radius=6))
    assert_close(found, ndi.median_filter(a, (13, 13, 1), mode="nearest"))


def test_more_channels_than_local_memory_holds():
    a = make_data(rng, (6, 7, 5000), "float32")
    found = engine().get(image(a, "yxc").op("median", radius=1))
    assert_close(found, ndi.median_filter(a, (3, 3, 1), mode="nearest"))


def test_a_real_scan_in_millimetres_by_slice(voxcl, samples, tmp_path):
    scan = samples / "nifti/anatomical.nii"
    assert voxcl.json("info", scan)["spacing"] == [2, 2, 2]
    voxcl("run", scan, "-o", "a.npy", "median", "radius=4mm", "slices=true", "-o", "b.npy")
    expected = ndi.median_filter(np.load(tmp_path / "a.npy"), (1, 5, 5), mode="nearest")
    assert_same_bits(np.load(tmp_path / "b.npy"), expected)


@pytest.mark.parametrize(
    ("radius", "message"), [(2**32, "0 to 16384"), (-1, "0 to 16384"), (200, "1 to 16777216")]
)
def test_refusals(radius, message):
    with pytest.raises(Error, match=message):
        image(np.zeros((2, 3, 5))).op("median", radius=radius)
