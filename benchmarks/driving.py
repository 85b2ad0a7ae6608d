"""Drive a real window, and time each feature in it from the request to the finished frame."""

import time
from pathlib import Path

import numpy as np
from qtpy.QtCore import QEventLoop, QTimer

from features import CLAIM, FEATURES, options_of
from hpst_desktop.qt.launch import start
from hpst_desktop.workbench.events import Event
from hpst_desktop.workbench.exports import export_data


class Driver:
    def __init__(self):
        self.application, self.window = start(None, {})
        self.bench, self.viewer = self.window.bench, self.window.bench.viewer
        self.bench.worked = Event()  # or the session would be saved, and with it any data that has no file
        self.errors, self.ticks = [], []
        self.bench.jobs.failed.connect(self.errors.append)
        self.clock = QTimer(interval=5, timeout=lambda: self.ticks.append(time.perf_counter()))
        self.clock.start()

    def until(self, condition):
        while not condition():
            self.application.processEvents(QEventLoop.WaitForMoreEvents)
        assert not self.errors, self.errors

    def rest(self):
        """Until all work is done and drawn, so that none of it is charged to what comes next."""
        self.until(lambda: not self.bench.jobs.running and self._painted())

    def _painted(self):
        """Qt puts a frame on the screen in the same event in which it paints it."""
        return not (self.viewer.behind or (self.viewer.frame and self.window.desk.canvas.behind))

    def shown(self, act, *arguments):
        """The seconds until the job that the action starts, if any, is done and drawn."""
        started, job = time.perf_counter(), act(*arguments)
        self.until(lambda: job not in self.bench.jobs.running and self._painted())
        return time.perf_counter() - started

    def longest_stall(self, act, *arguments):
        self.ticks = [time.perf_counter()]
        act(*arguments)
        self.rest()
        return np.diff([*self.ticks, time.perf_counter()]).max()

    def close(self):
        self.bench.jobs.close()
        self.window.desk.canvas.close()


def seconds(index, paths):
    """For each path, after a first go at the first. A file is already open, unless the feature is to open it."""
    if (feature := FEATURES[index]).task in ("tune", "run"):  # the window has no such action
        return None
    driver = Driver()
    found = [_timed(driver, feature, path) for path in [paths[0], *paths]]
    driver.close()
    return found[1:]


def _timed(driver, feature, path):
    bench, options = driver.bench, options_of(feature, path)
    if feature.task == "prove":
        return driver.shown(bench.run_tool, "prove", {"claim": CLAIM}, bool, None)
    taken = driver.shown(bench.open, path)
    if feature.task == "render":
        taken += driver.shown(driver.viewer.show_field, feature.name)
    elif feature.task != "read":
        driver.rest()
        label = ":".join([feature.name, *(f"{name}={value}" for name, value in options.items())])
        taken = driver.shown(
            *{
                "convert": (export_data, bench, Path(path).with_name("ours.vtu")),
                "analyze": (bench.analyse, feature.name, options),
                "fit": (bench.fit, [label], "step"),
                "cases": (bench.fit, [label], "series"),
            }[feature.task]
        )
    bench.remove(bench.items[0])
    driver.rest()
    return taken
