"""The rate of change of the velocity, from the steps around one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hpst_desktop.plugin import Array, Flow, Series, three_wide
from hpst_physics.fluid import varying_density
from hpst_physics.smoothing import resolved, smoothed

DIFFERENCED = 5  # steps


@dataclass(frozen=True, eq=False)
class Motion:
    flow: Flow
    rate: Array | None = None  # du/dt along the file's axes, by the steps' times; None if steady
    notes: tuple[str, ...] = ()
    density_rate: Array | None = None
    divergence: Array | None = None  # a surrogate's own, which is analytic
    record: Series | None = None  # the steps around this one, if they are many and noisy


def nearest_steps(times: Array) -> Array:
    return np.sort(np.abs(times).argsort()[:DIFFERENCED])


def differenced(flow: Flow, frames: Sequence[Flow], times: Array, noisy: bool) -> Motion:
    """The motion at time 0, which is one of the frames'."""
    here = frames[int(np.abs(times).argmin())]
    flow = replace(flow, velocity=here.velocity)
    if len(frames) == 1:
        return Motion(flow, notes=("The flow is taken as steady.",))
    width = max(frame.require("velocity").shape[1] for frame in frames)
    values = np.array(
        [np.where(x.valid[:, None], three_wide(x.require("velocity"))[:, :width], np.nan) for x in frames], float
    )
    known = _fill_gaps(values, times)
    snapshots = values.reshape(len(times), -1)
    if not resolved(snapshots):
        return Motion(flow, notes=("The steps are too far apart for a time derivative, which is left out.",))
    notes: tuple[str, ...] = ()
    if len(frames) > DIFFERENCED:
        velocity, rate = smoothed(snapshots, times, 0.0)
        if noisy:
            flow = replace(flow, velocity=np.where(here.valid[:, None], velocity.reshape(len(flow), -1), np.nan))
            notes = (f"Noise is filtered in time, over {len(times)} steps.",)
    else:
        rate = _slope_weights(times, 2 if noisy else 4) @ snapshots
    density_rate = None
    if varying_density(flow) is not None and all(frame.density is not None for frame in frames):
        nearest = nearest_steps(times)
        density_rate = _slope_weights(times[nearest], 4) @ np.array([frames[k].density for k in nearest], float)
    return Motion(flow, np.where(known[:, None], rate.reshape(len(flow), -1), np.nan), notes, density_rate)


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
