"""Mistakes that image libraries have made, each looked for in every operation that could make it.

Most tests here take the cases of test_operations.py, whose kernels are compiled anyway.
"""

import numpy as np
import pytest
from cases import REGISTRY, SIZES, Case, has_param
from engines import SHAPES, assert_close, assert_same_bits, engine, make_data
from oracles.components import label

from bench.library import Error, Request, image

rng = np.random.default_rng(0)


def params_of(*kinds):
    """Other than those that are samples, which may have any value."""
    return [
        pytest.param(name, param, id=f"{name}-{param['name']}")
        for name, op in REGISTRY.items()
        for param in op["params"]
        if param["kind"] in kinds and param["name"] not in ("fill", "inside", "outside")
    ]


def computed(on, case, a):
    """As columns, whether it is a table or an image."""
    result = case.apply(case.image(a))
    return on.columns(result) if REGISTRY[case.name]["gives_table"] else {"": on.get(result)}


KEEP_A_CONSTANT = [
    "bilateral",
    "closing",
    "diffusion",
    "dilate",
    "erode",
    "mean",
    "median",
    "opening",
]
ROUND_A_CONSTANT = ["gaussian", "unsharp"]
REMOVE_A_CONSTANT = [
    "black_hat",
    "canny",
    "dog",
    "frangi",
    "gradient_magnitude",
    "laplacian",
    "sobel",
    "top_hat",
]


@pytest.mark.parametrize("name", KEEP_A_CONSTANT + ROUND_A_CONSTANT + REMOVE_A_CONSTANT)
def test_a_filter_of_a_constant(name):
    case = Case(name, SHAPES[0], 0)
    case.params |= {"fill": 117} if "fill" in case.params else {}
    a = np.full_like(case.array(SIZES[len(case.spatial)][-1]), 117)
    found = computed(engine(case.force), case, a)[""]
    if "footprint" in case.params:  # which may miss the image from a voxel on its border
        found = found[case.expect(a) == 117 * (name in KEEP_A_CONSTANT)]
    derives = name in REMOVE_A_CONSTANT or set(case.params.get("order", "")) & {"1", "2"}
    rounds = name in (*ROUND_A_CONSTANT, "dog", "gradient_magnitude", "laplacian")
    assert found.size
    assert_close(found, np.full(found.shape, 0 if derives else 117), 1e-6 * rounds, 117)


def test_a_checkerboard_has_all_its_labels_at_every_step(voxcl, tmp_path):
    board = (np.indices((600, 600)).sum(0) % 2).astype(np.uint8)
    np.save(tmp_path / "board.npy", board)
    files = [f"labels.{ending}" for ending in ("tif", "nii.gz", "nrrd", "mha")]
    chain = """run board.npy label -o 1.npy keep_labels max_size=1 -o 2.npy dilate radius=1 -o 3.npy
        resample size=900,700 -o 4.npy measure -o table.csv"""
    voxcl(*" -o ".join([chain, *files]).split())
    for number, file in enumerate(files, 5):
        voxcl("run", file, "-o", f"{number}.npy")
        assert_same_bits(np.load(tmp_path / f"{number}.npy"), np.load(tmp_path / "4.npy"))
    for number in range(1, 5):
        assert_close(np.setdiff1d(np.load(tmp_path / f"{number}.npy"), 0), np.arange(1, 180001))
    assert_close(np.load(tmp_path / "1.npy"), label(board))
    table = np.loadtxt(tmp_path / "table.csv", delimiter=",", skiprows=1, usecols=0)
    assert_close(table, np.arange(1, 180001))
    assert "rescale" in voxcl("run", "4.npy", "-o", "labels.png", status=1).stderr


BIG = 2**24  # the first integer whose successor a float32 lacks


def ones(size):
    return np.ones(size, np.uint8)


def two_markers(size):
    markers = np.zeros(size, np.uint32)
    markers.flat[[0, -1]] = BIG, BIG + 1
    return markers


COMPARE_OR_MOVE = {
    "black_hat": {"radius": 1},
    "clip": {"upper": BIG + 1},
    "crop": None,
    "hysteresis": {"lower": BIG, "upper": BIG + 1},
    "invert": {},
    "keep_labels": {"min_size": 1, "renumber": True},
    "local_maxima": {"h": 1},
    "mask": {"mask": ones, "fill": 0},
    "measure": {},
    "median": {"radius": 1},
    "otsu": {},
    "project": {"axis": "y", "method": "min"},
    "resample": {"size": "30,9", "interpolation": "nearest"},
    "threshold": {"above": BIG},
    "watershed": {"markers": two_markers},
}


@pytest.mark.parametrize("name", COMPARE_OR_MOVE)
def test_integers_that_a_float_would_merge_stay_distinct(name):
    case = Case(name, SHAPES[0], 0, "uint32", "yx", COMPARE_OR_MOVE[name])
    a = case.array((7, 21))
    a[...] = BIG + case.rng.choice([0, 1, 2], a.shape, p=[0.5, 0.45, 0.05])
    expected, merged = case.expect(a), case.expect(a.astype(np.float32).astype(a.dtype))
    if isinstance(expected, dict):
        expected, merged = expected["label"], merged["label"]
    assert not np.array_equal(expected, merged)
    found = computed(engine(), case, a)
    assert_close(found.get("label", found.get("")), expected)


PAST_THE_IMAGE = {
    "bilateral": {"sigma": 3.1, "sigma_range": 900},
    "convolve": {"kernel": rng.normal(size=(17, 16))},
    "custom": {"code": "at(8, -8, 0) - at(-7, 8, 0)", "radius": 8},
    "dog": {"sigma1": 2, "sigma2": 2.1},
    "frangi": {"scales": 2},
    "gaussian": {"sigma": 2},
    "laplacian": {"sigma": 2},
    "mean": {"radius": 8},
    "median": {"radius": 8},
    "opening": {"radius": 8},
    "top_hat": {"radius": 8, "shape": "box"},
    "sobel": {},
    "diffusion": {},
}


@pytest.mark.parametrize("name", PAST_THE_IMAGE)
def test_a_window_that_is_larger_than_the_image(name):
    case = Case(name, SHAPES[0], 0, "float32", "yx", PAST_THE_IMAGE[name])
    for size in [(1, 1), (1, 7), (5, 1), (5, 7), (13, 3)]:
        a = case.array(size)
        found = computed(engine(), case, a)[""]
        assert_close(found, case.expect(a), case.oracle.tolerance, np.abs(a).max())


@pytest.mark.parametrize("size", [(2, 3, 4), (9, 8, 11)])
@pytest.mark.parametrize("name", ["erode", "dilate", "correlate", "convolve"])
def test_one_element_off_centre_shifts_the_image(name, size):
    a, lone = make_data(rng, (5, 7, 19), "float32"), np.zeros(size)
    lone[0, 2, -1] = 1
    offset = np.argwhere(lone)[0] - np.array(size) // 2
    param = "kernel" if has_param(name, "kernel") else "footprint"
    found = engine().get(image(a).op(name, border="wrap", **{param: lone}))
    assert_close(found, np.roll(a, offset if name in ("dilate", "convolve") else -offset, range(3)))


def contorted(a):
    """The same values: in Fortran's order, reversed, with gaps, and read-only."""
    view = np.zeros([2 * n for n in a.shape], a.dtype, "F")[(np.s_[::-2],) * a.ndim]
    view[...] = a
    view.flags.writeable = False
    return view


def big_endian(a):
    return a.astype(a.dtype.newbyteorder(">"))


@pytest.mark.parametrize("layout", [contorted, big_endian])
@pytest.mark.parametrize("name", REGISTRY)
@pytest.mark.sampled(40)
def test_the_layout_of_any_input_changes_nothing(name, layout):
    case = Case(name, SHAPES[0], 0)
    size = SIZES[len(case.spatial)][-1]
    a, on = case.array(size), engine(case.force)
    plain = computed(on, case, a)
    case.params = {
        key: layout(value) if isinstance(value, np.ndarray) else value
        for key, value in case.params_for(size).items()
    }
    for key, found in computed(on, case, layout(a)).items():
        assert_same_bits(found, plain[key])


def centre(size):
    return np.pad(np.ones([1] * len(size), np.uint8), [(n // 2, n // 2) for n in size])


def step(name, param, value, spacing=()):
    """With `value` for one parameter, and usual ones for the rest."""
    case = Case(name, SHAPES[0], 0, axes="zyx")
    case.params.pop("footprint", None)
    if name in ("crop", "resample") or param["name"] == "fwhm":
        case.params = {"mask": centre} if param["name"] == "margin" else {}
    case.params[param["name"]] = value
    return case.apply(case.image(case.array((23, 29, 31)), spacing=spacing, unit="mm"))


# A new spacing and a tolerance are in the image's unit, not in voxels.
IN_VOXELS = [p for p in params_of("lengths") if not p.id.endswith(("-spacing", "-tolerance"))]


@pytest.mark.parametrize(("name", "param"), IN_VOXELS)
def test_a_length_is_divided_by_its_own_axis_spacing(name, param):
    physical, right, swapped = (
        Request(engine(), [step(name, param, value, (1, 2, 4))]).explain()
        for value in ("4mm", "4,2,1", "1,2,4")
    )
    assert physical == right != swapped


NUMBERS = params_of("lengths", "number", "integer", "integers")


@pytest.mark.parametrize(("name", "param"), NUMBERS)
def test_a_wild_number_is_refused_with_the_range(name, param):
    low, high = param["minimum"], param["maximum"]
    wild = [v for v in (-1, -(2**32), "-inf") if low is not None and float(v) < low]
    wild += [v for v in (2**30, 2**32, 2**64, "inf") if high is not None and float(v) > high]
    if param["kind"] == "lengths" and wild:
        wild += ["1e30mm", "x:1,y:1,z:1e30"]
    for value in wild:
        with pytest.raises(Error, match=f"^{name}: {param['name']}: .*( to |range)"):
            step(name, param, value, (1, 2, 4))
    with pytest.raises(Error, match=f"^{name}: .*{param['name']}"):
        step(name, param, "nan", (1, 2, 4))


@pytest.mark.parametrize("name", REGISTRY)
@pytest.mark.sampled(40)
def test_new_sizes_compile_nothing(name):
    case = Case(name, SHAPES[0], 0)
    on, rank = engine(case.force), len(case.spatial)
    for a in case.arrays():
        on.run(case.apply(case.image(a)))
    for _ in range(8):
        a = case.array(case.rng.integers(2, 40, rank))
        assert on.run(case.apply(case.image(a))).compiled == 0, a.shape
