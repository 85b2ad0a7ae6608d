"""Switching field, moving the threshold and stepping time, in the window and the plain PyVista way.

Each figure runs from the request to the finished frame. The series is in memory, so that no disk is timed.
"""

import itertools
from functools import partial

from pyvistaqt import QtInteractor

import hpst_desktop as hpst
from driving import Driver, next_frame
from inputs import Inputs
from measuring import median_seconds


class Plain:
    """What a PyVista script does: filter, and add the mesh again under its name."""

    def __init__(self, series, size):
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


def seconds(shape, cells, seed):
    """Ours and PyVista's for each action, and the longest stall of our event loop."""
    inputs = Inputs(None, seed)
    first = hpst.Flow.from_pyvista(inputs.grid(cells, shape))
    steps = [list(inputs.flow(first.positions, 0.05 * step).values()) for step in range(6)]
    series = hpst.Series(range(6), lambda step: hpst.Flow(first.mesh, *steps[step], location="cells"))

    driver = Driver()
    bench, viewer = driver.bench, driver.viewer
    stalls = [driver.longest_stall(bench.open, series), driver.longest_stall(bench.analyse, "threshold", {})]
    viewer.select(bench.items[0], "speed")
    driver.rest()
    plain, found = Plain(series, driver.window.desk.canvas.size()), {}
    actions = {
        "Switching field": (viewer.show_field, plain.field, ["pressure", "speed"]),
        "Moving the threshold": (
            lambda x: viewer.restyle(threshold=True, level=x),
            partial(plain.field, "speed"),
            [0.7, 1.3, 1.0],
        ),
        "Stepping time": (viewer.go_to, plain.step, range(6)),
    }
    for name, (our_way, plain_way, values) in actions.items():
        contenders = {
            "ours": partial(_with_next, partial(driver.shown, our_way), itertools.cycle(values)),
            "the default analysis that follows a pause": driver.rest,
            "plain": partial(_with_next, plain_way, itertools.cycle(values)),
        }
        medians = median_seconds(contenders, rounds=5)
        found[name] = medians["ours"], medians["plain"]
        viewer.restyle(threshold=False)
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
