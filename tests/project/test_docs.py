"""What the manual shows is what happens."""

import os
import re
import subprocess

import nibabel as nib
import numpy as np
import pytest

PHANTOM = ["phantom", "-o", "nuclei.nii.gz", "count=40"]  # as in the README


def blocks(path, language):
    return re.findall(rf"^```{language}\n(.*?)^```", path.read_text("utf-8"), re.M | re.S)


def compile_c(root, build, source, program):
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-I", root / "include"]
    library = ["-L", build, "-lvoxcl", f"-Wl,-rpath,{build}"]
    command = ["cc", *flags, "-x", "c", "-", *library, "-o", program]
    subprocess.run(command, input=source, text=True, check=True)


@pytest.mark.parametrize(
    "page",
    ["README.md", "docs/command.md", "docs/kernels.md", "docs/large-images.md", "docs/zarr.md"],
)
def test_the_commands_run(root, build, voxcl, tmp_path, page):
    (tmp_path / "build").symlink_to(build)
    (tmp_path / "scans").mkdir()
    for name in ("scan.nii.gz", "scans/a.nii.gz"):
        voxcl("phantom", "-o", name, "size=48,40,24", "count=2")
    script = "".join(b for b in blocks(root / page, "sh") if re.search("voxcl (run|batch)", b))
    env = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-e", "-c", script], cwd=tmp_path, env=env, check=True)
    outputs = [name.format(stem="a") for name in re.findall(r" -o '?([^'\s]+)", script)]
    assert outputs and all((tmp_path / name).exists() for name in outputs)


@pytest.mark.parametrize(
    ("page", "phantom"), [("README.md", "nuclei.nii.gz"), ("docs/python.md", "nuclei.tif")]
)
def test_the_python_examples_run(root, voxcl, tmp_path, monkeypatch, page, phantom):
    script = "".join(blocks(root / page, "python"))
    voxcl("phantom", "-o", phantom, "size=96,80,24", "count=5")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(script, names)
    assert names["labels"].values == {"count": 5}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere(root):
    links = [
        (page.parent / (target or page.name), anchor)
        for page in [root / "README.md", *root.glob("docs/*.md")]
        for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8"))
    ]
    assert links and [path for path, _ in links if not path.exists()] == []
    assert [
        (path, anchor) for path, anchor in links if anchor and anchor not in anchors(path)
    ] == []


def test_the_c_example_labels_the_phantom(root, build, voxcl, tmp_path):
    source = blocks(root / "docs/c.md", "c")[0]
    assert source == (root / "examples/segment.c").read_text()
    compile_c(root, build, source, tmp_path / "segment")

    voxcl(*PHANTOM)
    subprocess.run(["./segment", "nuclei.nii.gz", "labels.nii"], cwd=tmp_path, check=True)
    assert np.asanyarray(nib.load(tmp_path / "labels.nii").dataobj).max() == 40

    voxcl(
        "run",
        "nuclei.nii.gz",
        *["gaussian", "sigma=1.5", "otsu", "opening", "radius=1", "label", "-o", "same.nii"],
    )
    assert (tmp_path / "same.nii").read_bytes() == (tmp_path / "labels.nii").read_bytes()

    done = subprocess.run(["./segment", "missing.nii", "x.nii"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 1 and b"missing.nii" in done.stderr


def test_the_c_fragments_work(root, build, tmp_path):
    threshold, painting, request = blocks(root / "docs/c.md", "c")[1:]
    source = f"""
        #include <stdio.h>
        #include <voxcl/voxcl.h>
        int main(void) {{
            voxcl_image *ct = voxcl_read("ct.npy", NULL), *scan = ct;
            {threshold}
            voxcl_image *labels = bone;
            {request}
            {painting}
            return voxcl_write(voxcl_default_engine(), classes, "classes.npy") != VOXCL_OK;
        }}"""
    compile_c(root, build, source, tmp_path / "program")
    np.save(tmp_path / "ct.npy", np.array([[199, 200, 0], [0, 300, 5]], np.int16))
    subprocess.run(["./program"], cwd=tmp_path, check=True)
    assert np.genfromtxt(tmp_path / "objects.csv", delimiter=",", names=True)["mean"] == 250
    assert nib.load(tmp_path / "labels.nii.gz").get_fdata().sum() == 2
    assert np.load(tmp_path / "classes.npy").tolist() == [[0, 0.5, 0], [0, 0.5, 0]]


def test_the_kernel_in_c_doubles_the_phantom(root, build, voxcl, tmp_path):
    (source,) = blocks(root / "docs/kernels.md", "c")
    compile_c(root, build, source, tmp_path / "scale")
    voxcl(*PHANTOM)
    subprocess.run(["./scale", "nuclei.nii.gz", "twice.nii"], cwd=tmp_path, check=True)
    given, found = (
        nib.load(tmp_path / name).get_fdata() for name in ("nuclei.nii.gz", "twice.nii")
    )
    assert given.any() and np.array_equal(found, 2 * given)


def test_the_operations_in_the_architecture_compile(root):
    sources = blocks(root / "docs/architecture.md", "c")
    assert len(sources) == 4
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-I", root / "include", "-I", root / "src"]
    for source in sources:
        command = ["cc", *flags, "-fsyntax-only", "-x", "c", "-"]
        subprocess.run(command, input=source, text=True, check=True)
