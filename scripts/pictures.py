"""Runs each recipe of docs/recipes.md on a generated image, and saves its pictures.

The voxcl command must be on the PATH.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from scripts.scenes import SCENES

DOCS = Path(__file__).resolve().parents[1] / "docs"

# What an input goes through to be shown as its result is.
BEFORE = {"moving": "merge b=fixed.nii.gz", "spots": "project", "angio": "project"}


def recipes() -> dict[str, tuple[str, str]]:
    """Each recipe's input and command, by that input's stem."""
    pattern = r"^```sh\n(voxcl run ((\w+)\S+) .*?)^```"
    found = re.findall(pattern, (DOCS / "recipes.md").read_text("utf-8"), re.M | re.S)
    return {stem: (source, command) for command, source, stem in found}


def main() -> None:
    for name, (source, command) in recipes().items():
        with tempfile.TemporaryDirectory() as folder:
            SCENES[name](Path(folder))
            script = f"""{command}
                voxcl run {source} {BEFORE.get(name, "")} preview -o "$0/{name}-input.jpg"
                voxcl run {name}.png -o "$0/{name}.jpg" """
            subprocess.run(["sh", "-ec", script, DOCS / "pictures"], cwd=folder, check=True)


if __name__ == "__main__":
    main()
