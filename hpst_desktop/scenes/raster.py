"""A plane with more cells than the picture has room for, as an image.

Which samples each pixel shows is found once for a view. Another field, threshold or time step then costs as much as
the picture has pixels, however large the mesh is, and OpenGL has a single rectangle to draw.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyvista as pv

from hpst_desktop.data.arrays import Array
from hpst_desktop.scenes.camera import Camera, Pixels
from hpst_desktop.scenes.surface import Surface

DENSE_CELLS = 100_000
_EDGE_PIXELS = 3  # around a cell that is narrower, edges would only darken the picture

Box = tuple[float, ...]
"""The lowest and then the highest corner, along a plane's own two axes."""


@dataclass(frozen=True, eq=False)
class Image:
    values: Array  # shape (rows, columns), with the lowest row first
    inside: Array


def is_dense(surface: Surface) -> bool:
    return surface.plane is not None and surface.shape.n_cells > DENSE_CELLS


def box_of(surface: Surface) -> Box:
    return tuple(surface.flat.bounds[index] for index in (0, 2, 1, 3))


def box_in_view(surface: Surface, camera: Camera, size: Pixels) -> Box:
    """Empty if the surface is out of sight."""
    assert surface.plane
    whole, middle = box_of(surface), surface.plane.flat(camera.focus[None])[0, :2]
    reach = np.abs(surface.plane.flat(camera.axes[:2])[:, :2].T) @ size * camera.pixel(size) / 2
    low, high = np.maximum(middle - reach, whole[:2]), np.minimum(middle + reach, whole[2:])
    return (*low.tolist(), *high.tolist()) if (low < high).all() else ()


def visible_edges(surface: Surface, box: Box, pixel: float) -> Any:
    """The edges of the cells in the box that are wide enough to be seen."""
    if not box:
        return pv.PolyData()
    pairs, width = surface.edges
    pairs = pairs[width > _EDGE_PIXELS * pixel]
    flat = np.asarray(surface.flat.points)[:, :2]
    beyond = np.hstack([flat < box[:2], flat > box[2:]]) @ np.array([1, 2, 4, 8], np.uint8)  # a bit for each side
    points = np.asarray(surface.shape.points)[pairs[(beyond[pairs[:, 0]] & beyond[pairs[:, 1]]) == 0].ravel()]
    return pv.line_segments_from_points(points) if len(points) else pv.PolyData()


class Raster:
    def __init__(self, surface: Surface, box: Box, pixel: float, between_points: bool) -> None:
        from hpst_desktop.scenes.scanning import scan  # and with it numba, which a small mesh never needs

        assert surface.plane
        low, high = np.reshape(box, (2, 2))
        counts = np.ceil((high - low) / pixel).astype(int)
        polygons = surface.flat.points, *surface.polygons
        self._rows, self._weights = scan(*polygons, low, high, counts, between_points=between_points)
        self._inside = (self._rows[0] if between_points else self._rows) >= 0
        if not between_points:  # VTK numbers the polygons after any vertices and lines
            self._rows += surface.shape.n_verts + surface.shape.n_lines
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
        self.quad = pv.PolyData(surface.plane.lifted(low + corners * (high - low)), faces=[4, 0, 1, 2, 3])
        self.quad.active_texture_coordinates = corners

    def image(self, carried: Array) -> Image:
        """From the values at the surface's cells, or at its points."""
        found = carried.take(self._rows)
        return Image(found if self._weights is None else np.einsum("kij,kij->ij", found, self._weights), self._inside)
