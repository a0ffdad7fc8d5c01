"""voxcl run: how a chain's words fit together, and what it prints."""

import csv
import io
import json
import os

import nibabel as nib
import numpy as np
import pytest
from scipy import ndimage as ndi


@pytest.fixture(autouse=True)
def image(tmp_path):
    """a.npy, which every chain here starts from."""
    pixels = np.random.default_rng(1).integers(0, 256, (9, 14, 21), dtype=np.uint8)
    np.save(tmp_path / "a.npy", pixels)
    return pixels


def run(voxcl, words, **options):
    return voxcl("run", "a.npy", *words.split(), **options)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_an_output_saves_the_image_so_far(voxcl, tmp_path, image):
    done = run(voxcl, "-o 0.npy invert -o 1.npy threshold lower=200 -o 2.npy")
    assert (done.stdout, done.stderr) == ("", "")
    for index, expected in enumerate([image, 255 - image, 255 - image >= 200]):
        np.testing.assert_array_equal(np.load(tmp_path / f"{index}.npy"), expected)


def test_from_returns_to_a_name(voxcl, tmp_path, image):
    run(voxcl, "invert as dark threshold lower=9 -o x.npy from dark -o 1.npy from input -o 0.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "1.npy"), 255 - image)
    np.testing.assert_array_equal(np.load(tmp_path / "0.npy"), image)


@pytest.mark.parametrize("value", ["@input", "@dark", "dark.npy"])
def test_an_image_parameter_is_a_name_or_a_file(voxcl, tmp_path, image, value):
    np.save(tmp_path / "dark.npy", 255 - image)
    done = run(voxcl, f"invert as dark from input threshold lower=200 measure intensity={value}")
    source = image if value == "@input" else 255 - image
    assert [float(row["sum"]) for row in rows(done.stdout)] == [source[image >= 200].sum()]


@pytest.mark.parametrize("value", ["1,2,0;-3,.5,4e0", "k.npy", "k,1.npy"])
def test_a_matrix_is_text_or_a_file(voxcl, tmp_path, image, value):
    kernel = np.array([[1, 2, 0], [-3, 0.5, 4]], np.float32)
    for name in ("k.npy", "k,1.npy"):
        np.save(tmp_path / name, kernel)
    run(voxcl, f"correlate kernel={value} -o out.npy")
    expected = ndi.correlate(image.astype(float), kernel[None], mode="nearest")
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=1e-3)


def test_a_matrix_may_be_a_named_image(voxcl, tmp_path):
    small = np.array([[1, 2, 0], [-3, 0.5, 4]], np.float32)
    np.save(tmp_path / "a.npy", small)
    run(voxcl, "correlate kernel=@input -o out.npy")
    expected = ndi.correlate(small, small, mode="nearest")
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=1e-4)


def test_a_table_leaves_the_image_current(voxcl, tmp_path, image):
    done = run(voxcl, "invert stats -o s.CSV -o out.npy -o s.json")
    assert done.stdout == ""
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), 255 - image)
    total = (255 - image).sum()
    assert float(rows((tmp_path / "s.CSV").read_text())[0]["sum"]) == total
    assert json.loads((tmp_path / "s.json").read_text())[0]["sum"] == total


def test_only_tables_never_saved_are_printed(voxcl, image):
    first, second = run(voxcl, "stats stats -o s.csv invert stats").stdout.split("\n\n")
    assert float(rows(first)[0]["sum"]) == image.sum()
    assert float(rows(second)[0]["sum"]) == (255 - image).sum()


def test_chosen_values_are_noted_unless_quiet(voxcl, image):
    chain = "threshold lower=200 label -o out.npy"
    assert run(voxcl, chain).stderr == f"label: count {ndi.label(image >= 200)[1]}\n"
    assert run(voxcl, chain + " --quiet").stderr == ""


def test_a_time_series_has_a_list_of_values(voxcl, image):
    done = run(voxcl, "--axes tyx threshold lower=200 label -o out.npy --json")
    counts = [ndi.label(frame >= 200)[1] for frame in image]
    assert json.loads(done.stdout)["steps"][1] == {"op": "label", "count": counts}
    assert f"label: count {counts[0]}, {counts[1]}, " in done.stderr


def test_an_image_that_is_not_saved_is_computed_and_noted(voxcl):
    done = run(voxcl, "invert --json")
    assert json.loads(done.stdout)["launches"] > 0
    assert "not saved" in done.stderr and "-o" in done.stderr


def test_the_report_is_all_that_json_prints(voxcl, tmp_path, image):
    report = json.loads(run(voxcl, "otsu -o m.npy label stats -o s.csv stats --json").stdout)
    assert report.pop("device") in [device["name"] for device in voxcl.json("devices")]
    assert report.pop("outputs") == ["m.npy", "s.csv"]
    otsu, label, saved, printed = report.pop("steps")
    mask = image > otsu["threshold"]
    np.testing.assert_array_equal(np.load(tmp_path / "m.npy"), mask)
    assert label == {"op": "label", "count": ndi.label(mask)[1]}
    assert saved == {"op": "stats"}
    assert printed["table"][0]["max"] == label["count"]
    assert min(report.pop(key) for key in ("seconds", "launches", "tiles", "peak_device_bytes")) > 0
    assert set(report) == {"compiled", "uploaded_bytes", "downloaded_bytes", "warnings"}


def test_a_warm_cache_compiles_nothing_for_a_new_size_or_threshold(voxcl, tmp_path):
    cache = {"VOXCL_CACHE_DIR": str(tmp_path / "cache")}
    np.save(tmp_path / "b.npy", np.zeros((11, 17, 30), np.uint8))
    assert voxcl.json("run", "a.npy", "threshold", "lower=200", env=cache)["compiled"] > 0
    assert voxcl.json("run", "b.npy", "threshold", "lower=90", env=cache)["compiled"] == 0


@pytest.mark.parametrize(
    "name", ['"a\\b"\t\n\x01é€𝄞.npy'.encode(), b"\xff\xc0 \xe9 \xed\xa0\x80 \xf4\x90.npy"]
)
def test_any_file_name_is_valid_in_the_report(voxcl, tmp_path, name):
    report = voxcl.json("run", "a.npy", "-o", os.fsdecode(name))
    assert report["outputs"] == [name.decode(errors="replace")]
    assert (tmp_path / os.fsdecode(name)).exists()


def test_explain_prints_the_plan_and_runs_nothing(voxcl, tmp_path):
    chain = "gaussian sigma=1 threshold lower=9 -o out.npy --explain"
    plan = run(voxcl, chain).stdout
    assert "gaussian" in plan and "threshold" in plan
    assert json.loads(run(voxcl, chain + " --json").stdout) == {"plan": plan, "warnings": []}
    assert os.listdir(tmp_path) == ["a.npy"]


def test_no_fuse_launches_each_operation(voxcl):
    chain = "invert threshold lower=200 -o out.npy --json"
    assert json.loads(run(voxcl, chain).stdout)["launches"] == 1
    assert json.loads(run(voxcl, chain + " --no-fuse").stdout)["launches"] == 2


def test_profile_lists_the_kernels(voxcl, image):
    (kernel,) = json.loads(run(voxcl, "invert -o out.npy --profile --json").stdout)["kernels"]
    assert (kernel["stage"], kernel["launches"], kernel["bytes"]) == ("invert", 1, 2 * image.size)
    done = run(voxcl, "invert -o out.npy --profile")
    assert done.stdout == "" and "GB/s" in done.stderr and kernel["kernel"] in done.stderr


def test_budgets_cut_the_work_into_tiles_and_change_nothing(voxcl, tmp_path):
    array = np.random.default_rng(0).integers(0, 256, (96, 200, 300), np.uint8)
    np.save(tmp_path / "b.npy", array)
    words = ["run", "b.npy", "invert", "-o", "out.npy"]
    for more, env in (
        (["--memory", "1MiB"], {"VOXCL_MEMORY": "1GiB"}),
        (["--memory=1M", "--host-memory", "4 MiB"], {}),
        ([], {"VOXCL_MEMORY": "1MiB"}),
    ):
        report = voxcl.json(*words, *more, env=env)
        assert report["tiles"] > 1 and report["peak_device_bytes"] <= 1 << 20
        np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), ~array)


@pytest.mark.parametrize("option", ["--memory", "--host-memory"])
def test_a_budget_that_cannot_do_is_explained(voxcl, tmp_path, option):
    for size in ("much", "0", "-1"):
        assert option in run(voxcl, f"invert {option}={size}", status=2).stderr
    # A GPU needs none of the host's budget for a file that it can stream.
    refusal = run(voxcl, f"invert -o out.npy {option} 1 --device cpu", status=1)
    assert "at least" in refusal.stderr
    assert os.listdir(tmp_path) == ["a.npy"]


def test_a_trace_has_the_kernels(voxcl, tmp_path):
    assert run(voxcl, "invert -o out.npy --trace t.json").stderr == ""
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert any(event["ph"] == "X" and "invert" in str(event) for event in events)
    for name in ("a.npy", "./out.npy"):
        assert name.strip("./") in run(voxcl, f"invert -o out.npy --trace {name}", status=2).stderr


def test_the_device_option_beats_the_environment(voxcl):
    device = next(device for device in voxcl.json("devices") if device["default"])
    done = run(voxcl, f"invert --device {device['index']} --json", env={"VOXCL_DEVICE": "absent"})
    assert json.loads(done.stdout)["device"] == device["name"]


def test_conversion_needs_no_driver(voxcl, tmp_path, image, no_driver):
    run(voxcl, "--spacing 0.5,2,3mm -o out.nii.gz", env=no_driver)
    written = nib.load(tmp_path / "out.nii.gz")
    assert written.header.get_zooms() == (0.5, 2, 3)
    np.testing.assert_array_equal(np.asanyarray(written.dataobj).T, image)
