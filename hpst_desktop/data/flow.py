"""One snapshot of a flow: where the samples are, and what was found there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hpst_desktop.data.arrays import Array, all_finite, floating, lengths, read_only
from hpst_desktop.data.frame import Frame, find_frame
from hpst_desktop.data.mesh import Mesh
from hpst_desktop.data.units import Units
from hpst_desktop.errors import InputError, unknown

if TYPE_CHECKING:
    from hpst_desktop.derivatives.axis import Axis
    from hpst_desktop.derivatives.boundary import Boundary
    from hpst_desktop.derivatives.graph import Graph

Location = Literal["points", "cells"]
T = TypeVar("T")


@dataclass(frozen=True)
class Origin:
    """How a source was understood."""

    source: str = "arrays"
    reader: str = ""
    files: tuple[Path, ...] = ()  # every file that was read; no output may replace one
    arrays: Mapping[str, str] = field(default_factory=dict)  # quantity -> the file's own names
    masked: Mapping[str, int] = field(default_factory=dict)  # reason -> samples
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Flow:
    """Immutable arrays with one row for each sample. Samples lie at the mesh's points or at its cell centres.

    Positions and velocity keep the file's axes and units, so that output overlays the input. An invalid
    sample has NaN velocity. For physics, `coordinates` and `local_velocity` agree in both axes and units.
    """

    mesh: Mesh
    velocity: Array | None = None  # (N, 2) or (N, 3), along x, y, z
    pressure: Array | None = None
    density: Array | None = None
    fields: Mapping[str, Array] = field(default_factory=dict)
    location: Location = "points"
    solid: Array | None = None  # true where the file masks a body, as against a missing vector
    off_sample_fields: Mapping[str, Array] = field(default_factory=dict)  # at cells if samples are at points
    patches: Mapping[str, "Flow"] = field(default_factory=dict)
    units: Units = field(default_factory=Units)
    time: float | None = None
    sample_times: Array | None = None  # where each sample has its own time, as in particle tracks
    origin: Origin = field(default_factory=Origin)
    viscosity: float | None = None  # kinematic, where the file states it
    axisymmetric: str | None = None  # x, y or z, where a plane was declared to turn about that axis
    impermeable: bool = False  # of a patch whose boundary condition lets nothing through, whatever its values
    field_units: Mapping[str, str] = field(default_factory=dict)  # of those named fields that have one
    free_stream: tuple[float, float, float] | None = None  # the velocity far upstream, where the source states it

    def __post_init__(self) -> None:
        for name in ("velocity", "pressure", "density", "sample_times"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, self._checked(name, floating(values), vector=name == "velocity"))
        if self.solid is not None:
            object.__setattr__(self, "solid", self._checked("solid", np.asarray(self.solid, bool), vector=False))
        object.__setattr__(self, "fields", {name: self._checked(name, x) for name, x in self.fields.items()})

    def __len__(self) -> int:
        return len(self.mesh.points if self.location == "points" else self.mesh.cells or ())

    def __repr__(self) -> str:
        return f"<Flow {self.origin.source}: {len(self)} {self.location}, {self.dimension}D, {self.field_names}>"

    def __getstate__(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @classmethod
    def from_arrays(
        cls,
        positions: ArrayLike,
        velocity: ArrayLike | None = None,
        *,
        pressure: ArrayLike | None = None,
        density: ArrayLike | None = None,
        times: ArrayLike | None = None,
        units: Units | None = None,
        **named: ArrayLike,
    ) -> "Flow":
        """A flow on copies of the arrays. Positions and velocity have shape (N, 2) or (N, 3)."""
        given = {"velocity": velocity, "pressure": pressure, "density": density, "sample_times": times}
        copies: dict[str, Any] = {name: np.array(x) for name, x in given.items() if x is not None}
        others = {name: np.array(values) for name, values in named.items()}
        return cls(Mesh(np.array(positions)), fields=others, units=units or Units(), **copies)

    @staticmethod
    def from_pyvista(dataset: Any, **options: Any) -> "Flow":
        """A flow from a PyVista or VTK data set. The options are those of `read`."""
        from hpst_desktop.data.vtk_input import flow_from_pyvista

        return flow_from_pyvista(dataset, options)

    @staticmethod
    def from_meshio(mesh: Any, **options: Any) -> "Flow":
        """A flow from a `meshio.Mesh`. The options are those of `read`."""
        import pyvista

        return Flow.from_pyvista(pyvista.from_meshio(mesh), **options)

    def to_arrays(self) -> dict[str, Array]:
        """Every stored array by name, as `from_arrays` takes them."""
        times = {} if self.sample_times is None else {"times": self.sample_times}
        return {"positions": self.positions, **times, **self.stored_fields}

    def to_pyvista(self) -> Any:
        """A `pyvista.UnstructuredGrid` with copies of the mesh and of every field."""
        import pyvista

        from hpst_desktop.data.vtk_output import flow_to_vtk

        return pyvista.wrap(flow_to_vtk(self)).copy()

    def to_meshio(self) -> Any:
        """A `meshio.Mesh` with copies of the mesh and of every field."""
        import pyvista

        return pyvista.to_meshio(self.to_pyvista())

    @property
    def positions(self) -> Array:
        """Where the samples are, in the file's axes and unit, shape (N, 3)."""
        return self.mesh.points if self.location == "points" else self.mesh.centres

    @cached_property
    def frame(self) -> Frame:
        return self.mesh.cached(f"frame of {self.location}", self._find_frame)

    def _find_frame(self) -> Frame:
        frame = find_frame(self.mesh.points, allow_two_layers=True)
        if frame.dimension == 2 or self.location == "points" or len(self) <= 3:
            return frame
        few = find_frame(self.mesh.some_corner_means(), allow_two_layers=False)  # which spares a volume the rest
        return few if few.dimension == 3 else find_frame(self.mesh.centres, allow_two_layers=False)

    @property
    def dimension(self) -> int:
        return self.frame.dimension

    @cached_property
    def coordinates(self) -> Array:
        """Positions along the flow's own axes, in the velocity's length unit, shape (N, dimension)."""
        return self.derived("coordinates", lambda: read_only(self.to_coordinates(self.positions)))

    def to_coordinates(self, positions: Array, count: int | None = None) -> Array:
        """Any positions in the file's axes and unit, as `coordinates` would give them, or with `count` columns."""
        local = self.frame.to_local(positions, count or self.dimension)
        return local if self.units.length_scale == 1 else local * self.units.length_scale

    @cached_property
    def local_velocity(self) -> Array:
        """Velocity along the flow's own axes. In 2D, a third column is there only if flow crosses the plane."""
        velocity = self.require("velocity")
        crossing = self.dimension == 3
        if not crossing and self.frame.normal[: velocity.shape[1]].any():
            across = np.abs(velocity @ self.frame.normal[: velocity.shape[1]]).max(initial=0, where=self.valid)
            crossing = across > 0 and across > 1e-6 * self.top_speed
        return read_only(self.frame.to_local(velocity, 3 if crossing else 2))

    @cached_property
    def speed(self) -> Array:
        return read_only(lengths(self.require("velocity")))

    @cached_property
    def top_speed(self) -> float:
        return float(self.speed.max(initial=0, where=self.valid))

    @cached_property
    def valid(self) -> Array:
        """Which samples count in statistics, derivatives and fits."""
        whole = self.velocity is None or all_finite(self.velocity)
        valid = np.ones(len(self), bool) if whole else np.isfinite(self.speed)
        return read_only(valid if self.solid is None else valid & ~self.solid)

    @property
    def stored_fields(self) -> dict[str, Array]:
        """Velocity, pressure, density and the solid mask where present, then the named fields."""
        known = {name: getattr(self, name) for name in ("velocity", "pressure", "density", "solid")}
        present = {name: values for name, values in known.items() if values is not None}
        return present | {name: values for name, values in self.fields.items() if name not in present}

    @property
    def field_names(self) -> list[str]:
        return list(dict.fromkeys([*(["speed"] if self.velocity is not None else []), *self.stored_fields]))

    def require(self, name: str) -> Array:
        """The field of that name, or an error that says what there is."""
        if name == "speed" and self.velocity is not None:
            return self.speed
        if name in self.stored_fields:
            return self.stored_fields[name]
        if name in ("velocity", "speed"):
            hint = f"; name it with --velocity, from: {', '.join(self.fields)}" if self.fields else ""
            raise InputError(f"{self.origin.source} has no velocity{hint}")
        raise unknown("field", name, self.field_names)

    def gradient(self, values: ArrayLike | None = None) -> Array:
        """The gradient of sample values along the flow's own axes; by default, of `local_velocity`.

        Shape (N, dimension) for scalars and (N, components, dimension) for vectors, so that entry [n, i, j] is
        d u_i / d x_j. It is NaN at invalid samples and wherever the neighbours do not determine it.
        """
        from hpst_desktop.derivatives.gradient import gradient

        return gradient(self, self.local_velocity if values is None else self._checked("values", values))

    @cached_property
    def velocity_gradient(self) -> Array:
        """The square tensor d u_i / d x_j: 2 x 2 on a plane, and 3 x 3 in a volume or with the terms around an axis."""
        from hpst_desktop.derivatives.axis import with_hoop_terms

        gradient = self.gradient()
        return read_only(with_hoop_terms(self, self.axis, gradient) if self.axis else gradient[:, : self.dimension])

    @property
    def gradient_notes(self) -> list[str]:
        """Why some valid samples have no gradient, in a sentence for each reason."""
        from hpst_desktop.derivatives.gradient import missing_gradients

        return [f"{count} samples have no gradient (NaN): {why}." for why, count in missing_gradients(self).items()]

    @property
    def axis(self) -> "Axis | None":
        """The axis of symmetry of a wedge, or of a plane that was declared axisymmetric."""
        from hpst_desktop.derivatives.axis import find_axis

        return self.derived("axis", lambda: find_axis(self), self.axisymmetric)

    @cached_property
    def weights(self) -> Array:
        """The volume that each valid sample stands for, or on a plane or surface its area. Zero on a curve."""
        from hpst_desktop.derivatives.weights import weights

        return weights(self)

    @cached_property
    def graph(self) -> "Graph":
        """Each sample's neighbours, as the derivatives use them. `links` is the plainer form."""
        from hpst_desktop.derivatives.graph import graph_of

        return graph_of(self)

    @cached_property
    def links(self) -> Array:
        """Each pair of neighbouring valid samples once, shape (E, 2). No pair has a wall between it."""
        from hpst_desktop.derivatives.graph import links

        return links(self)

    @cached_property
    def boundaries(self) -> "dict[str, Boundary]":
        """The faces that bound the mesh, by patch. A point cloud has none."""
        from hpst_desktop.derivatives.boundary import boundaries

        return boundaries(self)

    def derived(self, name: str, make: Callable[[], T], *depends: Any) -> T:
        """What `make` derives from the samples' places, kept for the time steps that share the mesh.

        It is made again when any of `depends` has changed.
        """
        return self.mesh.cached(f"{name} of {self.location}", make, self.units.length_scale, *depends)

    def with_fields(self, named: Mapping[str, Array], units: Mapping[str, str | None] | None = None) -> "Flow":
        stated = {**self.field_units, **{name: (units or {}).get(name) for name in named}}
        known = {name: unit for name, unit in stated.items() if unit}
        return replace(self, fields={**self.fields, **named}, field_units=known)

    def on_meshes_of(self, other: "Flow") -> "Flow":
        """This flow, sharing the other's mesh and patch meshes where they are equal, and so all derived from them."""
        patches = {name: x.on_meshes_of(other.patches.get(name, x)) for name, x in self.patches.items()}
        return replace(self, mesh=other.mesh if self.mesh.same_as(other.mesh) else self.mesh, patches=patches)

    def with_notes(self, *notes: str) -> "Flow":
        return replace(self, origin=replace(self.origin, notes=(*self.origin.notes, *notes)))

    def masked(self, invalid: Any, reason: str, *, solid: bool = False) -> "Flow":
        """This flow with more samples invalid. `solid` says that they lie in a body and are not gaps."""
        if not invalid.any():
            return self
        counts = {**self.origin.masked}
        if fresh := int(np.count_nonzero(invalid & self.valid)):
            counts[reason] = counts.get(reason, 0) + fresh
        return replace(
            self,
            velocity=None if self.velocity is None else np.where(invalid[:, None], np.nan, self.velocity),
            solid=(invalid if self.solid is None else invalid | self.solid) if solid else self.solid,
            origin=replace(self.origin, masked=counts),
        )

    def _checked(self, name: str, given: ArrayLike, vector: bool | None = None) -> Array:
        values = read_only(given)
        widths: list[tuple[int, ...]] = [(2,), (3,)] if vector else [(), values.shape[1:2] if vector is None else ()]
        if values.dtype.kind not in "biuf":
            raise InputError(f"{name} must hold real numbers, not {values.dtype}")
        if values.shape[:1] != (len(self),) or values.shape[1:] not in widths:
            wanted = " or ".join(dict.fromkeys(str((len(self), *width)) for width in widths))
            raise InputError(f"{name} has shape {values.shape}, but the {self.location} need {wanted}")
        return values
