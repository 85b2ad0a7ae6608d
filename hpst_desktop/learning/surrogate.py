"""A fitted model, in physical units, that can be queried anywhere."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow, Location, Origin
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.data.series import Series
from hpst_desktop.data.units import Units
from hpst_desktop.derivatives.invariants import divergence, vorticity
from hpst_desktop.errors import InputError
from hpst_desktop.host import blaming, call, host
from hpst_desktop.learning.bodies import in_body
from hpst_desktop.learning.samples import Space
from hpst_desktop.options import build
from hpst_desktop.plugin.models import Predictor
from hpst_desktop.plugin.records import Model
from hpst_desktop.reading import Source, read_series

LARGEST_GRID = 200_000_000


@dataclass(frozen=True, eq=False)
class Surrogate:
    """Plain data. The model's own code, and torch with it, is imported only for the first prediction."""

    model: str
    options: Mapping[str, Any]
    arrays: Mapping[str, Array]
    space: Space
    location: Location
    bodies: Array  # markers of solid and fluid, in the spatial inputs
    provenance: Mapping[str, Any]
    files: tuple[Path, ...] = ()  # that it was fitted to or loaded from; no output may replace one

    def __repr__(self) -> str:
        return f"<Surrogate {self.model}, fitted to {self.provenance.get('source')}>"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def notes(self) -> list[str]:
        """What the model decided about the data, in words."""
        return str(self.provenance.get("note", "")).splitlines()

    def __call__(self, positions: ArrayLike, time: ArrayLike | None = None) -> Array:
        """The velocity at (N, 2) or (N, 3) positions, along the axes of the file that was fitted."""
        inputs = self._inputs_at(positions, time)
        velocity = self._to_world(self.evaluate(inputs, details=False)["velocity"])
        return np.where(self._in_body(inputs)[:, None], np.nan, velocity)

    def gradient(self, positions: ArrayLike, time: ArrayLike | None = None) -> Array:
        """The model's analytic velocity gradient, laid out as `Flow.gradient` gives it."""
        predicted = self.evaluate(self._inputs_at(positions, time))
        if "gradient" not in predicted:
            raise InputError(f"the model {self.model} has no analytic gradient")
        return predicted["gradient"] / self.space.length

    def predict(self, at: Source, *, time: float | None = None) -> Flow:
        """The prediction on the mesh or points of a source. Where that has velocity, `error` is the miss."""
        if not isinstance(at, Flow):
            series = read_series(at)
            at = series.table or series[-1]
        if time is not None and not self.space.timed:
            raise InputError("this model was fitted to one instant, so it cannot predict at another time")
        # A bare mesh has no samples of its own, so it gets them where the training data had them.
        location = self.location if at.mesh.cells is not None and at.velocity is None else at.location
        flow = Flow(
            at.mesh, location=location, units=at.units, origin=at.origin, time=at.time if time is None else time
        )
        flow = replace(flow, sample_times=at.sample_times if time is None else None)
        inputs = self.space.inputs(flow)
        predicted = dict(self.evaluate(inputs))
        velocity = self._to_world(predicted.pop("velocity"))
        if "gradient" in predicted:
            gradient = predicted.pop("gradient")[:, : self.space.frame.dimension] / self.space.length
            predicted = {"vorticity": vorticity(gradient), "divergence": divergence(gradient), **predicted}
        if at.velocity is not None and time in (None, at.time):
            ours, theirs = self.space.units.metres_per_second, at.units.metres_per_second
            truth = three_wide(at.velocity) * (theirs / ours if ours and theirs else 1)
            predicted["error"] = np.linalg.norm(three_wide(velocity) - truth, axis=1)

        # Cells and measured samples are fluid unless their own file says otherwise.
        solid = at.solid if location == at.location else None
        if solid is None and at.mesh.cells is None and at.velocity is None:
            solid = self._in_body(inputs)
        if solid is not None and solid.any():
            predicted = {name: _blanked(values, solid) for name, values in predicted.items()}
        origin = Origin(f"{self.model} on {at.origin.source}", files=(*self.files, *at.origin.files))
        pressure, units = predicted.pop("pressure", None), self._units_at(at.units)
        flow = replace(flow, velocity=velocity, pressure=pressure, fields=predicted, units=units, origin=origin)
        return flow if solid is None else flow.masked(solid, "solid", solid=True)

    def predict_series(self, at: Source) -> Series:
        """The prediction at every step of a source, made as each step is loaded."""
        return read_series(at).map(self.predict)

    def grid(self, shape: Sequence[int]) -> Flow:
        """An even grid over the fitted samples' box, for `predict`. The first axis runs fastest."""
        space, dimension = self.space, self.space.frame.dimension
        if len(shape) != dimension or min(shape) < 2:
            example = "x".join(["200", "100", "50"][:dimension])
            raise InputError(f"a grid for this {dimension}D model needs {dimension} sizes of 2 or more, as {example}")
        if np.prod(shape, dtype=float) > LARGEST_GRID:
            raise InputError(f"a grid may have at most {LARGEST_GRID:,} points")
        lines = [np.linspace(space.low[i], space.high[i], count) for i, count in enumerate(shape)]
        lines += [np.array([(space.low[2] + space.high[2]) / 2])] * (3 - dimension)
        local = np.column_stack([x.ravel("F") for x in np.meshgrid(*lines, indexing="ij")])
        return Flow(Mesh(space.frame.to_world(local)), units=space.units, origin=Origin("a grid"))

    def evaluate(self, inputs: Array, *, details: bool = True) -> Mapping[str, Array]:
        """The model's own output for inputs from `space`."""
        record = host().find(Model, self.model)
        with blaming(record):
            predicted = call(self._predictor, inputs, details=details)
            if predicted["velocity"].shape not in ((len(inputs), self.space.frame.dimension), (len(inputs), 3)):
                raise ValueError(f"it predicted shape {predicted['velocity'].shape} for {len(inputs)} points")
        return predicted

    def save(self, path: str | os.PathLike[str]) -> Path:
        from hpst_desktop.learning.model_file import save_model

        return save_model(self, path)

    @cached_property
    def _predictor(self) -> Predictor:
        record = host().find(Model, self.model)
        return call(record.restore, self.arrays, options=build(record.options, self.options))

    def _units_at(self, units: Units) -> Units:
        return replace(self.space.units, length=units.length) if units.length else self.space.units

    def _inputs_at(self, positions: ArrayLike, time: ArrayLike | None) -> Array:
        flow = Flow.from_arrays(positions)
        return self.space.inputs(flow if time is None else replace(flow, sample_times=np.broadcast_to(time, len(flow))))

    def _to_world(self, velocity: Array) -> Array:
        in_plane = self.space.frame.axis_names == "xy" and velocity.shape[1] == 2
        return velocity if in_plane else self.space.frame.to_world(velocity)

    def _in_body(self, inputs: Array) -> Array:
        dimension = self.space.frame.dimension
        return in_body(self.bodies, inputs[:, :dimension]) if len(self.bodies) else np.zeros(len(inputs), bool)


def _blanked(values: Array, rows: Array) -> Array:
    blank = values.copy()
    blank[rows] = np.nan if values.dtype.kind == "f" else 0
    return blank
