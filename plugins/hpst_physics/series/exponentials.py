"""Fit a sum of exponentials to signals at any times: the optimised DMD of Askham and Kutz (2018).

The usual DMD, from one step to the next, needs even steps and damps every mode of noisy data. Here it gives only the
first guess.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import least_squares

from hpst_desktop.plugin import Array


@dataclass(frozen=True, eq=False)
class Exponentials:
    """signal(t) = constant + Re Σ amplitudes[k] exp(rates[k] t), with one rate for each conjugate pair."""

    rates: Array
    amplitudes: Array
    constant: Array

    def __call__(self, times: Array) -> Array:
        return self.constant + (np.exp(times[:, None] * self.rates) @ self.amplitudes).real


def fit_exponentials(times: Array, signals: Array) -> Exponentials:
    """For signals of shape (T, K), at ascending times that end at 0."""
    span, step = np.ptp(times), np.median(np.diff(times))
    guess = _stepwise_rates(times, signals) * span
    turning = guess.imag > 0

    def fitted(parameters: Array) -> Exponentials:
        rates = parameters[: len(guess)].astype(complex)
        rates[turning] += 1j * parameters[len(guess) :]
        waves = np.exp(times[:, None] * rates / span)
        sizes = np.abs(waves).max(axis=0)
        terms = np.column_stack([np.ones(len(times)), (waves / sizes).real, -(waves / sizes).imag[:, turning]])
        solved = np.linalg.lstsq(terms, signals, 1e-7)[0]
        amplitudes = solved[1 : len(guess) + 1].astype(complex)
        amplitudes[turning] += 1j * solved[len(guess) + 1 :]
        return Exponentials(rates / span, amplitudes / sizes[:, None], solved[0])

    steepest, counts = min(2 * span / step, 200), [len(guess), turning.sum()]
    low, high = np.repeat([-steepest, 0], counts), np.repeat([steepest, np.pi * span / step], counts)
    start, size = np.append(guess.real, guess.imag[turning]).clip(low, high), np.abs(signals).max()
    best = least_squares(lambda x: (fitted(x)(times) - signals).ravel() / size, start, bounds=(low, high), max_nfev=40)
    return fitted(best.x)


def _stepwise_rates(times: Array, signals: Array) -> Array:
    """From the map between even steps. Delayed copies reveal a standing wave, which one mode alone cannot carry."""
    even = np.linspace(times[0], times[-1], len(times))
    values, delays = CubicSpline(times, signals)(even), int(np.clip(len(times) // 4, 1, 8))
    states = np.hstack([values[k : len(values) - delays + 1 + k] for k in range(delays)])
    before, after = states[:-1] - states[:-1].mean(axis=0), states[1:] - states[1:].mean(axis=0)
    left, sizes, right = np.linalg.svd(before, full_matrices=False)
    weakest = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)[-1]
    rank = int(np.clip(np.count_nonzero(sizes > weakest / 2), 1, min(2 * signals.shape[1], len(before) - 1)))
    factors = np.linalg.eigvals((left[:, :rank] / sizes[:rank].clip(min=1e-300)).T @ after @ right[:rank].T)
    return np.log(factors[factors.imag >= 0].astype(complex) + 1e-12) / (even[1] - even[0])
