"""Tell a signal in time from white noise, by Gaussian-process regression on the leading modes of a few snapshots."""

from itertools import product

import numpy as np

from hpst_desktop.plugin import Array

_SIGNAL_TO_NOISE = np.logspace(-2, 8, 31)


def smoothed(snapshots: Array, times: Array, time: float) -> tuple[Array, Array] | None:
    """The value and the rate of change at a time, from noisy snapshots of shape (T, M). None if they are too far apart.

    Each mode gets the oscillation and the memory that explain it best, so a periodic flow is followed to the very end
    of its record, where a one-sided difference would mostly measure noise.
    """
    mean = snapshots.mean(axis=0)
    changes = snapshots - mean
    energies, signals = np.linalg.eigh(changes @ changes.T)
    kept = energies > max(_noise_floor(energies[1:], snapshots.shape[1]), 1e-12 * energies[-1])
    signals = signals[:, kept]
    if not resolved(signals * np.sqrt(energies[kept])):
        return None
    values, rates = _regress(signals, times - time)
    return mean + (signals @ values) @ changes, (signals @ rates) @ changes


def resolved(snapshots: Array) -> bool:
    """Whether the steps follow the changes, with five or more to a period. Unrelated steps give a ratio of 3."""
    bends, moves = (np.square(np.diff(snapshots, order, axis=0)) for order in (2, 1))
    return bool(not bends.size or bends.mean() <= 1.5 * moves.mean())


def _noise_floor(energies: Array, columns: int) -> float:
    """The largest squared singular value that white noise would give, judged from the smallest (Marchenko-Pastur)."""
    spread = np.sqrt(min(len(energies) / columns, 0.25))
    return 1.1 * float(energies.min()) * ((1 + spread) / (1 - spread)) ** 2


def _regress(signals: Array, times: Array) -> tuple[Array, Array]:
    """The value and slope at time 0 of each column, under the likeliest kernel exp(-t^2 / 2 l^2) cos(w t)."""
    span, count = np.ptp(times), len(times)
    best, values, rates = np.full(signals.shape[1], np.inf), *np.zeros((2, signals.shape[1]))
    lags = times[:, None] - times
    for memory, pulse in product(span * np.geomspace(1.5 / count, 6, 12), np.arange(1.6 * count) * np.pi / (2 * span)):
        fading = np.exp(-((times / memory) ** 2) / 2)
        towards = 0.1 + fading * np.cos(pulse * times)
        slope = fading * (times / memory**2 * np.cos(pulse * times) + pulse * np.sin(pulse * times))
        spectrum, basis = np.linalg.eigh(0.1 + np.exp(-((lags / memory) ** 2) / 2) * np.cos(pulse * lags))
        parts, variances = basis.T @ signals, spectrum.clip(min=0) + 1 / _SIGNAL_TO_NOISE[:, None]
        costs = count * np.log((1 / variances) @ parts**2) + np.log(variances).sum(axis=1)[:, None]
        better, solved = costs.min(axis=0) < best, basis @ (parts / variances[costs.argmin(axis=0)].T)
        best[better] = costs.min(axis=0)[better]
        values[better], rates[better] = (towards @ solved)[better], (slope @ solved)[better]
    return values, rates
