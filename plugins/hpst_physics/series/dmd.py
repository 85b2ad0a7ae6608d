"""Dynamic mode decomposition in the leading POD modes, and the forecast that it gives."""

import numpy as np

from hpst_desktop.plugin import Array, Curve, Flow, Progress, Result, Series
from hpst_physics.options import DmdOptions
from hpst_physics.series.exponentials import fit_exponentials
from hpst_physics.series.pod import Decomposition, decompose
from hpst_physics.series.steps import Steps

_USUAL_RANK = 12
_MODES_WRITTEN = 4


def run(flow: Flow, series: Series, options: DmdOptions, progress: Progress) -> Result:
    steps = Steps.of(series, options.skip, 5, progress, timed=True)
    pod = decompose(steps, options.rank or 2 * _USUAL_RANK)
    rank = min(options.rank or _rank_above_noise(pod.energies), len(pod.energies), len(steps) // 2)
    times, signals, modes = steps.times - steps.times[-1], pod.coefficients[:, :rank], pod.modes[:rank]
    model = fit_exponentials(times, signals)
    waves = np.exp(times[:, None] * model.rates)
    strengths = [
        np.sqrt(steps.durations @ (np.outer(x, a).real ** 2).sum(axis=1))
        for x, a in zip(waves.T, model.amplitudes, strict=True)
    ]
    order = np.argsort(strengths)[::-1]
    rows = [
        {
            "mode": number,
            "frequency": float(model.rates[k].imag / (2 * np.pi)),
            "growth_rate": float(model.rates[k].real),
            "amplitude": float(strengths[k]),
        }
        for number, k in enumerate(order, 1)
    ]

    ahead = float(np.median(np.diff(times))) if options.forecast is None else options.forecast
    with np.errstate(over="ignore", invalid="ignore"):
        fields = {"velocity_forecast": pod.mean + np.tensordot(model(np.array([ahead]))[0], modes, 1)}
    for number, k in enumerate(order[:_MODES_WRITTEN], 1):
        shape = np.tensordot(model.amplitudes[k], modes, 1)
        fields[f"dmd_mode_{number}_real"] = shape.real
        fields |= {f"dmd_mode_{number}_imaginary": shape.imag} if model.rates[k].imag else {}
    numbers = {name: rows[0][name] for name in ("frequency", "growth_rate")}
    numbers |= {
        "rank": rank,
        "fit_error": _error(pod, signals - model(times)),
        "forecast_time": steps.times[-1] + ahead,
    }
    notes = []
    if (known := 3 * len(times) // 4) >= max(2 * rank, 5):
        shifted = times - times[known - 1]
        trial = fit_exponentials(shifted[:known], signals[:known])
        numbers["forecast_error"] = _error(pod, signals[known:] - trial(shifted[known:]))
    if not numbers.get("forecast_error", np.inf) < 0.5:
        notes.append("The forecast is not borne out by the last quarter of the steps, or they are too few to try it.")

    hertz = steps.time_unit and "Hz"
    units = dict.fromkeys([*fields, "amplitude"], flow.units.velocity) | {"forecast_time": steps.time_unit}
    units |= {"frequency": hertz, "growth_rate": steps.time_unit and "1/s"}
    curve = Curve(steps.times, {"data": signals[:, 0], "fit": model(times)[:, 0]}, "time", "first POD coefficient")
    return Result(numbers, fields, {"modes": rows}, units, notes, curves={"fit": curve})


def _rank_above_noise(energies: Array) -> int:
    """Noise gives a run of like energies. Modes with next to no energy would only add rates that fit nothing."""
    floor = 2 * energies[-1] if len(energies) > _USUAL_RANK else 0
    return int(np.clip(np.count_nonzero(energies > max(floor, 1e-6 * energies[0])), min(2, len(energies)), _USUAL_RANK))


def _error(pod: Decomposition, misses: Array) -> float:
    """The RMS error of the field, with what the rank leaves out, over the RMS fluctuation."""
    left_out = max(pod.total - pod.energies[: misses.shape[1]].sum(), 0)
    return float(np.sqrt(((misses**2).sum(axis=1).mean() + left_out) / pod.total))
