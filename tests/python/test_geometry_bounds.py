"""The geometry's kernels under Oclgrind. They index memory by computed positions, many of them
outside the image."""

import os
import subprocess

import numpy as np
import pytest
from engines import SHAPES, assert_close

CHAIN = """run a.npy pad before=3,1,0 after=1 border=mirror flip axis=x slice x=2:-2 y=1:-1 z=:-1
    as moving demons fixed=@input iterations=2 as field slice x=::-2 -o field.npy
    from moving warp field=@field interpolation=cubic -o warped.npy
    from moving resample transform=1,0.3,0,-2;0.1,1,0,0;0,0.4,1,0;-0.1,0,0,1 -o turned.npy"""


@pytest.mark.parametrize("shape", SHAPES)
def test_kernels_stay_in_bounds(voxcl, tmp_path, shape):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).integers(0, 99, (2, 3, 19), np.int16))
    paths = [tmp_path / f"{name}.npy" for name in ("field", "warped", "turned")]
    voxcl(*CHAIN.split())
    expected = [np.load(path) for path in paths]
    subprocess.run(
        ["oclgrind", "--log", "log", voxcl.path, *CHAIN.split(), "--device=oclgrind"],
        cwd=tmp_path,
        env={**os.environ, "VOXCL_FORCE": shape},
        check=True,
    )
    assert (tmp_path / "log").read_text() == ""
    for path, values in zip(paths, expected, strict=True):
        assert_close(np.load(path), values, 1e-5)
