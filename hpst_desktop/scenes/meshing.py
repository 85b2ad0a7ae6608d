"""Give cells to samples that have none, leaving bodies and gaps open."""

import operator
from collections.abc import Callable

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.lattice import Lattice
from hpst_desktop.data.mesh import TRIANGLE, Cells, Mesh, grid_cells
from hpst_desktop.scenes.walls import FEWEST_WALL_POINTS, along_walls

_SMOOTH = np.cos(np.radians(12))  # the most that a wall turns from one edge to the next


def tiles(lattice: Lattice) -> Mesh:
    """One cell around each node, so that a missing vector takes no valid neighbour with it."""
    padded = (np.pad(x, 1, "reflect", reflect_type="odd") if len(x) > 1 else np.repeat(x, 2) for x in lattice.lines)
    grids = np.meshgrid(*((x[1:] + x[:-1]) / 2 for x in padded), indexing="ij")
    index = np.arange(grids[0].size).reshape(grids[0].shape)
    return Mesh(np.column_stack([grid.ravel() for grid in grids]), grid_cells(index))


def is_scattered_plane(flow: Flow) -> bool:
    return flow.mesh.connected.cells is None and flow.dimension == 2


def triangles_of(flow: Flow, run: Callable[..., Mesh] = operator.call) -> Mesh:
    """`run(function, flow)` does the work, the first time that a mesh needs it."""
    return flow.mesh.cached("triangles", lambda: Mesh(flow.mesh.points, run(_triangulated, flow).cells))


def _triangulated(flow: Flow) -> Mesh:
    """Delaunay triangles, less those that span a body."""
    from scipy.spatial import Delaunay, QhullError

    points = flow.coordinates - flow.coordinates.mean(axis=0)
    try:
        delaunay = Delaunay(points)
    except QhullError:  # too few points, or all on a line
        return flow.mesh
    triangles, neighbours = delaunay.simplices, delaunay.neighbors
    near_hull = np.unique(triangles[np.isin(triangles, delaunay.convex_hull).any(axis=1)])
    used = np.count_nonzero(np.bincount(triangles.ravel()))
    if len(points) > 50 and len(near_hull) > 0.9 * used:  # they trace an outline
        return flow.mesh
    at_rest = np.zeros(len(points), bool) if flow.velocity is None else flow.speed <= 1e-9 * flow.top_speed
    if has_walls := FEWEST_WALL_POINTS <= np.count_nonzero(at_rest) < len(points) / 4:
        from matplotlib.tri import Triangulation

        triangles = along_walls(points, triangles, at_rest)
        neighbours = np.roll(
            Triangulation(points[:, 0], points[:, 1], triangles).neighbors, -1, axis=1
        )  # opposite each corner
    longest = np.linalg.norm(points[triangles] - points[np.roll(triangles, 1, axis=1)], axis=2).max(axis=1)
    # A wall point's triangles on the fluid side are as small as the mesh is there.
    smallest = np.full(len(points), np.inf)
    np.minimum.at(smallest, triangles, longest[:, None])
    kept = longest <= 6 * smallest[triangles].max(axis=1)
    if has_walls:
        kept |= (inside := at_rest[triangles].all(axis=1))
        _close_false_holes(at_rest[triangles], neighbours, kept)
        kept &= ~inside
    else:
        _open_thin_edges(points, triangles, neighbours, kept)
    return Mesh(flow.mesh.points, Cells.of_one_type(TRIANGLE, triangles[kept])) if kept.any() else flow.mesh


def _close_false_holes(on_wall: Array, neighbours: Array, kept: Array) -> None:
    """Where walls show as points at rest, an inner hole with few of them is only a jump in the mesh's spacing."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    owners, sides = np.nonzero(~kept[:, None] & (neighbours >= 0) & ~kept[neighbours])
    links = coo_array((np.ones(len(owners)), (owners, neighbours[owners, sides])), (len(kept),) * 2)
    holes = connected_components(links, directed=False)[1]
    walled = np.bincount(holes, on_wall.mean(axis=1)) > np.bincount(holes) / 3
    outer = np.bincount(holes, (neighbours < 0).any(axis=1)) > 0
    kept |= ~(walled | outer)[holes]


def _open_thin_edges(points: Array, triangles: Array, neighbours: Array, kept: Array) -> None:
    """Where a body gets thinner than the mesh, its hole ends early. Follow its two walls on until they meet."""
    owners, corners = np.nonzero(kept[:, None] & (neighbours >= 0) & ~kept[neighbours])
    starts, ends = triangles[owners, (corners + 1) % 3], triangles[owners, (corners + 2) % 3]
    before, after = dict(zip(ends, starts, strict=True)), dict(zip(starts, ends, strict=True))

    def direction(start: int, end: int) -> Array:
        return (step := points[end] - points[start]) / np.hypot(*step)

    for triangle, corner, start, end in zip(owners, corners, starts, ends, strict=True):
        if start not in before or end not in after:
            continue
        tips, walls = [start, end], [direction(before[start], start), direction(after[end], end)]
        while triangle >= 0:
            apex = triangles[triangle, corner]
            onwards = [direction(tip, apex) for tip in tips]
            side = int(onwards[1] @ walls[1] > onwards[0] @ walls[0])
            is_wedge = walls[0] @ walls[1] > 0.5 and (walls[0] - walls[1]) @ direction(*tips) > 0.02
            is_wide = np.hypot(*points[tips[1]] - points[tips[0]]) > 2.5 * np.hypot(*points[apex] - points[tips[side]])
            if onwards[side] @ walls[side] < _SMOOTH or not (is_wedge or is_wide):
                break
            kept[triangle] = False
            if onwards[1 - side] @ walls[1 - side] > _SMOOTH:  # both walls end here
                break
            triangle = neighbours[triangle, triangles[triangle] == tips[side]][0]
            tips[side], walls[side] = apex, onwards[side]
            corner = np.argmin(np.isin(triangles[triangle], tips))
