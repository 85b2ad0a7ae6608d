"""The mean flow and its Reynolds stresses."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, Progress, Result, Series
from hpst_physics.naming import unit_of
from hpst_physics.options import SeriesOptions
from hpst_physics.sampling import mean_of, ratio, rms_of, weights_of
from hpst_physics.series.steps import Steps, vectors_of


@dataclass(frozen=True, eq=False)
class Moments:
    """Of u, v, w and p, over the steps in which each sample is valid; NaN for a sample that never is."""

    flow: Flow  # with the mean velocity
    mean: Array  # (N, 4)
    covariance: Array  # (N, 4, 4)
    counts: Array

    @property
    def components(self) -> int:
        """2 on a plane that no flow crosses, and else 3."""
        normal = self.flow.frame.normal
        squares = self.mean[:, :3, None] * self.mean[:, None, :3] + self.covariance[:, :3, :3]
        crossed = np.nanmax(squares @ normal @ normal) > 1e-12 * np.nanmax(np.einsum("nii->n", squares))
        return 3 if crossed else self.flow.dimension

    @property
    def axes(self) -> list[int]:
        """The file's axes along which there is any velocity."""
        names = self.flow.frame.axis_names
        return ["xyz".index(name) for name in names] if names and self.components == 2 else [0, 1, 2]


def moments(steps: Steps) -> Moments:
    """By West's update, which loses no digits to a large mean."""
    count = len(steps.last)
    mean, squares, total, counts = np.zeros((count, 4)), np.zeros((count, 4, 4)), np.zeros(count), np.zeros(count, int)
    for flow, duration in zip(steps, steps.durations, strict=True):
        values = np.column_stack([vectors_of(flow), np.full(count, np.nan) if flow.pressure is None else flow.pressure])
        weight, change = duration * flow.valid, np.where(flow.valid[:, None], values - mean, 0)
        total, counts = total + weight, counts + flow.valid
        share = weight / total.clip(min=1e-300)
        mean += share[:, None] * change
        squares += ((weight * (1 - share))[:, None] * change)[:, :, None] * change[:, None]
    if not counts.any():
        raise InputError(f"{steps.last.origin.source} has no valid vector")
    mean[counts == 0], total[counts == 0] = np.nan, np.nan
    solid = None if steps.last.solid is None else steps.last.solid & (counts == 0)
    return Moments(replace(steps.last, velocity=mean[:, :3], solid=solid), mean, squares / total[:, None, None], counts)


def run(flow: Flow, series: Series, options: SeriesOptions, progress: Progress) -> Result:
    steps = Steps.of(series, options.skip, 2, progress)
    found = moments(steps)
    covariance = np.where(found.counts[:, None, None] > 1, found.covariance, np.nan)
    pairs = combinations_with_replacement(found.axes, 2)
    stresses = {f"reynolds_{'uvw'[i]}{'uvw'[j]}": covariance[:, i, j] for i, j in pairs}
    stresses["tke"] = np.einsum("nii->n", covariance[:, :3, :3]) / 2
    fields = {"velocity_mean": found.mean[:, : max(found.axes) + 1], **stresses, "valid_steps": found.counts}
    if np.isfinite(found.mean[:, 3]).any():
        fields |= {"pressure_mean": found.mean[:, 3], "pressure_rms": np.sqrt(covariance[:, 3, 3])}

    weights = weights_of(found.flow)
    energy = mean_of(stresses["tke"], weights)
    numbers = {"steps": len(steps), "duration": float(np.ptp(steps.times)), "tke_mean": energy}
    numbers["tke_max"] = float(np.fmax.reduce(stresses["tke"]))
    numbers["turbulence_intensity"] = ratio(np.sqrt(2 * energy / found.components), rms_of(found.mean[:, :3], weights))
    units = dict.fromkeys([*stresses, "tke_mean", "tke_max"], unit_of(flow.units, 2, -2))
    units |= dict.fromkeys(["pressure_mean", "pressure_rms"], flow.units.pressure)
    notes = [] if found.components == 3 else ["The kinetic energy is that of the two components in the plane."]
    units |= {"velocity_mean": flow.units.velocity, "duration": steps.time_unit}
    return Result(numbers, fields, units=units, notes=notes)
