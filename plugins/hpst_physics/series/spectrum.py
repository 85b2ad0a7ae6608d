"""The spectrum of a whole field, from the sinusoids that fit its samples best, so that steps need not be even."""

import numpy as np
from scipy.optimize import minimize_scalar

from hpst_desktop.plugin import Array, Curve, Flow, InputError, Progress, Result, Series
from hpst_physics.options import SpectrumOptions
from hpst_physics.sampling import require_vectors, size_of, weights_of
from hpst_physics.series.steps import Steps, vectors_of
from hpst_physics.surfaces import body_of, free_stream, frontal_size, speed_notes

_SUMS = 512
_OVERSAMPLING = 4
_MOST_FREQUENCIES = 20_000
_AT_ONCE = 32  # frequencies; their waves then take less memory than the sums


def run(flow: Flow, series: Series, options: SpectrumOptions, progress: Progress) -> Result:
    steps = Steps.of(series, options.skip, 6, progress, timed=True)
    require_vectors(flow)
    times, signals = steps.times - steps.times[0], _signals(steps, _weights(flow, options.probe))
    # A Hann window keeps harmonics from pulling at the peak.
    pad = np.median(np.diff(times))
    window = steps.durations * np.sin(np.pi * (times + pad) / (times[-1] + 2 * pad)) ** 2
    window /= window.sum()
    signals -= window @ signals
    variance = window @ size_of(signals) ** 2
    if not variance > (1e-7 * flow.top_speed) ** 2:
        raise InputError("the flow does not change in time, so it has no spectrum")

    lowest, highest = 0.5 / times[-1], 0.5 / pad
    frequencies = np.linspace(lowest, highest, min(int(_OVERSAMPLING * times[-1] * highest), _MOST_FREQUENCIES))
    chunks = np.array_split(frequencies, 1 + len(frequencies) // _AT_ONCE)
    power = np.concatenate([_power(times, window, signals, chunk) for chunk in chunks])
    inner = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    peaks = inner[np.argsort(-power[inner])[:5]]
    curve = Curve(frequencies, {"velocity": power}, f"frequency [{_hertz(steps) or '1/time'}]", "variance", log_y=True)
    if not len(peaks) or power[peaks[0]] < 0.01 * power.max():
        note = "The spectrum has no peak: the flow drifts, or the record is shorter than its period; see --skip."
        return Result({"frequency": np.nan}, notes=[note], curves={"spectrum": curve})

    rows = []
    for k in peaks[power[peaks] > 0.01 * power[peaks[0]]]:
        best = minimize_scalar(
            lambda f: -_power(times, window, signals, np.array([f]))[0],
            bounds=frequencies[[k - 1, k + 1]],
            options={"xatol": 1e-7 * frequencies[k]},
        )
        rows.append({"frequency": float(best.x), "share": float(-best.fun / variance)})
    frequency = rows[0]["frequency"]
    numbers = {"frequency": frequency, "period": 1 / frequency, "periods": float(frequency * times[-1])}
    scales, notes = _strouhal(flow, frequency, options)
    if numbers["periods"] < 2:
        notes.append("The record holds under two periods, so the frequency is rough.")
    if power[0] > power[peaks[0]]:
        notes.append("A slow drift holds more energy than this peak; --skip leaves out a transient.")
    units = {"frequency": _hertz(steps), "period": steps.time_unit, "reference_speed": flow.units.velocity}
    units |= {"reference_length": flow.units.length}
    numbers |= scales | {"peak_share": rows[0]["share"]}
    return Result(numbers, tables={"peaks": rows}, units=units, notes=notes, curves={"spectrum": curve})


def _hertz(steps: Steps) -> str | None:
    return steps.time_unit and "Hz"


def _weights(flow: Flow, probe: tuple[float, ...]) -> Array:
    """Of each sample in the spectrum."""
    if not probe:
        return weights_of(flow) / weights_of(flow).sum()
    if len(probe) not in (2, 3):
        raise InputError("--probe needs two or three numbers, as x,y or x,y,z")
    axes = ["xyz".index(name) for name in flow.frame.axis_names] if len(probe) == 2 == flow.dimension else None
    distances = size_of(flow.positions[:, axes or slice(len(probe))] - probe)
    return np.arange(len(flow)) == np.where(flow.valid, distances, np.inf).argmin()


def _signals(steps: Steps, weights: Array) -> Array:
    """Each step folded into a few sums with random signs (a count sketch), shape (T, M).

    Sums of squares, and so spectra, are the whole field's to within a few percent. A gap keeps its last value.
    """
    random, scales = np.random.default_rng(0), np.repeat(np.sqrt(weights, dtype=float), 3)
    sums, scales = random.permutation(len(scales)) % _SUMS, scales * random.choice([-1, 1], len(scales))
    signals, start, latest = np.empty((len(steps), _SUMS)), *np.full((2, len(scales)), np.nan)
    for k, flow in enumerate(steps):
        values = vectors_of(flow).ravel()
        start, latest = np.where(np.isnan(start), values, start), np.where(np.isnan(values), latest, values)
        signals[k] = np.bincount(sums, scales * np.nan_to_num(latest - start), _SUMS)
    return signals


def _power(times: Array, window: Array, signals: Array, frequencies: Array) -> Array:
    """The variance that a sinusoid and a constant explain at each frequency (the Lomb-Scargle periodogram)."""
    phases = 2 * np.pi * frequencies[:, None] * times
    waves = np.stack([np.cos(phases), np.sin(phases)], axis=1)
    waves -= (waves @ window)[:, :, None]
    overlaps = ((waves * window).reshape(-1, len(times)) @ signals).reshape(len(frequencies), 2, -1)
    inverse = np.linalg.pinv((waves * window) @ waves.mT, 1e-6, hermitian=True)
    return np.einsum("fij,fij->f", inverse, overlaps @ overlaps.mT)


def _strouhal(flow: Flow, frequency: float, options: SpectrumOptions) -> tuple[dict[str, float], list[str]]:
    stream, scale = free_stream(flow), flow.units.length_scale
    speed, length = options.reference_speed or float(np.linalg.norm(stream)), (options.reference_length or 0) * scale
    if not length and stream.any() and (body := body_of(flow, options)):
        frontal = frontal_size(body, stream / np.linalg.norm(stream))
        length = frontal if flow.dimension == 2 and not flow.axis else np.sqrt(4 * frontal / np.pi)
    if not (length and speed):
        return {}, [f"The Strouhal number needs {'--reference-speed' if length else '--reference-length'}."]
    strouhal = float(frequency * (flow.units.period or 1) * length / speed)
    numbers = {"strouhal": strouhal, "reference_length": length / scale, "reference_speed": speed}
    return numbers, speed_notes(flow, options)
