"""The area or volume that each sample stands for."""

import math
from itertools import combinations

import numpy as np

from hpst_desktop.data.arrays import Array, read_only
from hpst_desktop.data.flow import Flow
from hpst_desktop.derivatives.geometry import cell_sizes
from hpst_desktop.derivatives.graph import Graph, is_cloud
from hpst_desktop.derivatives.shapes import shapes_of


def weights(flow: Flow) -> Array:
    if is_cloud(flow):
        graph = flow.graph
        sizes = flow.derived("weights", lambda: _of_cloud(flow, graph), flow.valid, flow.solid, flow.axisymmetric)
    else:
        sizes = flow.derived("weights", lambda: _of_mesh(flow), flow.axisymmetric)
    return read_only(np.where(flow.valid, sizes, 0))


def _of_mesh(flow: Flow) -> Array:
    mesh = flow.mesh.connected
    if mesh.cells is None or (shapes := shapes_of(mesh)) is None:
        return np.zeros(len(flow))
    (sizes, centroids), corners = cell_sizes(flow, shapes), mesh.cells.corners
    if flow.axis:
        sizes = sizes * 2 * np.pi * np.abs(flow.axis.radii(centroids[:, :2]))
    if flow.location == "cells":
        return sizes
    return np.bincount(corners.indices, np.repeat(sizes / corners.sizes, corners.sizes), len(flow))


def _of_cloud(flow: Flow, graph: Graph) -> Array:
    """Shares of the Delaunay simplices, less those that span a body or a bay of the outline."""
    from scipy.spatial import Delaunay, QhullError

    x, (starts, ends) = flow.coordinates, graph.pairs()
    reach = np.zeros(len(flow))
    np.maximum.at(reach, starts, np.linalg.norm(x[starts] - x[ends], axis=1))
    members = np.flatnonzero((reach > 0) & (True if graph.flat is None else ~graph.flat))
    try:
        simplices = members[Delaunay(x[members] - x.mean(axis=0)).simplices]
    except (QhullError, ValueError):  # too few points, or all in a line
        return np.zeros(len(flow))
    sizes = np.abs(np.linalg.det(x[simplices[:, 1:]] - x[simplices[:, :1]])) / math.factorial(flow.dimension)
    for a, b in combinations(simplices.T, 2):
        sizes[np.linalg.norm(x[a] - x[b], axis=1) > 2 * (reach[a] + reach[b])] = 0
    if flow.axis:
        sizes *= 2 * np.pi * np.abs(flow.axis.radii(x[simplices].mean(axis=1)))
    return np.bincount(simplices.ravel(), np.repeat(sizes / simplices.shape[1], simplices.shape[1]), len(flow))
