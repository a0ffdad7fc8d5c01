"""What all the tests share: the build, the command, the sample images and the program caches.

VOXCL_BUILD names the build folder, VOXCL_SAMPLES the folder of real images, and VOXCL_DEVICE the
device, as it does for any user.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("VOXCL_BUILD", ROOT / "build")).resolve()

# The Python package comes from the build, here and in any process that a test starts.
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [sys.path[0], os.environ.get("PYTHONPATH")])
)


def pytest_addoption(parser):
    parser.addoption(
        "--keep-caches", action="store_true", help="reuse the programs that the last run compiled"
    )


def pytest_configure(config):
    """A run starts with empty caches. Its workers share ours, so that each program is compiled
    once, but not PoCL's, where they could break each other's builds."""
    caches = BUILD / "caches" / "pytest"
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if not worker and not config.getoption("--keep-caches"):
        shutil.rmtree(caches, ignore_errors=True)
    os.environ["POCL_CACHE_DIR"] = str(caches / f"pocl-{worker or 'main'}")
    os.environ["VOXCL_CACHE_DIR"] = str(caches / "voxcl")
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")  # as the command does
    # A CPU's scratch memory grows with its threads, and the tests of small budgets allow for 16.
    os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", str(min(os.cpu_count(), 16)))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test with a case for each operation gives `make test` a fixed number of them, so that its
    time does not grow with the registry."""
    groups = defaultdict(list)
    for item in items:
        if marker := item.get_closest_marker("sampled"):
            groups[item.function, marker.args[0]].append(item)
    for (_, count), cases in groups.items():
        chosen = {i * len(cases) // count for i in range(count)}
        for index in set(range(len(cases))) - chosen:
            cases[index].add_marker(pytest.mark.extra)


class Command:
    """Runs the voxcl command in one folder."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def __call__(self, *words, status=0, env=None, **options):
        """Checks the exit status and gives the CompletedProcess. `env` adds to the environment."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
        done = subprocess.run(
            [self.path, *map(str, words)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            encoding="utf-8",
            **options,
        )
        assert done.returncode == status, f"voxcl {' '.join(map(str, words))}\n{done.stderr}"
        return done

    def json(self, *words, **options):
        """What the command prints with --json, parsed."""
        return json.loads(self(*words, "--json", **options).stdout)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture
def voxcl(tmp_path):
    """The command, run in the test's own tmp_path: voxcl("info", "a.nii", status=1).stderr."""
    if not (BUILD / "voxcl").is_file():
        pytest.fail(f"there is no {BUILD / 'voxcl'}: run make, or set VOXCL_BUILD")
    return Command(BUILD / "voxcl", tmp_path)


@pytest.fixture(scope="session")
def samples():
    """The folder of real images."""
    folder = os.environ.get("VOXCL_SAMPLES")
    if not folder:
        pytest.skip("VOXCL_SAMPLES does not name a folder of sample images")
    if not Path(folder).is_dir():
        pytest.fail(f"VOXCL_SAMPLES is {folder}, which is not a folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def data(samples):
    """The folder of images for whole analyses, which lies beside the samples."""
    return samples.parent / "data"


@pytest.fixture
def no_driver(tmp_path_factory):
    """Environment variables under which the OpenCL loader finds no driver."""
    return {
        "OCL_ICD_VENDORS": f"{tmp_path_factory.mktemp('vendors')}/",
        "OCL_ICD_FILENAMES": "",
        "VOXCL_EXTRA_DRIVERS": "",
    }


@pytest.fixture
def only_pocl(no_driver):
    """Environment variables under which PoCL is the one driver, whatever else the machine has."""
    return no_driver | {"OCL_ICD_VENDORS": "pocl.icd"}


@pytest.fixture(autouse=True)
def fresh_random_numbers(request):
    """Starts a module's `rng` afresh, so that a test's data do not depend on which ran before."""
    if rng := getattr(request.module, "rng", None):
        rng.bit_generator.state = type(rng.bit_generator)(0).state


@pytest.fixture(autouse=True)
def whole_driver_list():
    """The Khronos loader cuts this variable short in place, which would hide drivers from any
    process that a later test starts."""
    if drivers := os.environ.get("OCL_ICD_FILENAMES"):
        os.environ["OCL_ICD_FILENAMES"] = drivers
