"""Tell a signal in time from white noise, by Gaussian-process regression on the leading modes of a few snapshots."""

from itertools import product

import numpy as np

from hpst_desktop.plugin import Array

_SIGNAL_TO_NOISE = np.logspace(-2, 8, 31)


def smoothed(snapshots: Array, times: Array, time: float) -> tuple[Array, Array]:
    """The value and the rate of change at a time, from noisy snapshots of shape (T, M).

    Each mode gets the oscillation and the memory that explain it best, so a periodic flow is followed to the very end
    of its record, where a one-sided difference would mostly measure noise.
    """
    mean, signals = snapshots.mean(axis=0), _signals(snapshots)[0]
    values, rates = _regress(signals, times - time)
    return mean + (signals @ values) @ (snapshots - mean), (signals @ rates) @ (snapshots - mean)


def resolved(snapshots: Array) -> bool:
    """Whether the steps follow all but the noise, with five or more to a period. Unrelated steps give a ratio of 3."""
    signals, energies = _signals(snapshots)
    bends, moves = (np.diff(signals, order, axis=0) ** 2 @ energies for order in (2, 1))
    return bool(not bends.size or bends.mean() <= 1.5 * moves.mean())


def _signals(snapshots: Array) -> tuple[Array, Array]:
    """The histories of the modes that stand above the noise, as unit columns, and their energies."""
    changes = snapshots - snapshots.mean(axis=0)
    energies, signals = np.linalg.eigh(changes @ changes.T)
    kept = energies > max(_noise_floor(energies[1:], snapshots.shape[1]), 1e-12 * energies[-1])
    return signals[:, kept], energies[kept]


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
