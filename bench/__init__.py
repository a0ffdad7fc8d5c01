"""The benchmark: `python -m bench`. It measures the build that VOXCL_BUILD names."""

import os
import sys
from pathlib import Path

BUILD = Path(os.environ.get("VOXCL_BUILD", Path(__file__).resolve().parents[1] / "build"))
sys.path.insert(0, str(BUILD / "python"))
