"""A fitted model, in physical units, that can be queried anywhere."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow, Origin
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.data.series import Series
from hpst_desktop.derivatives.invariants import divergence, vorticity
from hpst_desktop.errors import InputError
from hpst_desktop.host import blaming, call
from hpst_desktop.learning.bodies import body_finder
from hpst_desktop.learning.fitted import FittedModel
from hpst_desktop.learning.samples import Space
from hpst_desktop.plugin.records import Model
from hpst_desktop.reading import Source, read_series

LARGEST_GRID = 200_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Surrogate(FittedModel):
    """A model of one flow."""

    record_type = Model

    space: Space
    bodies: Array  # markers of solid and fluid, in the spatial inputs

    def __repr__(self) -> str:
        return f"<Surrogate {self.model}, fitted to {self.provenance.get('source')}>"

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
        places = replace(self._places(at), time=at.time if time is None else time)
        places = replace(places, sample_times=at.sample_times if time is None else None)
        inputs = self.space.inputs(places)
        predicted = dict(self.evaluate(inputs))
        if "gradient" in predicted:
            gradient = predicted.pop("gradient")[:, : self.space.frame.dimension] / self.space.length
            predicted = {"vorticity": vorticity(gradient), "divergence": divergence(gradient), **predicted}
        # Cells and measured samples are fluid unless their own file says otherwise.
        if places.solid is None and at.mesh.cells is None and at.velocity is None:
            places = replace(places, solid=self._in_body(inputs))
        return self._prediction(places, predicted, at if time in (None, at.time) else None)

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
        with blaming(self._record):
            predicted = call(self._predictor, inputs, details=details)
            if predicted["velocity"].shape not in ((len(inputs), self.space.frame.dimension), (len(inputs), 3)):
                raise ValueError(f"it predicted shape {predicted['velocity'].shape} for {len(inputs)} points")
        return predicted

    def _inputs_at(self, positions: ArrayLike, time: ArrayLike | None) -> Array:
        flow = Flow.from_arrays(positions)
        return self.space.inputs(flow if time is None else replace(flow, sample_times=np.broadcast_to(time, len(flow))))

    @cached_property
    def _in_body(self) -> Callable[[Array], Array]:
        return body_finder(self.bodies)
