"""The machine that the benchmark runs on."""

import json
import os
import subprocess
from typing import Any

from bench.library import BUILD, Engine


def default_device() -> dict[str, Any]:
    name = Engine().device
    # The Khronos loader has now cut this short in place, which would hide drivers from others.
    if drivers := os.environ.get("OCL_ICD_FILENAMES"):
        os.environ["OCL_ICD_FILENAMES"] = drivers
    listed = subprocess.check_output([BUILD / "voxcl", "devices", "--json"])
    devices: list[dict[str, Any]] = json.loads(listed)
    return next(device for device in devices if device["name"] == name)
