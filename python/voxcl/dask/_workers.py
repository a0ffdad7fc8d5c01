"""One engine for each worker, and a different device for each where the machine has several."""

from __future__ import annotations

import fcntl
import os
import sys
import tempfile
import threading
from pathlib import Path

import voxcl
from voxcl._engine import has_engine

_MOST_WORKERS = 4096
_choosing = threading.Lock()


def _in_worker() -> bool:
    try:
        sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return False
    return True


def _rank() -> int:
    """The lowest number that no other worker on this machine holds, as a lock on that byte of a
    file. The file stays open, so the number is free again exactly when this process ends."""
    path = Path(tempfile.gettempdir(), f"voxcl-workers-{os.getuid()}")
    try:
        file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    except OSError:
        return os.getpid()
    for rank in range(_MOST_WORKERS):
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, rank)
        except OSError:
            continue
        return rank
    return os.getpid()


def _devices() -> list[voxcl.Device]:
    """Those that $VOXCL_DEVICE lists, or else all of the best type: no CPU holds up GPUs."""
    choice = os.environ.get("VOXCL_DEVICE") or "all"
    found = voxcl.devices(choice)
    if choice.lower() in ("gpu", "cpu"):  # which names only the best of that type
        found += [device for device in voxcl.devices() if device not in found]
    elif "VOXCL_DEVICE" in os.environ:
        return found
    return [device for device in found if device.type == found[0].type]


def choose_engine() -> None:
    """Leaves alone an engine that the worker has already, and any process that is no worker."""
    with _choosing:
        if not has_engine() and _in_worker():
            found = _devices()
            voxcl.set_engine(voxcl.Engine(found[_rank() % len(found) if len(found) > 1 else 0]))
