"""Proper orthogonal decomposition, weighted by area or volume and by the length of each step."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from hpst_desktop.plugin import Array, Curve, Flow, InputError, Progress, Result, Series
from hpst_physics.naming import unit_of
from hpst_physics.neighbours import adjacency, filled
from hpst_physics.options import PodOptions
from hpst_physics.sampling import weights_of
from hpst_physics.series.statistics import moments
from hpst_physics.series.steps import Steps, vectors_of

_SPARE = 20  # modes that are carried beyond those wanted, so that truncation hardly touches the wanted ones
_BATCH = 8
_FILLED_LINKS = 3


@dataclass(frozen=True, eq=False)
class Decomposition:
    """u(t) ≈ mean + Σ coefficients[t, k] modes[k]."""

    mean: Array  # (N, components)
    modes: Array  # (K, N, components)
    coefficients: Array  # (T, K)
    energies: Array  # the mean square of each mode's coefficient
    total: float  # the mean square of the whole fluctuation


def decompose(steps: Steps, count: int) -> Decomposition:
    with steps.replayable() as again:
        return _decompose(again, count)


def _decompose(steps: Steps, count: int) -> Decomposition:
    """In three passes: the mean; a basis, by an incremental SVD; and each step's exact coordinates in that basis."""
    found = moments(steps)
    axes, weights, durations = found.axes, weights_of(found.flow), steps.durations
    mean, around = found.mean[:, : max(axes) + 1], adjacency(found.flow)
    weights = np.repeat(weights / weights.sum(), mean.shape[1])

    def changes() -> Iterator[Array]:
        # A missing vector that counted as the mean would take energy from every mode.
        for flow in steps:
            yield np.nan_to_num(filled(around, vectors_of(flow)[:, : mean.shape[1]] - mean, _FILLED_LINKS)).ravel()

    # Rows of `basis` are orthogonal under the weights, and as long as their singular values.
    basis, scaled = np.empty((0, len(weights))), (x * np.sqrt(d) for x, d in zip(changes(), durations, strict=True))
    while batch := list(islice(scaled, _BATCH)):
        basis = np.vstack([basis, *batch])
        energies, turn = _principal((basis * weights) @ basis.T, count + _SPARE)
        basis = turn.T @ basis
    if not len(basis) or energies[0] < (1e-7 * found.flow.top_speed) ** 2:
        raise InputError("the flow does not change in time, so it has no modes")
    basis /= np.sqrt(energies)[:, None]

    coordinates, total = np.empty((len(steps), len(basis))), 0.0
    for k, change in enumerate(changes()):
        coordinates[k], total = basis @ (weights * change), total + durations[k] * weights @ change**2
    energies, turn = _principal((coordinates.T * durations) @ coordinates, count)
    modes = turn.T @ basis
    signs = np.sign(modes[np.arange(len(modes)), np.abs(modes).argmax(axis=1)])  # so that results repeat
    modes = np.where(np.isnan(mean), np.nan, (signs[:, None] * modes).reshape(len(modes), *mean.shape))
    return Decomposition(mean, modes, coordinates @ turn * signs, energies, float(total))


def _principal(gram: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues that are more than rounding, and their vectors."""
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > 1e-13 * values[-1])[::-1][:count]
    return values[kept], vectors[:, kept]


def run(flow: Flow, series: Series, options: PodOptions, progress: Progress) -> Result:
    steps = Steps.of(series, options.skip, 3, progress)
    found = decompose(steps, options.modes)
    shares, names = found.energies / found.total, [f"pod_mode_{k + 1}" for k in range(len(found.modes))]
    rows = [
        {
            "mode": k + 1,
            "energy": float(energy / 2),
            "share": float(shares[k]),
            "cumulative": float(shares[: k + 1].sum()),
        }
        for k, energy in enumerate(found.energies)
    ]
    numbers = {"steps": len(steps), "tke_mean": found.total / 2}
    shown = {"energy_shares": shares.tolist(), "cumulative_shares": shares.cumsum().tolist()}
    units = dict.fromkeys(["energy", "tke_mean"], unit_of(flow.units, 2, -2)) | {"velocity_mean": flow.units.velocity}
    curves = {
        "coefficients": Curve(
            steps.times, dict(zip(names, found.coefficients.T, strict=True)), "time" if series.timed else "step", "a"
        ),
        "energy": Curve(np.arange(1, len(shares) + 1), {"share": shares}, "mode", "share of the energy", log_y=True),
    }
    fields = {"velocity_mean": found.mean, **dict(zip(names, found.modes, strict=True))}
    return Result({**numbers, **shown}, fields, {"modes": rows}, units, curves=curves)
