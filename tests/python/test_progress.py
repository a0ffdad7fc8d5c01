"""The progress bar on a terminal, and stopping long work with a signal."""

import contextlib
import os
import pty
import select
import signal
import subprocess

import numpy as np
import pytest

# Each radius compiles a kernel of its own, so this is long work on any device. It never finishes.
LONG_CHAIN = [word for n in range(400) for word in ("gaussian", f"sigma={1 + n % 40 / 4}")]


def read_terminal(terminal, until=None):
    """Reads up to `until`, or until the command closes its end."""
    seen = b""
    with contextlib.suppress(OSError):  # how Linux reports the end
        while not (until and until in seen) and select.select([terminal], [], [], 120)[0]:
            if not (chunk := os.read(terminal, 4096)):
                break
            seen += chunk
    return seen


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_long_work_shows_a_bar_and_stops_cleanly(voxcl, tmp_path, tmp_path_factory, number):
    np.save(tmp_path / "a.npy", np.zeros((64, 256, 256), np.float32))
    (tmp_path / "last.npy").write_text("what was here before")
    terminal, other_end = pty.openpty()
    with subprocess.Popen(
        [voxcl.path, "run", "a.npy", "-o", "first.npy", *LONG_CHAIN, "-o", "last.npy"],
        cwd=tmp_path,
        env={**os.environ, "TERM": "xterm", "VOXCL_CACHE_DIR": tmp_path_factory.mktemp("cache")},
        stderr=other_end,
        # A shell has its background jobs ignore SIGINT, and the command would respect that.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        os.close(other_end)
        bar = read_terminal(terminal, until=b"%")
        process.send_signal(number)
        rest = read_terminal(terminal)
    os.close(terminal)

    assert bar.startswith(b"\r[") and b"%" in bar
    assert process.returncode == 1
    assert b"\r\x1b[Kvoxcl: interrupted" in rest
    assert sorted(os.listdir(tmp_path)) == ["a.npy", "last.npy"]
    assert (tmp_path / "last.npy").read_text() == "what was here before"
