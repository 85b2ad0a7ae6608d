"""The flow's state on its boundaries, and the scales that a body in a stream defines."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hpst_desktop.plugin import Array, Boundary, Flow, InputError, three_wide
from hpst_physics.options import ScaleOptions
from hpst_physics.sampling import mean_of, size_of, weights_of

_SEALED = re.compile(r"wall|sym", re.IGNORECASE)
_LEAK = 0.05  # of the mean speed: less through a boundary is taken for an error of extrapolation


@dataclass(frozen=True, eq=False)
class Surface:
    flow: Flow
    name: str
    boundary: Boundary
    gradients: dict[str, Array]  # of the flow's fields, shared by its surfaces

    @property
    def normals(self) -> Array:
        return self.boundary.areas / self.boundary.sizes.clip(min=1e-300)[:, None]

    @property
    def offsets(self) -> Array:
        """From the samples that stand for each face to the face."""
        return self.boundary.centres - self.boundary.from_samples @ self.flow.coordinates

    def stored(self, name: str) -> Array | None:
        """The file's own values at the faces, if it has them all."""
        patch, faces = self.boundary.patch, self.boundary.patch_faces
        values = None if patch is None else patch.stored_fields.get(name)
        return values[faces].astype(float) if values is not None and np.isfinite(values[faces]).all() else None

    def beside(self, values: Array) -> Array:
        return (self.boundary.from_samples @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])

    def _at_faces(self, values: Array, name: str) -> Array:
        if self.flow.location == "points":
            return self.beside(values)
        if name not in self.gradients:
            self.gradients[name] = np.nan_to_num(self.flow.gradient(values))
        return self.beside(values) + np.einsum("f...d,fd->f...", self.beside(self.gradients[name]), self.offsets)

    @property
    def pressure(self) -> Array:
        stored = self.stored("pressure")
        return self._at_faces(self.flow.require("pressure"), "pressure") if stored is None else stored

    @property
    def impermeable(self) -> bool:
        """By its boundary condition, or where the file has no values on it, by its name."""
        if self.name in self.flow.patches and self.flow.patches[self.name].impermeable:
            return True
        return self.extrapolated and bool(_SEALED.search(self.name))

    @property
    def extrapolated(self) -> bool:
        return self.flow.location == "cells" and self.stored("velocity") is None

    @cached_property
    def velocity(self) -> Array:
        """Along the flow's own axes, shape (F, 2 or 3)."""
        flow = self.flow
        if (stored := self.stored("velocity")) is not None:
            velocity = flow.frame.to_local(stored, flow.local_velocity.shape[1])
        else:
            velocity = self._at_faces(flow.local_velocity, "velocity")
        if not self.impermeable:
            return velocity
        normals = three_wide(self.normals)[:, : velocity.shape[1]]
        return velocity - np.einsum("fd,fd->f", velocity, normals)[:, None] * normals

    @property
    def outflow(self) -> Array:
        """u·n dA of each face; NaN beside an invalid sample."""
        if self.impermeable:
            return np.zeros(len(self.boundary.areas))
        return np.einsum("fd,fd->f", self.velocity[:, : self.flow.dimension], self.boundary.areas)

    @property
    def sealed(self) -> bool:
        scale = self.boundary.sizes.sum() * mean_of(self.flow.speed, weights_of(self.flow))
        return bool(np.nansum(np.abs(self.outflow)) <= _LEAK * scale)


def surfaces_of(flow: Flow) -> dict[str, Surface]:
    gradients: dict[str, Array] = {}
    return {name: Surface(flow, name, boundary, gradients) for name, boundary in flow.boundaries.items()}


def body_of(flow: Flow, options: ScaleOptions) -> list[Surface]:
    """The patch that was named, or else the sealed boundaries that lie wholly inside the flow's outline."""
    surfaces = surfaces_of(flow)
    if options.patch is not None:
        names = [options.patch] if options.patch in surfaces else [name.strip() for name in options.patch.split(",")]
        if missing := [name for name in names if name not in surfaces]:
            raise InputError(f"no patch named '{missing[0]}'; choose from: {', '.join(surfaces) or 'none'}")
        return [surfaces[name] for name in names]
    low, high = flow.coordinates.min(axis=0), flow.coordinates.max(axis=0)
    if flow.axis:  # a body of revolution reaches the axis
        low, high = low - np.abs(flow.axis.radial) * (high - low), high + np.abs(flow.axis.radial) * (high - low)
    inner = [s for s in surfaces.values() if ((s.boundary.centres > low) & (s.boundary.centres < high)).all()]
    walls = [surface for surface in inner if surface.sealed]
    areas = np.concatenate([np.zeros((0, flow.dimension)), *(wall.boundary.areas for wall in walls)])
    return walls if np.linalg.norm(net(flow, areas.sum(axis=0))) < 1e-3 * size_of(areas).sum() else []


def free_stream(flow: Flow) -> Array:
    """The velocity that the flow comes in with, along its own axes: as stated, or at its inlet or upstream edge."""
    if flow.free_stream:
        return flow.frame.to_local(np.array([flow.free_stream]), flow.dimension)[0]
    if inlets := _inlets(flow):
        inlet = min(inlets, key=lambda surface: surface.outflow.sum())
        return net(flow, np.average(inlet.velocity[:, : flow.dimension], axis=0, weights=inlet.boundary.sizes))
    weights, velocity = weights_of(flow), np.nan_to_num(flow.local_velocity[:, : flow.dimension])
    reach = np.where(weights > 0, flow.coordinates @ net(flow, weights @ velocity), np.nan)
    edge = reach <= np.nanmin(reach) + 0.02 * (np.nanmax(reach) - np.nanmin(reach))
    return net(flow, np.average(velocity[edge], axis=0, weights=weights[edge]))


def net(flow: Flow, vector: Array) -> Array:
    """What is left of a vector summed around the axis, if there is one: its radial part cancels."""
    return vector - (vector @ flow.axis.radial) * flow.axis.radial if flow.axis else vector


def speed_notes(flow: Flow, options: ScaleOptions) -> list[str]:
    if options.reference_speed or flow.free_stream or _inlets(flow):
        return []
    return ["U is the speed at the upstream edge, which a body close by lowers; --reference-speed gives the true one."]


def _inlets(flow: Flow) -> list[Surface]:
    named = [surface for name, surface in surfaces_of(flow).items() if name in flow.patches]
    return [surface for surface in named if (surface.outflow < 0).all() and not _SEALED.search(surface.name)]


def frontal_size(body: list[Surface], direction: Array) -> float:
    """The body's area as the stream sees it, or in 2D its width. Parts that hide one another count twice."""
    return float(sum(np.abs(surface.boundary.areas @ direction).sum() for surface in body) / 2)
