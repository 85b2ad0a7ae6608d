"""The map from meshes, parameters and solutions to what a design model sees, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.frame import Frame
from hpst_desktop.data.units import Units
from hpst_desktop.errors import InputError, unknown
from hpst_desktop.learning.samples import length_ratio
from hpst_desktop.options import Option
from hpst_desktop.plugin.designs import Case, Shape

_DECADE = 10  # a positive parameter that spans this factor is taken by its logarithm


@dataclass(frozen=True, eq=False)
class DesignSpace:
    frame: Frame
    units: Units
    ranges: Mapping[str, tuple[float, float]]  # of each parameter
    components: int
    centre: Array
    scale: float
    mean: Array  # of the values
    spread: Array

    def parameters(self, given: Mapping[str, Any]) -> dict[str, float]:
        """Checked values for all parameters, named in any letter case. One that never varied may be left out."""
        names, chosen = {name.lower(): name for name in self.ranges}, {}
        for name, value in given.items():
            if name.lower() not in names:
                raise unknown("parameter", name, self.ranges)
            chosen[names[name.lower()]] = Option(f"set {name}", float, 0.0).parse(value)
        if missing := [name for name, (low, high) in self.ranges.items() if name not in chosen and low < high]:
            raise InputError(f"give a value for {', '.join(f'{x} ({self._range(x)})' for x in missing)} with --set")
        return {name: chosen.get(name, low) for name, (low, _) in self.ranges.items()}

    def warnings(self, parameters: Mapping[str, float]) -> list[str]:
        return [
            f"Warning: {name} = {value:g} is outside the trained range, {self._range(name)}."
            for name, value in parameters.items()
            if not self.ranges[name][0] <= value <= self.ranges[name][1]
        ]

    def scaled_parameters(self, values: Array) -> Array:
        """Those that vary, from -1 to 1."""
        scaled = []
        for value, (name, (low, high)) in zip(values, self.ranges.items(), strict=True):
            if 0 < _DECADE * low <= high:
                if value <= 0:
                    raise InputError(f"{name} must be positive, as it was in training ({self._range(name)})")
                value, low, high = np.log([value, low, high])
            scaled += [2 * (value - low) / (high - low) - 1] if low < high else []
        return np.array(scaled, float)

    def scaled_shape(self, shape: Shape) -> Shape:
        points, faces = ((x - self.centre) / self.scale for x in (shape.points, shape.faces))
        return replace(shape, points=points, faces=faces, areas=shape.areas / self.scale ** (len(self.centre) - 1))

    def scaled(self, case: Case) -> Case:
        values = (case.values - self.mean) / self.spread
        return Case(self.scaled_shape(case.shape), self.scaled_parameters(case.parameters), values, case.components)

    def _range(self, name: str) -> str:
        return "{:g} to {:g}".format(*self.ranges[name])


def shape_of(flow: Flow, frame: Frame, units: Units) -> Shape:
    """In the given unit of length. Patch names are not used, since a bare mesh may have none."""
    if flow.dimension != frame.dimension or not np.allclose(flow.frame.axes, frame.axes, atol=1e-3):
        lies = ["3D" if x.dimension == 3 else f"2D ({x.axis_names or 'tilted'} plane)" for x in (flow.frame, frame)]
        raise InputError(f"{flow.origin.source} is {lies[0]}, but the cases are {lies[1]}")
    ratio = length_ratio(flow.units, units)
    bare, dimension = Flow(flow.mesh, location=flow.location), frame.dimension
    points, links, sides = bare.coordinates * ratio, bare.links, bare.boundaries
    if not sides:
        return Shape(points, links, np.empty((0, dimension)), np.empty((0, dimension)), np.empty(0, bool))
    faces = np.concatenate([side.centres for side in sides.values()]) * ratio
    areas = np.concatenate([side.areas for side in sides.values()]) * ratio ** (dimension - 1)
    extent = np.ptp(faces, axis=0) / ratio
    inner = [
        x.startswith("boundary") and (np.ptp(side.centres, axis=0) < 0.9 * extent).any() for x, side in sides.items()
    ]
    shape = Shape(points, links, faces, areas, np.repeat(inner, [len(side.centres) for side in sides.values()]))
    return shape if shape.body.any() else replace(shape, body=~shape.body)
