"""The kernels under Oclgrind, which checks each access and barrier. It exits with 0 regardless, so
its log is the verdict."""

import json
import os
import subprocess

import numpy as np
import pytest
from engines import SHAPES

CHAIN = """run a.npy gaussian sigma=0.5 border=mirror otsu closing radius=1 label connectivity=full
    -o labels.npy measure intensity=@input from input erode radius=34,0,0 shape=box border=wrap
    invert stats"""


def test_the_log_shows_a_planted_fault(tmp_path):
    (tmp_path / "fault.cl").write_text("kernel void fault(global int *a) { a[4] = 1; }")
    (tmp_path / "fault.sim").write_text("fault.cl\nfault\n1 1 1\n1 1 1\n<size=16 fill=0>\n")
    subprocess.run(["oclgrind-kernel", "--log", "log", "fault.sim"], cwd=tmp_path, check=True)
    assert "Invalid write" in (tmp_path / "log").read_text()


@pytest.mark.parametrize("shape", SHAPES)
def test_kernels_stay_in_bounds(voxcl, tmp_path, shape):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).integers(0, 99, (2, 3, 37), np.int16))
    expected, labels = voxcl.json(*CHAIN.split()), np.load(tmp_path / "labels.npy")
    simulated = subprocess.run(
        ["oclgrind", "--log", "log", voxcl.path, *CHAIN.split(), "--device=oclgrind", "--json"],
        cwd=tmp_path,
        env={**os.environ, "VOXCL_FORCE": shape},
        stdout=subprocess.PIPE,
        check=True,
    )
    assert (tmp_path / "log").read_text() == ""
    np.testing.assert_array_equal(np.load(tmp_path / "labels.npy"), labels)
    assert json.loads(simulated.stdout)["steps"][:-1] == expected["steps"][:-1]


def test_no_kernel_has_a_variadic_macro(root):
    """PoCL takes them, but OpenCL C 1.2 and NVIDIA's compiler do not."""
    kernels = list(root.glob("src/**/*.cl"))
    assert kernels
    assert [path.name for path in kernels if "__VA_ARGS__" in path.read_text()] == []
