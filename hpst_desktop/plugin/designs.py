"""What a model of many cases is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from hpst_desktop.data.arrays import Array


@dataclass(frozen=True, eq=False)
class Shape:
    """A mesh in its own axes. All cases share one origin and one scale, in which their samples span about 1.

    The F faces are those that bound the mesh, so a point cloud has none. `body` is false for the faces on the sides
    of the bounding box and on a far field, unless there are no others.
    """

    points: Array  # (N, dimension)
    links: Array  # each pair of neighbouring points once, (E, 2)
    faces: Array  # their centres, (F, dimension)
    areas: Array  # vectors out of the fluid, (F, dimension)
    body: Array  # (F,)


@dataclass(frozen=True, eq=False)
class Case:
    """One solution. Each parameter runs from -1 to 1 over the table.

    `values` has the velocity components, then the pressure less its mean if there is one, each over its spread
    in all cases. It is NaN at invalid samples.
    A model gets a sequence of cases, which reads each from disk when it is asked for.
    """

    shape: Shape
    parameters: Array
    values: Array
    components: int  # of the velocity

    @property
    def valid(self) -> Array:
        return np.isfinite(self.values[:, 0])


DesignPredictor = Callable[[Shape, Array], Array]
"""Maps a shape and parameters to `values`, as in `Case`. A shape that is given again is the same object."""


@dataclass(frozen=True)
class Checkpoint:
    """The arrays that a stopped fit with the same cases and options saved, if any, and how to save new ones."""

    arrays: Mapping[str, Array]
    save: Callable[[Mapping[str, Array]], None]
