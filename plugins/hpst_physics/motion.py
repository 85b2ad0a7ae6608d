"""The velocity and its rate of change at one step: by differences where it is clean, and else filtered or fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hpst_desktop.plugin import DEFAULT_MODEL, Array, Flow, InputError, Progress, Series, Surrogate, fit, load_model
from hpst_physics.guesses import without_guesses
from hpst_physics.noise import NOISY, noise_share
from hpst_physics.options import MotionOptions
from hpst_physics.rates import DIFFERENCED, Motion, differenced, nearest_steps
from hpst_physics.sampling import require_vectors
from hpst_physics.series.steps import each_step, on_same_samples
from hpst_physics.validate import repaired

_WORTH_A_FIT = 0.03  # the noise, over the velocity's spread, that filtering in time may leave
_FEWEST_FILTERED, _LONG, _FILTERED = 11, 21, 81  # steps
_LARGEST_WINDOW = 3e7  # numbers held at once


def motion_at(
    flow: Flow, series: Series, step: int, options: MotionOptions, progress: Progress, *, fit_noise: bool
) -> Motion:
    if (model := given_model(options.surrogate)) is not None:
        return _of_model(model, flow, options.steady)
    require_vectors(flow)
    given, flow = flow, without_guesses(flow)
    if options.steady or len(series) == 1:
        series, step = Series.of(flow), 0
    elif not series.timed:
        raise InputError("the steps have no times; give their interval with --time-step, or use --steady")
    noise, name = noise_share(flow), DEFAULT_MODEL if options.surrogate == "auto" else str(options.surrogate)
    noisy = noise > NOISY
    steps = _window(len(series), step, noisy, flow.require("velocity").size)
    frames = [flow] if len(series) == 1 else [_bare(without_guesses(x)) for x in each_step(series, steps, progress)]
    times = np.array(series.times)[steps] - series.times[step]
    if not all(on_same_samples(flow, frame) for frame in frames):
        if name == "none":
            raise InputError(
                "the samples move between steps, so a time derivative needs a --surrogate; or use --steady"
            )
        return _fitted(flow, frames, times, name, progress)

    frames = [repaired(frame) for frame in frames] if noisy else frames
    motion = differenced(flow, frames, times, noisy)
    if noisy and len(frames) >= _LONG:
        motion = replace(motion, record=Series(times.tolist(), frames.__getitem__))
    still_noisy = fit_noise and noisy and noise_share(motion.flow) > _WORTH_A_FIT
    if still_noisy if options.surrogate == "auto" else name != "none":
        # The filter knows the rate of change as well as a model does, and one step is much quicker to fit.
        fitted = _fitted(flow, [motion.flow], np.zeros(1), name, progress)
        motion = replace(motion, flow=fitted.flow, notes=(*motion.notes, fitted.notes[0]))
    notes = [f"The velocity has about {noise:.1%} of noise, measured against its spread."] if noisy else []
    if noisy and 1 < len(frames) < _LONG and not times[0] < 0 < times[-1]:
        notes.append("At an end of so short a record, the time derivative is rough; --step takes one in the middle.")
    if guessed := np.count_nonzero(given.valid & ~flow.valid):
        notes.append(f"{guessed} samples are left out: they lie beyond the model's data, and it is unsure of them.")
    return replace(motion, notes=(*notes, *motion.notes))


def _fitted(flow: Flow, frames: Sequence[Flow], times: Array, name: str, progress: Progress) -> Motion:
    bare, timed = [replace(_bare(frame), density=None) for frame in frames], len(frames) > 1
    model = fit(Series(times.tolist(), bare.__getitem__) if timed else bare[0], name, progress=progress)
    times = times[nearest_steps(times)]
    predicted = (without_guesses(model.predict(flow, time=time if timed else None)) for time in times)
    motion = differenced(flow, [replace(flow, velocity=frame.velocity) for frame in predicted], times, True)
    return replace(motion, notes=(f"The velocity is that of {name}, fitted to it; see --surrogate.", *motion.notes))


def given_model(surrogate: object) -> Surrogate | None:
    """The model that an option holds or names the file of, if it does."""
    if isinstance(surrogate, Surrogate):
        return surrogate
    return load_model(str(surrogate)) if str(surrogate).lower().endswith(".hpst") else None


def _of_model(model: Surrogate, flow: Flow, steady: bool) -> Motion:
    predicted = without_guesses(model.predict(flow))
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


def _window(count: int, step: int, noisy: bool, size: int) -> list[int]:
    """The steps around this one. At an end of the record, the filter beats a difference even with no noise."""
    at_end = not 2 <= step < count - 2 and count >= _LONG
    width = min(_FILTERED if noisy else _LONG if at_end else 0, int(_LARGEST_WINDOW / size), count)
    width = width if width >= _FEWEST_FILTERED else DIFFERENCED
    start = int(np.clip(step - width // 2, 0, max(count - width, 0)))
    return list(range(start, min(start + width, count)))


def _bare(flow: Flow) -> Flow:
    """Without the fields that a window of steps need not hold."""
    return replace(flow, pressure=None, fields={}, off_sample_fields={})
