"""How `stream-gnn` grows with the samples, and how fast it predicts. Usage: scaling.py [SAMPLES...]"""

import sys
import time

import numpy as np
from scipy.interpolate import RBFInterpolator

import hpst_desktop as hpst
from measuring import apart, memory


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def turbulence(count, seed):
    """Random divergence-free waves over two decades of size, which the broad kernels cannot hold."""
    random, sizes = np.random.default_rng(0), np.geomspace(5, 500, 100)
    angles, points = random.uniform(0, 2 * np.pi, (2, 100)), np.random.default_rng(seed).random((count, 2))
    ways = np.array([np.cos(angles[0]), np.sin(angles[0])])
    return points, np.cos(points @ (ways * sizes) + angles[1]) @ (ways[::-1] * [[1], [-1]] / sizes**0.5).T


def measure_turbulence(count):
    (points, velocity), (unseen, truth) = turbulence(count, 1), turbulence(10_000, 2)
    noise = 0.03 * velocity.std() * np.random.default_rng(3).normal(size=velocity.shape)
    model = hpst.fit(hpst.Flow.from_arrays(points, velocity + noise))
    line = f"{count:>9,} noisy samples: fit {model.provenance['fit_seconds']:.0f} s"
    return f"{line}, error {np.std(model(unseen) - truth) / truth.std():.3f}"


def measure(count, race):
    flow, unseen = hpst.read("vortex-street", points=count), hpst.read("vortex-street", points=10**6, seed=1)
    model = hpst.fit(flow)
    line = f"{count:>9,} samples: fit {model.provenance['fit_seconds']:.0f} s"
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
        for cost in apart("scaling.measure", count, False), apart("scaling.measure_turbulence", count):
            print(f"{cost.answer}, peak {memory(cost)}", flush=True)
    print(apart("scaling.measure", 40_000, True).answer)
