"""The window as a process of its own, from start to exit."""

import subprocess
import sys

import pytest

# A plugin that the window lists but must not run, and a script that quits once there is a picture.
PLUGIN = """
import sys
assert "qtpy" not in sys.modules
from hpst_desktop.plugin import *
@hookimpl
def hpst_samples(): return [Sample("mine", "Mine.", lambda: Flow.from_arrays([[0, 0], [1, 0], [0, 1]], [[1, 0]] * 3))]
"""
QUITTING = """
import sys
from hpst_desktop.qt import launch
def run(*given):
    application, window = launch.start(*given)
    viewer = window.bench.viewer
    def drawn():
        early = {"pyqtgraph", "scipy", "numba", "polars", "optuna", "hpst_desktop.workbench.training"} & set(sys.modules)
        print("drew", len(viewer.frame.main.flow), len(viewer.steps), "after importing", sorted(early), flush=True)
        window.close()
    viewer.drawn.connect(drawn)
    application.exec()
"""


@pytest.mark.parametrize(
    ("code", "drawn"),
    [
        ("import sys, quitting; from hpst_desktop.cli.main import main; quitting.launch.launch = quitting.run\n"
         "sys.exit(main(['--plugin', 'mine.py', 'view', 'mine']))", "drew 3 1"),
        ("import os, sys, hpst_desktop as hpst; from hpst_desktop.worker import Worker; sys.path.append(os.getcwd())\n"
         "Worker().call('quitting:run', hpst.read_series('wake'), {})", "drew 3024 80 after importing []"),
    ],
    ids=["a plugin's sample from the command line", "a series from Python"],
)  # fmt: skip
def test_it_starts_draws_and_ends_cleanly(code, drawn, home, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "quitting.py").write_text(QUITTING)
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert (done.returncode, drawn in done.stderr, "Traceback" in done.stderr) == (0, True, False), done.stderr
