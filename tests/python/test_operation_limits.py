"""Parameters past a limit are refused before any work, and values at one come out right."""

import numpy as np
import pytest
from engines import assert_close, engine

from bench.library import Error, image


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("erode radius=16385", "0 to 16384"),
        ("gaussian sigma=4097", "0 to 4096"),
        ("gaussian sigma=4096 truncate=5", "0 to 16384"),
        ("median radius=2048", "1 to 16777216"),
        ("bilateral sigma=4096 sigma_range=1", "1 to 16777216"),
        ("pad after=1000000000001", "0 to 1000000000000"),
        ("pad after=1000000000", "2^56 bytes"),
        ("resample spacing=1e-9", "2^56 bytes"),
        ("diffusion iterations=10001", "0 to 10000"),
        ("frangi scales=" + ",".join("1" * 65), "1 to 64"),
        ("histogram bins=16777217", "1 to 16777216"),
        ("calc expr=" + "a+" * 257 + "a", "256 operations"),
    ],
    ids=lambda text: text[:30],
)
def test_past_a_limit_is_refused_with_that_limit(voxcl, tmp_path, no_driver, words, limit):
    np.save(tmp_path / "a.npy", np.zeros((3, 5), np.float32))
    assert limit in voxcl("run", "a.npy", *words.split(), status=2, env=no_driver).stderr


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("mask", {"mask": np.ones((3, 5))}),
        ("pad", {"after": 1, "border": "constant"}),
        ("median", {"radius": 1, "border": "constant"}),
        ("erode", {"radius": 1, "border": "constant"}),
        ("top_hat", {"radius": 1, "border": "constant"}),
        ("resample", {"size": 9, "interpolation": "nearest"}),
    ],
)
def test_an_operation_that_keeps_the_type_refuses_a_fill_outside_it(name, params):
    assert image(np.ones((3, 5), np.uint8)).op(name, fill=255, **params).lazy.dtype == np.uint8
    for fill in (256, -1, 0.5, "nan"):
        with pytest.raises(Error, match=f"fill: uint8 cannot hold {fill}; start with cast"):
            image(np.ones((3, 5), np.uint8)).op(name, fill=fill, **params)
        image(np.ones((3, 5), np.float32)).op(name, fill=fill, **params)


@pytest.mark.parametrize("signs", [[1], [1, 1, -1]])
def test_stats_of_the_largest_floats_without_float64(signs):
    rng = np.random.default_rng(0)
    a = (rng.uniform(2e38, 3.4e38, (50, 70)) * rng.choice(signs, (50, 70))).astype(np.float32)
    found = engine("no-double").columns(image(a).table("stats"))
    for name in ("mean", "std", "sum"):
        assert_close(found[name], [getattr(a.astype(float), name)()], 1e-6, name=name)
