"""The axis of a flow that is the same all around it, as a wedge of cells or a half-plane describes one."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow


@dataclass(frozen=True, eq=False)
class Axis:
    """A line in the plane of a 2D flow, by its unit normal and its distance from the origin along that."""

    radial: Array
    offset: float

    def radii(self, coordinates: Array) -> Array:
        """Negative on the far side of the axis."""
        return coordinates @ self.radial - self.offset

    def over_radius(self, coordinates: Array, values: Array, gradient: Array) -> Array:
        """f / r, for an f that vanishes on the axis, where the limit is df / dr."""
        radii = self.radii(coordinates)
        on_axis = np.abs(radii) <= 1e-9 * np.abs(radii).max()
        return np.where(on_axis, gradient @ self.radial, values / np.where(on_axis, 1, radii))


def find_axis(flow: Flow) -> Axis | None:
    if flow.axisymmetric:
        return Axis(np.eye(2)[1 - flow.frame.axis_names.index(flow.axisymmetric)], 0.0)
    if flow.dimension == 3 or flow.location == "points":
        return None
    # A wedge's thickness grows in proportion to the distance from a line.
    points = flow.to_coordinates(flow.mesh.points[:: 1 + len(flow.mesh.points) // 5000], 3)
    heights = np.abs(points[:, 2] - flow.to_coordinates(flow.mesh.some_corner_means()[:1], 3)[0, 2])
    middle = points[:, :2].mean(axis=0)
    slope = np.linalg.lstsq(points[:, :2] - middle, heights - heights.mean())[0]
    misfit = np.abs((points[:, :2] - middle) @ slope + heights.mean() - heights).max()
    size = float(np.linalg.norm(slope))
    if size < 1e-4 or misfit > 1e-2 * np.ptp(heights):
        return None
    return Axis(slope / size, float(middle @ slope - heights.mean()) / size)


def with_hoop_terms(flow: Flow, axis: Axis, gradient: Array) -> Array:
    """The (N, 3, 3) velocity gradient, whose third direction runs around the axis."""
    full = np.zeros((len(flow), 3, 3))
    full[:, : gradient.shape[1], :2] = gradient
    velocity, over_radius = flow.local_velocity, partial(axis.over_radius, flow.coordinates)
    full[:, 2, 2] = over_radius(velocity[:, :2] @ axis.radial, axis.radial @ gradient[:, :2])
    if velocity.shape[1] == 3:
        full[:, :2, 2] = -over_radius(velocity[:, 2], gradient[:, 2])[:, None] * axis.radial
    return full
