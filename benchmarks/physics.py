"""The accuracy of the analyses on the bundled wake, against the solver's own values."""

import time
from dataclasses import replace

import numpy as np

import hpst_desktop as hpst

VISCOSITY, FREQUENCY, NOISE = 0.01, 0.1637, 0.05


def report(label, source, step, **options):
    started = time.perf_counter()
    estimate = hpst.analyze(source, "pressure", step=step, viscosity=VISCOSITY, **options)["pressure_estimate"]
    error = np.std(estimate - wake[step].pressure) / np.std(wake[step].pressure)
    print(f"pressure, {label}, step {step}: error {error:.1%} in {time.perf_counter() - started:.1f} s", flush=True)


if __name__ == "__main__":
    wake, random = hpst.read_series("wake"), np.random.default_rng(0)
    clean = wake.map(lambda flow: replace(flow, pressure=None))
    frames = [replace(flow, velocity=flow.velocity + random.normal(0, NOISE, flow.velocity.shape)) for flow in clean]
    noisy, middle = hpst.Series(wake.times, frames.__getitem__), len(wake) // 2
    for step in (middle, -1):
        report("clean", clean, step)
        report("5% noise, filtered only", noisy, step, surrogate="none")
        report("5% noise", noisy, step)
    for label, source in {"with pressure": wake, "clean": clean, "5% noise": noisy}.items():
        viscosity = hpst.analyze(source, "residuals", step=middle)["viscosity"]
        frequency = hpst.analyze(source, "spectrum")["frequency"]
        print(f"{label}: viscosity {viscosity / VISCOSITY - 1:+.1%}, frequency {frequency / FREQUENCY - 1:+.2%}")
