"""The benchmark: `python -m bench`. It measures the build that VOXCL_BUILD names."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("VOXCL_BUILD", ROOT / "build"))
sys.path.insert(0, str(BUILD / "python"))
