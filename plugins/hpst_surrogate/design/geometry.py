"""What a network is told of a mesh: a graph over the body's faces, and each sample's place and surroundings."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from hpst_desktop.plugin import Array, Shape

NODES = {2: 48, 3: 256}  # of the graph, by dimension
NEIGHBOURS = 6
_DEPTHS = (0.1, 0.4, 1.6)  # from the body, in its own radii


@dataclass(frozen=True, eq=False)
class Geometry:
    """Nodes that a small body has too few faces for have no area."""

    samples: Array  # (N, features), starting with the position
    nodes: Array  # (NODES, 2 d + 1): position, normal and share of the body's area
    neighbours: Array  # (NODES, NEIGHBOURS)
    body: Array  # (d + 1,): its centroid and radius


def describe(shape: Shape, *, cells: bool = True) -> Geometry:
    """With `cells`, the samples are also told how the mesh is bent and graded around them."""
    points, dimension = shape.points, shape.points.shape[1]
    count = NODES[dimension]
    if not len(shape.faces):
        origin = np.append(np.zeros(dimension), 1)
        return Geometry(points, np.zeros((count, 2 * dimension + 1)), np.zeros((count, NEIGHBOURS), int), origin)
    faces, areas = shape.faces[shape.body], shape.areas[shape.body]
    sizes = np.linalg.norm(areas, axis=1)
    centroid = np.average(faces, axis=0, weights=sizes)
    radius = np.sqrt(np.average(np.sum((faces - centroid) ** 2, axis=1), weights=sizes)) + 1e-12
    away = _from_faces(points, faces, areas) / radius
    distance = np.linalg.norm(away, axis=1, keepdims=True)
    to_any = np.linalg.norm(_from_faces(points, shape.faces, shape.areas), axis=1, keepdims=True) / radius
    nearness, offset = np.exp(-distance / _DEPTHS), (points - centroid) / radius
    around = offset / np.sqrt(4 + np.sum(offset**2, axis=1, keepdims=True))
    way = away / distance.clip(min=1e-12) * nearness[:, -1:]
    samples = np.hstack([points, offset, around, way, nearness, np.log1p(distance), np.log1p(2 * to_any)])
    samples = np.hstack([samples, _cell_shapes(points, shape.links)]) if cells else samples
    nodes = _nodes(faces, areas, sizes, count)
    ranks = np.arange(1, NEIGHBOURS + 1).clip(max=len(nodes) - 1)
    neighbours = KDTree(nodes[:, :dimension]).query(nodes[:, :dimension], list(ranks + 1))[1]
    padding = (0, count - len(nodes)), (0, 0)
    return Geometry(samples, np.pad(nodes, padding), np.pad(neighbours, padding), np.append(centroid, radius))


def _cell_shapes(points: Array, links: Array) -> Array:
    """Two rounds of mean messages along the mesh's links. A solver leaves marks where these change abruptly."""
    starts, ends = np.concatenate([links, links[:, ::-1]]).T
    counts = np.bincount(starts, minlength=len(points)).clip(min=1)
    mean = sparse.csr_array((1 / counts[starts], (starts, np.arange(len(starts)))), (len(points), len(starts)))
    ways = points[ends] - points[starts]
    lengths = np.linalg.norm(ways, axis=1, keepdims=True).clip(min=1e-300)
    units, (rows, columns) = ways / lengths, np.triu_indices(points.shape[1])
    skew = mean @ ways / (mean @ lengths).clip(min=1e-300)
    first = np.hstack([skew, mean @ units, mean @ (units[:, rows] * units[:, columns])[:, :-1]])
    return np.hstack([first, mean @ first[ends] - first])


def _from_faces(points: Array, faces: Array, areas: Array) -> Array:
    """The way from the nearest face, taken as a disc of its area, so that it has no ripple along a wall."""
    sizes = np.linalg.norm(areas, axis=1, keepdims=True).clip(min=1e-300)
    reach, normals = sizes / 2 if points.shape[1] == 2 else np.sqrt(sizes / 2), areas / sizes
    best = np.full_like(points, 1e100)
    # A search from afar visits a fixed share of all faces in SciPy's default tree, whose cells are slivers here.
    tree = KDTree(faces, balanced_tree=False, compact_nodes=False)
    for nearest in tree.query(points, range(1, min(3, len(faces)) + 1), workers=-1)[1].T:
        way, normal = points - faces[nearest], normals[nearest]
        along = way - normal * np.sum(way * normal, axis=1, keepdims=True)
        way -= along * np.minimum(1, reach[nearest] / np.linalg.norm(along, axis=1, keepdims=True).clip(min=1e-300))
        best = np.where((np.sum(way**2, axis=1) < np.sum(best**2, axis=1))[:, None], way, best)
    return best


def _nodes(faces: Array, areas: Array, sizes: Array, count: int) -> Array:
    """The faces in even groups, around seeds that are each the farthest from the earlier ones."""
    distance, group = np.sum((faces - faces[faces[:, 0].argmin()]) ** 2, axis=1), np.zeros(len(faces), int)
    for index in range(1, count):
        fresh = np.sum((faces - faces[distance.argmax()]) ** 2, axis=1)
        group[fresh < distance], distance = index, np.minimum(distance, fresh)
    sums = np.column_stack([np.bincount(group, column) for column in np.hstack([faces * sizes[:, None], areas]).T])
    size = np.bincount(group, sizes)[:, None]
    return np.hstack([sums / size.clip(min=1e-300), size / size.sum()])
