"""A model fitted to many cases, in physical units."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow, Location, Origin
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.designs.space import DesignSpace, shape_of
from hpst_desktop.errors import InputError
from hpst_desktop.host import blaming, call, host
from hpst_desktop.options import build
from hpst_desktop.plugin.designs import DesignPredictor, Shape
from hpst_desktop.plugin.records import DesignModel
from hpst_desktop.reading import Source, read


@dataclass(frozen=True, eq=False)
class DesignSurrogate:
    """Plain data. The model's own code, and torch with it, is imported only for the first prediction."""

    model: str
    options: Mapping[str, Any]
    arrays: Mapping[str, Array]
    space: DesignSpace
    location: Location
    mesh: Mesh | None  # that all cases share, if they do
    provenance: Mapping[str, Any]
    files: tuple[Path, ...] = ()  # that it was fitted to or loaded from; no output may replace one

    def __repr__(self) -> str:
        return f"<DesignSurrogate {self.model} of {', '.join(self.ranges) or 'the shape alone'}>"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        """The least and the greatest trained value of each parameter."""
        return self.space.ranges

    def predict(self, parameters: Mapping[str, Any] | None = None, at: Source | None = None) -> Flow:
        """The flow on a mesh, which needs no solution. Where it has one, `error` is the miss in velocity.

        `origin.notes` of the result warns of parameters outside the trained range.
        """
        space, chosen, target = self.space, self.space.parameters(parameters or {}), self._target(at)
        # A bare mesh has no samples of its own, so it gets them where the cases had them.
        location = self.location if target.mesh.cells is not None and target.velocity is None else target.location
        flow = Flow(target.mesh, location=location, units=target.units, origin=target.origin)
        shape = flow.derived("design shape", lambda: self._shape(flow), space.centre, space.scale, space.units)
        values = self.evaluate(shape, np.array(list(chosen.values())))
        velocity = values[:, : space.components]
        if space.frame.axis_names != "xy" or space.components == 3:
            velocity = space.frame.to_world(velocity)
        known = {}
        if target.velocity is not None:
            known["error"] = np.linalg.norm(three_wide(velocity) - three_wide(target.velocity), axis=1)
        origin = Origin(f"{self.model} on {target.origin.source}", files=(*self.files, *target.origin.files))
        return replace(
            flow,
            velocity=velocity,
            pressure=values[:, -1] if values.shape[1] > space.components else None,
            fields=known,
            units=replace(space.units, length=target.units.length or space.units.length),
            origin=replace(origin, notes=tuple(space.warnings(chosen))),
        )

    def evaluate(self, shape: Shape, parameters: Array) -> Array:
        """Velocity along the mesh's own axes, then pressure, for a scaled shape and parameters in their own units."""
        scaled = self.space.scaled_parameters(parameters)
        with blaming(host().find(DesignModel, self.model)):
            values = np.asarray(self._predictor(shape, scaled))
            if values.shape != (len(shape.points), len(self.space.mean)):
                raise ValueError(f"it predicted shape {values.shape} for {len(shape.points)} points")
        return values * self.space.spread + self.space.mean

    def save(self, path: str | os.PathLike[str]) -> Path:
        from hpst_desktop.designs.model_file import save_design

        return save_design(self, path)

    @cached_property
    def _predictor(self) -> DesignPredictor:
        record = host().find(DesignModel, self.model)
        return call(record.restore, self.arrays, options=build(record.options, self.options))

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
