"""The command never reports success for output that was lost. test_io_commit.c has the files' own
protocol, under every fault."""

import os
import re
import resource

import numpy as np
import pytest

PRINTING = [
    "--version",
    "help",
    "help gaussian",
    "ops",
    "ops --json",
    "info a.npy",
    "info a.npy --json",
    "devices",
    "run a.npy stats",
    "run a.npy histogram bins=5000",
    "run a.npy stats --json",
    "run a.npy stats --explain",
    "batch a.npy -- stats",
    "batch a.npy -- stats --json",
]


@pytest.fixture(autouse=True)
def picture(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((90, 110), np.uint8))


def files_of_at_most(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("words", PRINTING)
def test_lost_standard_output_is_a_failure(voxcl, words):
    with open("/dev/full", "w") as full:
        message = voxcl(*words.split(), stdout=full, status=1).stderr
    assert "standard output: No space left" in message

    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert voxcl(*words.split(), stdout=pipe, status=1).stderr == ""

    closed = voxcl(*words.split(), preexec_fn=lambda: os.close(1), status=1)
    assert "standard output: Bad file descriptor" in closed.stderr


def test_standard_output_past_a_size_limit_is_a_failure(voxcl, tmp_path):
    with open(tmp_path / "ops.json", "w") as file:
        done = voxcl("ops", "--json", stdout=file, preexec_fn=files_of_at_most(5000), status=1)
    assert "standard output: File too large" in done.stderr


def test_no_note_goes_into_a_file_when_standard_error_is_closed(voxcl, tmp_path):
    """The input would take descriptor 1, and the output 2."""
    np.save(tmp_path / "half.npy", np.ones((3, 5), np.float16))
    assert "loses nothing" in voxcl("run", "half.npy", "-o", "usual.nii").stderr
    voxcl("run", "half.npy", "-o", "b.nii", "-o", "c.nii", preexec_fn=lambda: os.closerange(1, 3))
    assert (tmp_path / "b.nii").read_bytes() == (tmp_path / "usual.nii").read_bytes()


@pytest.mark.parametrize("command", ["run a.npy", "batch a.npy --"])
def test_one_output_that_fails_keeps_back_the_others(voxcl, tmp_path, command):
    (tmp_path / "small.jpg").write_text("old")
    words = [*command.split(), "-o", "small.jpg", "-o", "large.mhd"]
    done = voxcl(*words, preexec_fn=files_of_at_most(9899), status=1)
    assert "large.mhd" in done.stderr and "File too large" in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["a.npy", "small.jpg"]
    assert (tmp_path / "small.jpg").read_text() == "old"


@pytest.mark.parametrize(
    ("ending", "name"),
    [(".tif", "ImageJ's TIFF"), (".mrc", "MRC"), (".mgz", "MGH"), (".png", "PNG")],
)
@pytest.mark.parametrize(("value", "role"), [(0.1, "intensity"), (2**40 + 1, "labels")])
def test_a_refused_type_names_the_format_and_endings_that_keep_it(
    voxcl, tmp_path, ending, name, value, role
):
    array = np.full((3, 5), value)
    np.save(tmp_path / "wide.npy", array)
    words = ["run", "wide.npy", "--role", role, "-o"]
    message = voxcl(*words, f"b{ending}", status=1).stderr
    assert f"{name} cannot hold" in message
    advised = re.findall(r" (\.[a-z.]+)", message)
    assert advised
    for other in advised:
        voxcl(*words, f"b{other}")
        voxcl("run", f"b{other}", "-o", "back.npy")
        assert np.array_equal(np.load(tmp_path / "back.npy"), array)
