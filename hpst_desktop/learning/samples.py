"""Gather a source's valid samples in the form that every model is given."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.frame import Frame
from hpst_desktop.data.series import Series
from hpst_desktop.data.units import METRES, Units
from hpst_desktop.errors import InputError
from hpst_desktop.learning.bodies import wall_positions
from hpst_desktop.plugin.models import Training

FEWEST_SAMPLES = 5
MOST_OF_A_SERIES, _WHOLE_STEPS = 2_000_000, 4  # samples, or as many as these steps have if that is more


def length_ratio(units: Units, wanted: Units) -> float:
    """Positions times this are in the wanted unit. Where either is not known, they are taken to agree."""
    return METRES[units.length] / METRES[wanted.length] if units.length in METRES and wanted.length in METRES else 1.0


@dataclass(frozen=True, eq=False)
class Space:
    """The map from a file's positions and times to a model's inputs."""

    frame: Frame
    units: Units
    low: Array  # corners of the samples' box along the frame's three axes, then the first and last time
    high: Array
    centre: Array  # of the inputs
    scale: Array

    @property
    def timed(self) -> bool:
        return len(self.centre) > self.frame.dimension

    def inputs(self, flow: Flow) -> Array:
        """Where the flow's samples lie, at their own time, or else at the last that was fitted."""
        local = self.frame.to_local(flow.positions, 3) * length_ratio(flow.units, self.units)
        dimension, size = self.frame.dimension, (self.high - self.low)[:3].max()
        crosswise = flow.dimension == 2 and abs(flow.frame.normal @ self.frame.normal) < 0.999
        if dimension == 2 and crosswise and np.ptp(local[:, 2]) > 1e-4 * size:
            plane = self.frame.axis_names or "a tilted"
            raise InputError(f"{flow.origin.source} does not lie in the model's plane ({plane} plane)")
        columns = local[:, :dimension]
        if self.timed:
            when = next(t for t in (flow.sample_times, flow.time, self.high[3]) if t is not None)
            columns = np.column_stack([columns, np.broadcast_to(when, len(flow))])
        return (columns - self.centre) / self.scale

    def scaled(self, places: Array) -> Array:
        """The inputs for rows of three local coordinates and a time."""
        return (places[:, [*range(self.frame.dimension), *([3] if self.timed else [])]] - self.centre) / self.scale

    @property
    def length(self) -> float:
        """One unit of the spatial inputs, in the velocity's length unit."""
        return float(self.scale[0]) * self.units.length_scale


@dataclass(frozen=True, eq=False)
class Samples:
    """The valid samples of every step, or of a long series a `share` of them, at the same places in each step.

    `places` has the three local coordinates and the time.
    """

    last: Flow
    places: Array
    velocity: Array
    pressure: Array | None
    walls: Array
    share: float = 1.0

    def __len__(self) -> int:
        return len(self.places)

    @classmethod
    def of(cls, series: Series) -> "Samples":
        last = series.table or series[-1]
        local = partial(last.frame.to_local, count=3)
        places, velocities, pressures, walls = [], [], [], []
        steps = [last] if series.table or len(series) == 1 else series
        share = min(max(MOST_OF_A_SERIES / len(last), _WHOLE_STEPS) / len(steps), 1)
        for flow in steps:
            kept, at_rest = kept_rows(flow, share), wall_positions(flow)
            velocities.append(local(flow.require("velocity")[kept]))
            pressures.append((np.full(len(flow), np.nan) if flow.pressure is None else flow.pressure)[kept])
            times = np.full(len(flow), flow.time or 0.0) if flow.sample_times is None else flow.sample_times
            places.append(np.column_stack([local(flow.positions[kept]), times[kept]]))
            walls.append(np.insert(local(at_rest[_some(len(at_rest), share)]), 3, flow.time or 0.0, axis=1))
        velocity = np.concatenate(velocities)
        crossing = np.abs(velocity[:, 2]).max(initial=0) > 1e-6 * np.abs(velocity).max(initial=0)
        return cls(
            last,
            np.concatenate(places),
            velocity if last.dimension == 3 or crossing else velocity[:, :2],
            None if last.pressure is None else np.concatenate(pressures, dtype=float),
            np.concatenate(walls),
            share,
        )

    def rows(self, chosen: Array) -> "Samples":
        pressure = None if self.pressure is None else self.pressure[chosen]
        return replace(self, places=self.places[chosen], velocity=self.velocity[chosen], pressure=pressure)

    def space(self) -> Space:
        source, dimension = self.last.origin.source, self.last.dimension
        if len(self) < FEWEST_SAMPLES:
            raise InputError(f"{source}: a fit needs at least {FEWEST_SAMPLES} valid samples, not {len(self)}")
        low, high = self.places.min(axis=0), self.places.max(axis=0)
        if np.array_equal(low[:dimension], high[:dimension]):
            raise InputError(f"{source}: all samples are at one position")
        used = self.places[:, [*range(dimension), *([3] if high[3] > low[3] else [])]]
        scale = used.std(axis=0)
        scale[:dimension] = np.sqrt(np.mean(scale[:dimension] ** 2))
        return Space(self.last.frame, self.last.units, low, high, used.mean(axis=0), scale)

    def training(self, space: Space) -> Training:
        walls = self.walls[np.isin(self.walls[:, 3], self.places[:, 3])]
        inputs, dimension = space.scaled(self.places), space.frame.dimension
        return Training(inputs, self.velocity, dimension, self.pressure, space.scaled(walls))


def kept_rows(flow: Flow, share: float) -> Array:
    return flow.valid & _some(len(flow), share)


def _some(count: int, share: float) -> Array:
    return np.ones(count, bool) if share >= 1 else np.random.default_rng(0).random(count) < share
