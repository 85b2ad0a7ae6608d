"""A model fitted to many cases, in physical units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow, Origin
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.designs.space import DesignSpace, shape_of
from hpst_desktop.errors import InputError
from hpst_desktop.host import blaming
from hpst_desktop.learning.fitted import FittedModel
from hpst_desktop.plugin.designs import Shape
from hpst_desktop.plugin.records import DesignModel
from hpst_desktop.reading import Source, read


@dataclass(frozen=True, eq=False, kw_only=True)
class DesignSurrogate(FittedModel):
    """A model of a table of cases."""

    record_type = DesignModel

    space: DesignSpace
    mesh: Mesh | None  # that all cases share, if they do

    def __repr__(self) -> str:
        return f"<DesignSurrogate {self.model} of {', '.join(self.ranges) or 'the shape alone'}>"

    @property
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        """The least and the greatest trained value of each parameter."""
        return self.space.ranges

    def predict(self, parameters: Mapping[str, Any] | None = None, at: Source | None = None) -> Flow:
        """The flow on a mesh, which needs no solution. Where it has one, `error` is the miss in velocity.

        `origin.notes` of the result warns of parameters outside the trained range.
        """
        space, chosen, target = self.space, self.space.parameters(parameters or {}), self._target(at)
        places = self._places(target)
        shape = places.derived("design shape", lambda: self._shape(places), space.centre, space.scale, space.units)
        values = self.evaluate(shape, np.array(list(chosen.values())))
        pressure = {"pressure": values[:, -1]} if values.shape[1] > space.components else {}
        flow = self._prediction(places, {"velocity": values[:, : space.components], **pressure}, target)
        return flow.with_notes(*space.warnings(chosen))

    def evaluate(self, shape: Shape, parameters: Array) -> Array:
        """Velocity along the mesh's own axes, then pressure, for a scaled shape and parameters in their own units."""
        scaled = self.space.scaled_parameters(parameters)
        with blaming(self._record):
            values = np.asarray(self._predictor(shape, scaled))
            if values.shape != (len(shape.points), len(self.space.mean)):
                raise ValueError(f"it predicted shape {values.shape} for {len(shape.points)} points")
        return values * self.space.spread + self.space.mean

    def _target(self, at: Source | None) -> Flow:
        if at is not None:
            return read(at)
        if self.mesh is None:
            raise InputError("the cases have different meshes, so name the mesh of the new design with --at")
        return Flow(self.mesh, location=self.location, units=self.space.units, origin=Origin("the cases' mesh"))

    def _shape(self, flow: Flow) -> Shape:
        shape = self.space.scaled_shape(shape_of(flow, self.space.frame, self.space.units))
        if self.provenance["sees_boundaries"] and not len(shape.faces):
            raise InputError(f"{flow.origin.source} has no cells, and this model takes the geometry from them")
        return shape
