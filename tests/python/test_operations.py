"""Every operation in the registry against its oracle.

The full product is each operation x type x border x kernel shape. Each member costs a compile, so a
run takes a seeded sample: VOXCL_TEST_CASES for each operation and kernel shape, dealt so that
types and borders come up in turn. 55 covers every pair of type and border. Sizes cost no compile,
so each case runs on several, and each operation's first also on a piece of a real scan.
"""

import json
import os
import subprocess
import tempfile
import zlib
from functools import cache

import numpy as np
import pytest
from engines import (
    SHAPES,
    assert_close,
    assert_same_bits,
    engine,
    least_memory,
    make_data,
    planned_memory,
    within,
)
from oracles import ORACLES
from oracles.common import PAD_MODES

from bench.library import BUILD, TYPES, Error, Request, image

SEED = int(os.environ.get("VOXCL_TEST_SEED", 0))
REGISTRY = {
    op["name"]: op for op in json.loads(subprocess.check_output([BUILD / "voxcl", "ops", "--json"]))
}

# These need a time point whole, and these an input or an output.
WHOLE = {"watershed", "voronoi_otsu", "local_maxima", "demons"}
SOMETIMES_WHOLE = {"crop", "slice", "preview"}

# In array order. All lengths differ, so that a swap shows, and they straddle vectors and blocks.
SIZES = {
    1: [(1,), (37,), (1031,)],
    2: [(1, 1), (1, 19), (23, 1), (15, 21), (70, 261)],
    3: [(1, 1, 1), (7, 1, 2), (5, 11, 33), (13, 10, 67)],
}
SAMPLE_SIZE = (11, 40, 75)


@cache
def read_scan(samples):
    with tempfile.TemporaryDirectory() as folder:
        copy = f"{folder}/scan.npy"
        subprocess.run(
            [BUILD / "voxcl", "run", samples / "metaimage/3DCT_lung.mha", "-o", copy], check=True
        )
        return np.load(copy)


def has_param(name, param):
    return any(p["name"] == param for p in REGISTRY[name]["params"])


def case_count(name):
    """For each kernel shape. Between them, the two shapes meet all five borders."""
    return int(os.environ.get("VOXCL_TEST_CASES", 3 if has_param(name, "border") else 2))


class Case:
    def __init__(self, name, shape, number):
        self.name, self.oracle = name, ORACLES[name]
        first = zlib.crc32(name.encode()) + SEED
        turn = first + number + SHAPES.index(shape) * case_count(name)
        self.rng = rng = np.random.default_rng([first, turn])
        types = self.oracle.types or TYPES
        self.dtype = types[turn % len(types)]
        self.spatial = str(rng.choice(["x", "yx", "zyx"], p=[0.1, 0.35, 0.55]))
        self.frames = int(rng.choice([0, 2], p=[0.75, 0.25]))
        self.channels = 0 if self.oracle.one_channel else int(rng.choice([0, 0, 0, 2, 3]))
        if self.oracle.needs == "t":
            self.frames = 3
        if self.oracle.needs == "c":
            self.channels = int(rng.choice([3, 4]))
        self.axes = "t" * bool(self.frames) + self.spatial + "c" * bool(self.channels)
        self.params = self.oracle.draw(rng, len(self.spatial), self.dtype)
        if has_param(name, "border"):
            self.params["border"] = list(PAD_MODES)[turn % len(PAD_MODES)]
            self.params |= {"fill": 3} if self.params["border"] == "constant" else {}
        if rng.random() < 0.25:  # the rarer pairings: an integrated GPU, and 64-bit indices
            shape = str(rng.choice([shape.removesuffix(",copy"), f"{shape},wide-index"]))
        self.force = shape

    def array(self, size):
        shape = [n for n in (self.frames, *size, self.channels) if n]
        return make_data(self.rng, shape, self.dtype, self.oracle.data)

    def arrays(self):
        return map(self.array, SIZES[len(self.spatial)])

    def cut_from(self, scan):
        """A real scan's structure, ties included, in the values that this case takes."""
        noise = self.array(SAMPLE_SIZE[-len(self.spatial) :])
        index = dict(zip(self.axes, np.indices(noise.shape), strict=True))
        t, z, y, x, c = (index.get(axis, 0) for axis in "tzyxc")
        piece = scan[50 + 20 * t + 5 * c + z, 60 + y, 20 + x]
        return np.sort(noise, None)[np.searchsorted(np.sort(piece, None), piece)]

    def params_for(self, size):
        return {key: v(tuple(size)) if callable(v) else v for key, v in self.params.items()}

    def apply(self, source):
        step = source.table if REGISTRY[self.name]["gives_table"] else source.op
        params = self.params_for(source.info.shape[bool(self.frames) :][: len(self.spatial)])
        for key, value in params.items():
            if np.ndim(value) > len(self.spatial):
                params[key] = image(value, self.spatial + "c")
        return step(self.name, **params)

    def expect(self, a):
        params = self.params_for(a.shape[bool(self.frames) :][: len(self.spatial)])
        if self.oracle.whole:
            told = {"axes": self.axes} if self.oracle.told_axes else {}
            return self.oracle.expect(a, **told, **params)
        frames = a if self.frames else a[None]
        parts = [
            [self.oracle.expect(part, **params) for part in np.moveaxis(frame, -1, 0)]
            for frame in (frames if self.channels else frames[..., None])
        ]
        if REGISTRY[self.name]["gives_table"]:
            rows = [part for frame in parts for part in frame]
            return {key: np.concatenate([row[key] for row in rows]) for key in rows[0]}
        result = np.stack([np.stack(frame, -1) if self.channels else frame[0] for frame in parts])
        return result if self.frames else result[0]


def check_poisoned(case, a, box, expected):
    """Nothing outside the region that a box declares has any bearing on it."""
    source = image(a, case.axes)
    try:
        region = case.apply(source).needs(source, box)
    except Error as error:
        assert "is global" in str(error)
        return
    poisoned = np.full_like(a, np.nan if a.dtype.kind == "f" else 77)
    kept = np.ix_(*(np.r_[part] % n for part, n in zip(region, a.shape, strict=False)))  # may wrap
    poisoned[kept] = a[kept]
    assert_same_bits(engine(case.force).get(case.apply(image(poisoned, case.axes)), box), expected)


def check_tiled(case, a, expected, untiled):
    """In the least memory that will do, which makes the smallest tiles, and in a little more."""
    least = least_memory(case.force, case.apply(image(a, case.axes)))
    assert least <= untiled
    for memory in (least, int((least * untiled) ** 0.5)):
        result = case.apply(image(a, case.axes))
        with within(memory, case.force) as on:
            assert on.run(result).peak_device_bytes <= memory
        if isinstance(expected, dict):
            for key, column in on.columns(result).items():
                assert_close(column, expected[key], 1e-6 * (column.dtype.kind == "f"), name=key)
        elif case.oracle.sums:
            assert_close(on.get(result), expected, case.oracle.tolerance)
        else:
            assert_same_bits(on.get(result), expected)
    if case.name in WHOLE or a.ndim == 1 + bool(case.frames) + bool(case.channels):
        return
    assert least < untiled or case.name in SOMETIMES_WHOLE


def test_every_operation_has_an_oracle():
    assert sorted(ORACLES) == sorted(REGISTRY)


@pytest.mark.parametrize(
    ("name", "shape", "number"),
    [(name, shape, n) for name in REGISTRY for shape in SHAPES for n in range(case_count(name))],
)
def test_against_oracle(name, shape, number, request):
    case = Case(name, shape, number)
    print(case.force, case.dtype, case.axes, case.params)
    on = engine(case.force)
    arrays = case.arrays()
    if (shape, number) == (SHAPES[0], 0) and os.environ.get("VOXCL_SAMPLES"):
        arrays = [case.cut_from(read_scan(request.getfixturevalue("samples"))), *arrays]
    for a in arrays:
        result, expected = case.apply(image(a, case.axes)), case.expect(a)
        request = Request(on, [result])
        planned = planned_memory(request)
        assert 0 < request.run().peak_device_bytes <= planned
        if isinstance(expected, dict):
            found = on.columns(result)
            for key, column in expected.items():
                assert_close(found[key], column, case.oracle.tolerance, name=key)
            continue

        found = on.get(result)
        assert found.dtype == expected.dtype
        assert_close(found, expected, case.oracle.tolerance, np.abs(a.astype(float)).max())

        # A box alone has the same bits, though only its region is computed.
        corners = [
            sorted(case.rng.integers(0, n, 2))
            for n in found.shape[: len(result.info.axes.strip("c"))]
        ]
        box = tuple(slice(low, high + 1) for low, high in corners)
        assert_same_bits(on.get(case.apply(image(a, case.axes)), box), found[box])
        check_poisoned(case, a, box, found[box])
    check_tiled(case, a, found, planned)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", REGISTRY)
def test_fused_equals_unfused(name, shape):
    case = Case(name, shape, 0)
    a = list(case.arrays())[-1]
    results, launches = [], []
    for fuse in (True, False):
        on = engine(case.force, fuse)
        result = case.apply(image(a, case.axes).op("invert").op("invert"))
        if not REGISTRY[name]["gives_table"]:
            result = result.op("cast", type="float16").op("invert")
        launches.append(on.run(result).launches)
        results.append(
            on.columns(result) if REGISTRY[name]["gives_table"] else {"": on.get(result)}
        )
    assert launches[0] < launches[1]
    for key, fused in results[0].items():
        assert_same_bits(fused, results[1][key])
