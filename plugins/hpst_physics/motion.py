"""The velocity and its rate of change at one step: by differences where it is clean, and else filtered or fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hpst_desktop.plugin import (
    DEFAULT_MODEL,
    Array,
    Flow,
    InputError,
    Progress,
    Series,
    Surrogate,
    fit,
    load_model,
    three_wide,
)
from hpst_physics.fluid import varying_density
from hpst_physics.options import MotionOptions
from hpst_physics.sampling import NOISY, noise_share, require_vectors
from hpst_physics.series.steps import each_step, on_same_samples
from hpst_physics.smoothing import smoothed
from hpst_physics.validate import repaired

_WORTH_A_FIT = 0.03  # the noise, over the velocity's spread, that filtering in time may leave
_DIFFERENCED, _FILTERED = 5, 41  # steps
_LARGEST_WINDOW = 3e7  # numbers held at once


@dataclass(frozen=True, eq=False)
class Motion:
    flow: Flow
    rate: Array | None = None  # du/dt along the file's axes; None if steady
    notes: tuple[str, ...] = ()
    density_rate: Array | None = None
    divergence: Array | None = None  # a surrogate's own, which is analytic


def motion_at(flow: Flow, series: Series, step: int, options: MotionOptions, progress: Progress) -> Motion:
    if (model := _given_model(options.surrogate)) is not None:
        return _of_model(model, flow, options.steady)
    require_vectors(flow)
    if options.steady or len(series) == 1:
        series, step = Series.of(flow), 0
    elif not series.timed:
        raise InputError("the steps have no times; give their interval with --time-step, or use --steady")
    noise, name = noise_share(flow), DEFAULT_MODEL if options.surrogate == "auto" else str(options.surrogate)
    width = int(np.clip(_LARGEST_WINDOW / flow.require("velocity").size, _DIFFERENCED, _FILTERED))
    tracks = len(series) > 1 and not on_same_samples(flow, series[step - 1 if step else 1])
    if tracks and name == "none":
        raise InputError("the samples move between steps, so a time derivative needs a --surrogate; or use --steady")
    fitting, noisy = tracks or options.surrogate not in ("auto", "none"), noise > NOISY
    # At an end of the record, a one-sided difference is much worse than the filter, even with no noise.
    at_end = not 2 <= step < len(series) - 2 and min(len(series), width) > _FILTERED / 2
    steps = _window(len(series), step, width if noisy or fitting or at_end else _DIFFERENCED)
    frames = [flow] if len(series) == 1 else [_bare(frame) for frame in each_step(series, steps, progress)]
    times = np.array(series.times)[steps] - series.times[step]
    if not tracks and not all(on_same_samples(flow, frame) for frame in frames):
        raise InputError("the samples change in a step near this one, so there is no time derivative; use --steady")

    notes: tuple[str, ...] = ()
    if not fitting:
        direct = _differenced(flow, [repaired(frame) for frame in frames] if noisy else frames, times, noisy)
        notes = (f"The velocity has about {noise:.1%} of noise, measured against its spread.",) if noisy else ()
        if name == "none" or not noisy or noise_share(direct.flow) < _WORTH_A_FIT:
            return replace(direct, notes=notes + direct.notes)
    bare = [replace(_bare(frame), density=None) for frame in frames]
    model = fit(Series(times, bare.__getitem__) if len(bare) > 1 else bare[0], name, progress=progress)
    predicted = [_bare(model.predict(flow, time=time if len(times) > 1 else None)) for time in times]
    fitted = _differenced(flow, [replace(frame, density=flow.density) for frame in predicted], times, True)
    return replace(
        fitted, notes=(*notes, f"The velocity is that of {name}, fitted to it; see --surrogate.", *fitted.notes)
    )


def _given_model(surrogate: object) -> Surrogate | None:
    if isinstance(surrogate, Surrogate):
        return surrogate
    return load_model(str(surrogate)) if str(surrogate).lower().endswith(".hpst") else None


def _of_model(model: Surrogate, flow: Flow, steady: bool) -> Motion:
    predicted = model.predict(flow)
    known = flow if predicted.pressure is None else predicted
    at = replace(
        flow, velocity=predicted.velocity, solid=predicted.solid, pressure=known.pressure, units=predicted.units
    )
    rate, notes = None, (f"The velocity is that of the surrogate {model.model}.",)
    if model.space.timed and not steady:
        time = float(model.space.high[3]) if flow.time is None else flow.time
        delay = 0.02 * float(model.space.scale[-1])
        before, after = (model.predict(flow, time=time + shift).require("velocity") for shift in (-delay, delay))
        rate = (after - before) / (2 * delay)
    return Motion(at, rate, notes, divergence=None if flow.axis else predicted.fields.get("divergence"))


def _window(count: int, step: int, width: int) -> list[int]:
    start = int(np.clip(step - width // 2, 0, max(count - width, 0)))
    return list(range(start, min(start + width, count)))


def _bare(flow: Flow) -> Flow:
    """Without the fields that a window of steps need not hold."""
    return replace(flow, pressure=None, fields={}, off_sample_fields={})


def _differenced(flow: Flow, frames: Sequence[Flow], times: Array, noisy: bool) -> Motion:
    """The motion at time 0, which is one of the frames'."""
    here = frames[int(np.abs(times).argmin())]
    flow = replace(flow, velocity=here.velocity)
    if len(frames) == 1:
        return Motion(flow, notes=("The flow is taken as steady.",))
    width = max(frame.require("velocity").shape[1] for frame in frames)
    values = np.array(
        [np.where(x.valid[:, None], three_wide(x.require("velocity"))[:, :width], np.nan) for x in frames], float
    )
    notes: tuple[str, ...] = ()
    known = _fill_gaps(values, times)
    if len(frames) > _DIFFERENCED:
        velocity, rate = (x.reshape(values.shape[1:]) for x in smoothed(values.reshape(len(times), -1), times, 0.0))
        if noisy:
            flow = replace(flow, velocity=np.where(here.valid[:, None], velocity, np.nan))
            notes = (f"Noise is filtered in time, over {len(times)} steps.",)
    else:
        rate = np.tensordot(_slope_weights(times, 2 if noisy else 4), values, 1)
        if (
            len(times) > 2
            and np.square(np.diff(values, 2, axis=0)).mean() > 1.5 * np.square(np.diff(values, axis=0)).mean()
        ):
            notes = (
                "The steps are too far apart or too noisy for a good time derivative; consider --steady or --mean.",
            )
    density_rate = None
    if varying_density(flow) is not None and all(frame.density is not None for frame in frames):
        nearest = np.sort(np.abs(times).argsort()[:_DIFFERENCED])
        density_rate = _slope_weights(times[nearest], 4) @ np.array([frames[k].density for k in nearest], float)
    return Motion(flow, np.where(known[:, None], rate, np.nan), notes, density_rate)


def _slope_weights(times: Array, degree: int) -> Array:
    """For the slope at time 0 of the least-squares polynomial."""
    span = np.ptp(times)
    return np.linalg.pinv(np.vander(times / span, min(degree + 1, len(times)), increasing=True))[1] / span


def _fill_gaps(values: Array, times: Array) -> Array:
    """Bridge each sample's missing steps in place, along straight lines. True for samples with two values or more."""
    present = np.isfinite(values[:, :, 0])
    known = present.sum(axis=0) > 1
    values[:, ~known] = np.nan_to_num(np.fmax.reduce(values[:, ~known], axis=0))
    for sample in np.flatnonzero(known & ~present.all(axis=0)):
        steps = present[:, sample]
        for series in values[:, sample].T:
            series[~steps] = np.interp(times[~steps], times[steps], series[steps])
    return known
