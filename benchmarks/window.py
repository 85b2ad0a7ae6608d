"""The window beside plain PyVista: the start, and switching field, moving the threshold and stepping time.

It needs a display: xvfb-run -s "-screen 0 1366x768x24" python benchmarks/window.py [SAMPLES]
Each figure runs from the request to the finished frame. The series is in memory, so that no disk is timed.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import hpst_desktop as hpst
from hpst_desktop.plugin import Mesh, grid_cells
from hpst_desktop.workbench.events import Event
from measuring import median_seconds

OUR_START = """
import os
from hpst_desktop.cli.main import main
from hpst_desktop.qt import launch
def first_frame(*given):
    application, window = launch.start(*given)
    window.desk.canvas.frameSwapped.connect(lambda: window.bench.viewer.frame and os._exit(0))
    application.exec()
launch.launch = first_frame
main(["view", "wake"])
"""
BARE_START = """
import os, sys
import pyvista as pv
from pyvistaqt import QtInteractor
from qtpy.QtWidgets import QApplication
application = QApplication([])
plotter = QtInteractor()
plotter.resize(1350, 730)
plotter.add_mesh(pv.read(sys.argv[1]), scalars="speed")
plotter.view_xy()
plotter.frameSwapped.connect(lambda: os._exit(0))
plotter.show()
application.exec()
"""


def make_series(cells, dimension):
    nodes = (round(cells ** (1 / dimension)) + 1,) * dimension
    points = np.column_stack([x.ravel() for x in np.meshgrid(*(np.linspace(0, 6, n) for n in nodes), indexing="ij")])
    mesh = Mesh(points, grid_cells(np.arange(len(points)).reshape(nodes)))
    x, y, z = mesh.centres.T
    steps = [(np.column_stack([np.sin(x + t) * np.cos(y), np.cos(x + t + z), 0 * z]), np.cos(x - t)) for t in range(6)]
    return hpst.Series(range(6), lambda step: hpst.Flow(mesh, *steps[step], location="cells"))


def next_frame(widget):
    from qtpy.QtCore import QEventLoop

    widget.frameSwapped.connect((loop := QEventLoop()).quit)
    loop.exec()


class Ours:
    def __init__(self):
        from qtpy.QtCore import QTimer

        from hpst_desktop.qt.launch import start

        self.application, self.window = start(None, {})
        self.bench, self.viewer = self.window.bench, self.window.bench.viewer
        self.ticks = []
        self.clock = QTimer(interval=5, timeout=lambda: self.ticks.append(time.perf_counter()))
        self.clock.start()

    def until(self, condition):
        from qtpy.QtCore import QEventLoop

        while not condition():
            self.application.processEvents(QEventLoop.WaitForMoreEvents)

    def shown(self, act, values):
        act(next(values))
        self.until(lambda: not self.viewer.behind)
        next_frame(self.window.desk.canvas)

    def longest_stall(self, act):
        self.ticks = [time.perf_counter()]
        act()
        self.until(lambda: not self.bench.jobs.running)
        return np.diff([*self.ticks, time.perf_counter()]).max()


class Plain:
    """What a PyVista script does: filter, and add the mesh again under its name."""

    def __init__(self, series, size):
        from pyvistaqt import QtInteractor

        self.series, self.grid, self.plotter = series, series[0].to_pyvista(), QtInteractor(multi_samples=0)
        self.is_volume = series[0].dimension == 3
        self.plotter.resize(size)
        self.plotter.show()
        self.step(0)
        self.plotter.add_mesh(self.grid.outline())
        self.plotter.view_xy()

    def field(self, name, level=None):
        shown = self.grid.slice("z") if self.is_volume else self.grid
        self.plotter.add_mesh(
            shown if level is None else shown.threshold(level, scalars=name), scalars=name, name="flow", render=False
        )
        self.plotter.render()
        next_frame(self.plotter)

    def step(self, step):
        flow = self.series[step]
        self.grid["speed"], self.grid["pressure"] = flow.speed, flow.pressure
        self.field("speed")


def report(title, seconds):
    ours, theirs = seconds["ours"], seconds["plain"]
    print(f"{title:32} {ours:6.3f} s   PyVista {theirs:6.3f} s   {theirs / ours:4.1f} times as fast", flush=True)


def measure(ours, cells, dimension):
    series, viewer = make_series(cells, dimension), ours.viewer
    stalls = {"opening": ours.longest_stall(lambda: ours.bench.open(series))}
    stalls["analysing"] = ours.longest_stall(lambda: ours.bench.analyse("physics", {"deviations": 2}))
    viewer.select(ours.bench.items[0])
    ours.until(lambda: not ours.bench.jobs.running)
    plain = Plain(series, ours.window.desk.canvas.size())
    actions = {
        "field": (viewer.show_field, plain.field, ["pressure", "speed"]),
        "threshold": (
            lambda x: viewer.restyle(threshold=True, level=x),
            partial(plain.field, "speed"),
            [0.3, 0.6, 0.5],
        ),
        "time": (viewer.go_to, plain.step, range(6)),
    }
    for name, (our_way, plain_way, values) in actions.items():
        contenders = {
            "ours": partial(ours.shown, our_way, itertools.cycle(values)),
            "the default analysis that follows a pause": partial(ours.until, lambda: not ours.bench.jobs.running),
            "plain": partial(lambda way, values: way(next(values)), plain_way, itertools.cycle(values)),
        }
        report(f"{dimension}D, {len(series[0]):,} cells: {name}", median_seconds(contenders, rounds=3))
        viewer.restyle(threshold=False)
    plain.plotter.close()
    stalls["fitting"] = ours.longest_stall(lambda: ours.bench.fit(["linear"], "step"))
    print(
        "  longest event-loop stall, drawing included:", ", ".join(f"{k} {1000 * x:.0f} ms" for k, x in stalls.items())
    )
    ours.bench.remove(ours.bench.items[0])


with tempfile.TemporaryDirectory() as folder:
    os.environ["HPST_HOME"] = folder
    wake = hpst.read("wake")
    file = hpst.write(wake.with_fields({"speed": wake.speed}), Path(folder) / "wake.vtu")
    starts = {
        name: partial(subprocess.run, [sys.executable, "-c", code, file], check=True)
        for name, code in {"ours": OUR_START, "plain": BARE_START}.items()
    }
    report("start to first frame", median_seconds(starts, rounds=3))
    ours = Ours()
    ours.bench.worked = Event()  # or the session would be saved, and with it all this data that has no file
    for dimension in (3, 2):
        measure(ours, int(sys.argv[1]) if sys.argv[1:] else 1_000_000, dimension)
    ours.bench.jobs.close()
    ours.window.desk.canvas.close()
