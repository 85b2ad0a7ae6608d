"""A flow over time, loaded one step at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.errors import InputError


@dataclass(frozen=True, eq=False)
class Series:
    """`series[step]` loads a step, counting from 0; -1 is the last."""

    times: Sequence[float]
    load: Callable[[int], Flow]
    timed: bool = True  # false where `times` only numbers the steps
    table: Flow | None = None  # all rows in file order, where the steps come from a time column

    def __post_init__(self) -> None:
        object.__setattr__(self, "times", tuple(map(float, self.times)))
        if not self.times:
            raise InputError("there are no time steps")

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, step: int) -> Flow:
        if not -len(self) <= step < len(self):
            raise InputError(f"there is no step {step}: the steps are 0 to {len(self) - 1}")
        flow = self.load(step % len(self))
        return replace(flow, time=self.times[step]) if self.timed or len(self) > 1 else flow

    def __iter__(self) -> Iterator[Flow]:
        return (self[step] for step in range(len(self)))

    def map(self, change: Callable[[Flow], Flow]) -> "Series":
        """The series with a change applied to each step as it loads."""
        if self.table is not None:
            return replace(Series.of(change(self.table)), timed=self.timed)
        return replace(self, load=lambda step: change(self[step]))

    def sharing_meshes(self) -> "Series":
        """The series, whose steps use one Mesh for as long as theirs are equal, so that stencils are built once."""
        if len(self) == 1:
            return self
        latest: list[Flow] = []  # with no values, which would keep a second step in memory

        def load(step: int) -> Flow:
            flow = self.load(step)
            flow = flow.on_meshes_of(latest[0]) if latest else flow
            latest[:] = [Flow(flow.mesh, patches={name: Flow(patch.mesh) for name, patch in flow.patches.items()})]
            return flow

        return replace(self, load=load)

    @classmethod
    def numbered(cls, count: int, load: Callable[[int], Flow]) -> "Series":
        """Steps whose times are not known."""
        return cls(range(count), load, timed=False)

    @classmethod
    def of(cls, flow: "Flow | Series") -> "Series":
        """A single step, or one for each distinct sample time."""
        if isinstance(flow, Series):
            return flow
        if flow.sample_times is None:
            return cls([flow.time or 0.0], lambda _: flow, timed=flow.time is not None)
        if not np.isfinite(flow.sample_times).all():
            raise InputError(f"sample {np.argmin(np.isfinite(flow.sample_times)) + 1} has no time")
        order = np.argsort(flow.sample_times, kind="stable")
        times, starts = np.unique(flow.sample_times[order], return_index=True)
        ends = np.append(starts[1:], len(order))
        return cls(
            times.tolist(), lambda step: _rows(flow, order[starts[step] : ends[step]]), table=flow
        ).sharing_meshes()


def _rows(flow: Flow, rows: Array) -> Flow:
    if len(rows) == len(flow):
        return replace(flow, sample_times=None)
    known: dict[str, Any] = {
        name: values[rows] for name, values in flow.stored_fields.items() if name not in flow.fields
    }
    fields = {name: values[rows] for name, values in flow.fields.items()}
    origin = replace(flow.origin, masked={})
    known |= {"units": flow.units, "viscosity": flow.viscosity, "axisymmetric": flow.axisymmetric}
    return Flow(Mesh(flow.positions[rows]), fields=fields, origin=origin, **known)
