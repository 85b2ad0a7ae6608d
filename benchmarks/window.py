"""Switching field, moving the threshold and stepping time, in the window and the plain PyVista way.

Each figure runs from the request to the finished frame. The series is in memory, so that no disk is timed.
"""

import itertools
from functools import partial

from pyvistaqt import QtInteractor
from qtpy.QtCore import QEventLoop

import hpst_desktop as hpst
from driving import Driver
from inputs import Inputs
from measuring import median_seconds


class Plain:
    """What a PyVista script does: filter, and add the mesh again under its name."""

    def __init__(self, series, size, **settings):
        self.series, self.grid, self.plotter = series, series[0].to_pyvista(), QtInteractor(**settings)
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
        self.plotter.frameSwapped.connect((loop := QEventLoop()).quit)
        self.plotter.render()
        loop.exec()

    def threshold(self, level):
        self.field("speed", level)

    def step(self, step):
        flow = self.series[step]
        self.grid["speed"], self.grid["pressure"] = flow.speed, flow.pressure
        self.field("speed")


def seconds(shape, cells, seed):
    """Ours, plain PyVista's and PyVista's with no multisampling, for each action; and our longest stall."""
    inputs = Inputs(None, seed)
    first = hpst.Flow.from_pyvista(inputs.grid(cells, shape))
    steps = [list(inputs.flow(first.positions, 0.05 * step).values()) for step in range(6)]
    series = hpst.Series(range(6), lambda step: hpst.Flow(first.mesh, *steps[step], location="cells"))

    driver = Driver()
    bench, viewer = driver.bench, driver.viewer
    stalls = [driver.longest_stall(bench.open, series), driver.longest_stall(bench.analyse, "threshold", {})]
    viewer.select(bench.items[0], "speed")
    driver.rest()
    plains, found = [Plain(series, driver.window.desk.canvas.size(), **x) for x in ({}, {"multi_samples": 0})], {}
    actions = {
        "Switching field": (viewer.show_field, Plain.field, ["pressure", "speed"]),
        "Moving the threshold": (lambda x: viewer.restyle(threshold=True, level=x), Plain.threshold, [0.7, 1.3, 1.0]),
        "Stepping time": (viewer.go_to, Plain.step, range(6)),
    }
    for name, (our_way, plain_way, values) in actions.items():
        ways = [partial(driver.shown, our_way), *(partial(plain_way, plain) for plain in plains)]
        ours, *theirs = (partial(_with_next, way, itertools.cycle(values)) for way in ways)
        # The default analysis follows a pause, and must not run beside the peers.
        medians = median_seconds({"ours": ours, "rest": driver.rest, **dict(enumerate(theirs))}, rounds=7)
        found[name] = medians["ours"], medians[0], medians[1]
        viewer.restyle(threshold=False)
    for plain in plains:
        plain.plotter.close()
    stalls.append(driver.longest_stall(bench.fit, ["linear"], "step"))
    driver.close()
    return found, max(stalls)


def _with_next(act, values):
    act(next(values))


def play(path):
    """Show every step of a series."""
    driver = Driver()
    driver.shown(driver.bench.open, path)
    for step in driver.viewer.steps:
        driver.shown(driver.viewer.go_to, step)
    driver.close()
