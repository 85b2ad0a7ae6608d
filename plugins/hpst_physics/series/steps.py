"""Go through a series whose samples stay in place."""

import math
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from hpst_desktop.plugin import Array, Cancelled, Flow, InputError, Progress, Series, three_wide

_LARGEST_REPLAY = 1 << 30  # bytes


@dataclass(frozen=True, eq=False)
class Steps:
    series: Series
    numbers: range
    last: Flow
    progress: Progress

    @classmethod
    def of(cls, series: Series, skip: int, fewest: int, progress: Progress, *, timed: bool = False) -> "Steps":
        numbers = range(skip, len(series))
        if len(numbers) < fewest:
            raise InputError(
                f"this needs at least {fewest} time steps, not {len(numbers)}; "
                "a folder or a quoted glob of frames opens as a series"
            )
        if timed and not series.timed:
            raise InputError("the steps have no times; give their interval with --time-step")
        steps = cls(series, numbers, series[-1], progress)
        steps.last.require("velocity")
        if (np.diff(steps.times) <= 0).any():
            raise InputError("the times of the steps do not increase; --time-step gives them an even interval")
        return steps

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Flow]:
        for number, flow in zip(self.numbers, each_step(self.series, self.numbers, self.progress), strict=True):
            if not on_same_samples(flow, self.last):
                raise InputError(
                    f"step {number} has other samples than the last; put the series on one grid first, "
                    "with `hpst fit` and `hpst predict --at`"
                )
            yield flow

    @contextmanager
    def replayable(self) -> Iterator["Steps"]:
        """For several passes over the velocity. Later ones take it from a temporary file, if that stays small."""
        shape = len(self.last), 3
        if len(self) * 8 * math.prod(shape) > _LARGEST_REPLAY:
            yield self
            return
        places: dict[int, int] = {}

        def load(step: int) -> Flow:
            if step in places:
                file.seek(places[step])
                return replace(self.last, velocity=np.fromfile(file, count=math.prod(shape)).reshape(shape), solid=None)
            flow, places[step] = self.series[step], file.seek(0, os.SEEK_END)
            vectors_of(flow).tofile(file)
            return flow

        with tempfile.TemporaryFile() as file:
            yield replace(self, series=replace(self.series, load=load))

    @property
    def times(self) -> Array:
        return np.array(self.series.times)[self.numbers]

    @property
    def durations(self) -> Array:
        return durations(self.times)

    @property
    def time_unit(self) -> str | None:
        """Times are in seconds wherever the velocity has a physical unit of time."""
        return "s" if self.series.timed and self.last.units.period else None


def each_step(series: Series, numbers: Sequence[int], progress: Progress) -> Iterator[Flow]:
    for done, number in enumerate(numbers):
        if progress.cancelled:
            raise Cancelled("the analysis was stopped")
        progress.report("Reading steps", done, len(numbers))
        yield series[number]


def on_same_samples(flow: Flow, other: Flow) -> bool:
    return flow.location == other.location and (
        flow.mesh is other.mesh or np.array_equal(flow.positions, other.positions)
    )


def durations(times: Array) -> Array:
    """The share of the record that each step stands for. A long pause counts for no more than a few usual steps."""
    gaps = np.diff(times)
    gaps = np.pad(gaps.clip(max=10 * np.median(gaps)), 1, "edge")
    return (gaps[:-1] + gaps[1:]) / (gaps[:-1] + gaps[1:]).sum()


def vectors_of(flow: Flow) -> Array:
    """The velocity, shape (N, 3), NaN where it is not valid."""
    return np.where(flow.valid[:, None], three_wide(flow.require("velocity")).astype(float), np.nan)
