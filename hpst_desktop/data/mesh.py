"""Points and cells, laid out as VTK does but held in numpy arrays."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from hpst_desktop.data.arrays import Array, floating, read_only, some_rows, three_wide
from hpst_desktop.data.lattice import Lattice, find_lattice
from hpst_desktop.errors import InputError

T = TypeVar("T")

# VTK's numbers for the linear cell types, and how many points each one has.
VERTEX, LINE, TRIANGLE, POLYGON, QUAD, HEXAHEDRON, PYRAMID, POLYHEDRON = 1, 3, 5, 7, 9, 12, 14, 42
_POINTS_PER_CELL = np.zeros(256, np.int8)
_POINTS_PER_CELL[[1, 3, 5, 8, 9, 10, 11, 12, 13, 14]] = 1, 2, 3, 4, 4, 4, 8, 8, 6, 5
_HEXAHEDRON_STEPS = np.array([(i, j, k) for k in (0, 1) for i, j in [(0, 0), (1, 0), (1, 1), (0, 1)]])


@dataclass(frozen=True, eq=False)
class IndexLists:
    """Lists of indices, end to end: list i is `indices[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    indices: Array

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", read_only(self.offsets))
        object.__setattr__(self, "indices", read_only(self.indices))
        if self.offsets[0] != 0 or self.offsets[-1] != len(self.indices) or self.sizes.min(initial=0) < 0:
            raise InputError("the cell offsets do not match the connectivity")

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def selected(self, rows: Array) -> "IndexLists":
        """The lists with these numbers."""
        offsets = np.append(0, (sizes := self.sizes[rows]).cumsum())
        shifts = np.repeat(self.offsets[rows] - offsets[:-1], sizes)
        return IndexLists(offsets, self.indices[np.arange(offsets[-1]) + shifts])

    def check_range(self, count: int, of: str) -> None:
        # Read as unsigned, a negative index is a huge one, so a single pass finds both faults.
        unsigned = self.indices.view(f"u{self.indices.itemsize}")
        if len(unsigned) and unsigned.max() >= count:
            index = self.indices[unsigned.argmax()]
            raise InputError(f"a cell index is out of range: it refers to {of} {index} of {count}")


@dataclass(frozen=True, eq=False)
class Cells:
    """VTK cell types and each cell's points. Polyhedra also have the points of each face, and their faces."""

    types: Array
    corners: IndexLists
    face_corners: IndexLists | None = None
    faces: IndexLists | None = None
    grid: tuple[int, ...] | None = None  # of a structured block: its points along each axis, the first running fastest

    def __post_init__(self) -> None:
        object.__setattr__(self, "types", read_only(np.asarray(self.types, np.uint8)))
        if len(self.types) != len(self.corners):
            raise InputError(f"there are {len(self.types)} cell types for {len(self.corners)} cells")
        alike = len(self) and self.types.min() == self.types.max()
        expected = _POINTS_PER_CELL[self.types[0] if alike else self.types]
        if np.any((self.corners.sizes != expected) & (expected > 0)):
            raise InputError("a cell has the wrong number of points for its type")

    def __len__(self) -> int:
        return len(self.types)

    @classmethod
    def of_one_type(cls, cell_type: int, corners: Array) -> "Cells":
        """Cells from their (C, k) point indices."""
        count, size = corners.shape
        lists = IndexLists(np.arange(count + 1) * size, corners.astype(np.int64).ravel())
        return cls(np.full(count, cell_type), lists)

    @classmethod
    def of_faces(cls, corners: IndexLists) -> "Cells":
        """Lines, triangles, quads and polygons, by their number of points."""
        return cls(np.select([corners.sizes == size for size in (2, 3, 4)], [LINE, TRIANGLE, QUAD], POLYGON), corners)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Points of shape (P, 3), and cells unless it is a point cloud."""

    points: Array
    cells: Cells | None = None

    def __post_init__(self) -> None:
        points = floating(self.points)
        if points.ndim != 2 or points.shape[1] not in (2, 3):
            raise InputError(f"positions must have shape (N, 2) or (N, 3), not {points.shape}")
        if not len(points):
            raise InputError("there are no points")
        if not np.maximum(points.max(), -points.min()) < 1e20:
            bad = np.flatnonzero(~(np.abs(points) < 1e20).all(axis=1))[0]
            raise InputError(f"point {bad + 1} of {len(points)} has no usable position: {points[bad].tolist()}")
        object.__setattr__(self, "points", read_only(three_wide(points)))
        if self.cells is not None:
            self.cells.corners.check_range(len(points), "point")
            if self.cells.faces is not None and self.cells.face_corners is not None:
                self.cells.face_corners.check_range(len(points), "point")
                self.cells.faces.check_range(len(self.cells.face_corners), "face")

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def corner_means(self) -> Array:
        """The mean of each cell's points, shape (C, 3)."""
        from hpst_desktop.derivatives.geometry import corner_means

        if self.cells is None:
            raise InputError("values at cells need a mesh with cells")
        return read_only(corner_means(self.points, _filled(self.cells.corners)))

    def some_corner_means(self) -> Array:
        """Those of a few cells, spread over the mesh. In NumPy, so that opening a file does not wait for Numba."""
        assert self.cells is not None
        corners = _filled(self.cells.corners.selected(np.arange(len(self.cells))[some_rows(len(self.cells), 2000)]))
        return np.add.reduceat(self.points[corners.indices], corners.offsets[:-1], dtype=float) / corners.sizes[:, None]

    @cached_property
    def centres(self) -> Array:
        """Where cell values lie: the mean of a cell's points, or its centroid if those can crowd to one side."""
        means = self.corner_means
        assert self.cells is not None
        uneven = np.isin(self.cells.types, (POLYGON, PYRAMID, POLYHEDRON), kind="table")
        if not uneven.any():
            return means
        from hpst_desktop.derivatives.geometry import cell_centroids

        return read_only(np.where(uneven[:, None], cell_centroids(self), means))

    @cached_property
    def lattice(self) -> Lattice | None:
        """The axis-aligned grid that the points fill, in whatever order, if they fill one."""
        return find_lattice(self.points)

    @property
    def connected(self) -> "Mesh":
        """This mesh, with cells added if it is a bare grid of points, as PIV gives."""
        if self.cells is not None or self.lattice is None:
            return self  # never cached: a mesh that held itself would outlive its last use
        index = self.lattice.index
        return self.cached("connected", lambda: Mesh(self.points, grid_cells(index)))

    def cached(self, name: str, make: Callable[[], T], *depends: Any) -> T:
        """What `make` derives from this mesh, kept for the time steps that share it while `depends` stay equal."""
        kept = self.__dict__.setdefault("_derived", {})
        entry = kept.get(name)
        if entry is None or not _equal(entry[0], depends):
            kept.pop(name, None)
            entry = kept[name] = depends, make()
        return entry[1]

    def same_as(self, other: "Mesh") -> bool:
        return self is other or _equal(self._arrays(), other._arrays())

    def _arrays(self) -> tuple[Array, ...]:
        if self.cells is None:
            return (self.points,)
        lists = [x for x in (self.cells.corners, self.cells.face_corners, self.cells.faces) if x is not None]
        return self.points, self.cells.types, *(part for x in lists for part in (x.offsets, x.indices))


def _filled(corners: IndexLists) -> IndexLists:
    if corners.sizes.min() == 0:
        raise InputError("the mesh has a cell with no points")
    return corners


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_equal, a, b))
    return a is b or (np.array_equal(a, b) if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) else a == b)


def grid_cells(index: Array) -> Cells:
    """The lines, quads or hexahedra of a grid, from the point index at each node. The first axis runs fastest."""
    index = index.squeeze()
    steps = _HEXAHEDRON_STEPS[: 2**index.ndim, : index.ndim]
    corners = [index[tuple(slice(1, None) if s else slice(-1) for s in step)].ravel("F") for step in steps]
    cells = Cells.of_one_type((LINE, QUAD, HEXAHEDRON)[index.ndim - 1], np.column_stack(corners))
    return replace(cells, grid=index.shape) if np.array_equal(index.ravel("F"), np.arange(index.size)) else cells
