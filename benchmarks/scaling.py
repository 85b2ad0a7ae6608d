"""How `stream-gnn` grows with the samples, and how fast it predicts. Usage: scaling.py [SAMPLES...]"""

import sys
import time

import numpy as np
from scipy.interpolate import RBFInterpolator

import hpst_desktop as hpst
from hpst_desktop.worker import Worker
from measuring import peak_megabytes


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def measure(count, race):
    flow, unseen = hpst.read("vortex-street", points=count), hpst.read("vortex-street", points=10**6, seed=1)
    model = hpst.fit(flow)
    line = f"{count:>9,} samples: fit {model.provenance['fit_seconds']:.0f} s, peak {peak_megabytes():.0f} MB"
    points = unseen.positions[: None if race else 20_000, :2]
    predicted, seconds = timed(model, points)
    line += f", R² {1 - np.mean((predicted - unseen.velocity[: len(points)]) ** 2 / unseen.velocity.var(axis=0)):.7f}"
    if race:
        theirs = timed(RBFInterpolator(flow.positions[:, :2], flow.velocity, neighbors=30), points)[1]
        full = timed(model.predict, hpst.Flow.from_arrays(points))[1]
        line += (
            f"\n  a million points: {seconds:.1f} s, with gradient and uncertainty {full:.1f} s; SciPy {theirs:.1f} s"
        )
    return line


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (10_000, 40_000, 100_000, 1_000_000)):
        with Worker() as worker:
            print(worker.call("scaling:measure", count, count == 40_000), flush=True)
