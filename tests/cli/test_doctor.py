"""voxcl doctor passes a sound machine, and names the fault in each broken one."""

import os
from pathlib import Path

import pytest


@pytest.fixture
def doctor(voxcl):
    """Each check's result and text by its name, on the device under test."""

    def run(status, **env):
        device = os.environ.get("VOXCL_DEVICE") or 0
        report = voxcl.json("doctor", "--device", device, status=status, env=env)
        assert report["ok"] == (status == 0)
        return {check["name"]: check for check in report["checks"]}

    return run


@pytest.fixture
def unsound(doctor, build):
    """The checks of the device, under a layer that breaks it. New memory is zeroed, so that what an
    idle kernel leaves is the same in every run."""

    def run(fault):
        layer = str(build / "tests/libunsound_layer.so")
        checks = doctor(1, OPENCL_LAYERS=layer, UNSOUND=fault, MALLOC_PERTURB_="255")
        return {name: check for name, check in checks.items() if check["device"] is not None}

    return run


def with_result(checks, result):
    return {name for name, check in checks.items() if check["result"] == result}


def test_a_sound_device_passes_and_an_unsound_one_fails(doctor, unsound):
    """One test, so that no second worker waits for the same compiles."""
    checks = doctor(0)
    assert with_result(checks, "ok") == set(checks)
    assert {"TIFF", "JPEG 2000"} <= set(checks["formats"]["text"].split(", "))
    assert os.environ["VOXCL_CACHE_DIR"] in checks["cache"]["text"]

    checks = unsound("idle")
    assert with_result(checks, "ok") == {"compiler"} and len(checks) > 15
    assert "calc is wrong in" in checks["points"]["text"]

    checks = unsound("summarise")
    assert checks["sums"]["result"] == "failed" and "crashed" in checks["sums"]["text"]
    assert checks["histograms"]["result"] == "ok"


def test_a_broken_compiler_is_named(unsound):
    checks = unsound("compiler")
    assert with_result(checks, "skipped") == set(checks) - {"compiler"}
    assert "CL_BUILD_PROGRAM_FAILURE" in checks["compiler"]["text"]


def test_without_a_driver_it_says_what_to_install(voxcl, no_driver):
    done = voxcl("doctor", env=no_driver, status=1)
    text = " ".join(done.stdout.split())
    assert f"no .icd file in {no_driver['OCL_ICD_VENDORS']}" in text
    assert "apt install pocl-opencl-icd" in text and "1 of the checks failed" in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("libgone.so.1\n", "libgone.so.1: cannot open shared object file"),
        ("libm.so.6\n", "libm.so.6 is not an OpenCL driver"),
        ("libpocl.so.2\r\n", "carriage return"),
        ("", "names no library"),
    ],
)
@pytest.mark.parametrize("named", ["", "vendor.icd"])
def test_a_broken_driver_is_named(doctor, no_driver, content, cause, named):
    folder = Path(no_driver["OCL_ICD_VENDORS"])
    (folder / "vendor.icd").write_bytes(content.encode())
    check = doctor(1, **{**no_driver, "OCL_ICD_VENDORS": f"{folder}/{named}"})["vendor.icd"]
    assert check["result"] == "failed"
    assert cause in check["text"] and str(folder / "vendor.icd") in check["text"]


def test_caches_that_cannot_be_made_are_named(doctor, only_pocl):
    nowhere = {
        "TMPDIR": "/dev/null",
        "POCL_CACHE_DIR": "/dev/null/pocl",
        "VOXCL_CACHE_DIR": "/dev/null/voxcl",
    }
    checks = doctor(1, **only_pocl, **nowhere)
    assert checks["pocl.icd"]["result"] == "ok"
    assert checks["cache"]["result"] == "warning" and "/dev/null/voxcl" in checks["cache"]["text"]
    assert checks["devices"]["result"] == "failed" and "POCL_CACHE_DIR" in checks["devices"]["text"]


def test_an_absent_device_is_a_failure(voxcl):
    checks = voxcl.json("doctor", "--device", "absent", status=1)["checks"]
    assert "no device matches 'absent'" in checks[-1]["text"]
