"""Walls and solid bodies, as far as a file knows them."""

from collections.abc import Callable

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.flow import Flow

_MOST_FLUID_MARKERS = 20_000


def wall_positions(flow: Flow) -> Array:
    """Where the fluid is known to be at rest but no sample lies: the faces of patches with zero velocity."""
    at_rest = [
        p for p in flow.patches.values() if p.velocity is not None and p.location == "cells" and not p.velocity.any()
    ]
    if flow.location == "points" or not flow.require("velocity").any():
        at_rest = []
    return np.concatenate([np.empty((0, 3)), *(patch.positions for patch in at_rest)])


def body_markers(flow: Flow) -> Array:
    """Rows of x, y, z and a 1 for solid or a 0 for fluid. A point is of the kind of its nearest marker."""
    walls, solid = wall_positions(flow), np.zeros(len(flow), bool) if flow.solid is None else flow.solid
    if not (len(walls) or solid.any()):
        return np.empty((0, 4))
    from scipy.spatial import KDTree

    fluid, inside = flow.positions[~solid], flow.positions[solid]
    tree = KDTree(fluid, balanced_tree=False, compact_nodes=False)  # keeps a search from deep in a body short
    inwards = 1e-3 * (fluid[tree.query(walls)[1]] - walls)
    shore = np.unique(tree.query(inside, range(1, min(9, len(fluid)) + 1))[1])
    markers = [fluid[:: 1 + len(fluid) // _MOST_FLUID_MARKERS], fluid[shore], walls + inwards, inside, walls - inwards]
    kinds = np.repeat([0, 0, 0, 1, 1], list(map(len, markers)))
    return np.column_stack([np.concatenate(markers), kinds])


def body_finder(markers: Array) -> Callable[[Array], Array]:
    """Tells which rows lie in a body. They start with a position along the markers' axes."""
    if not len(markers):
        return lambda points: np.zeros(len(points), bool)
    from scipy.spatial import KDTree

    tree = KDTree(markers[:, :-1])
    return lambda points: markers[tree.query(points[:, : tree.m], workers=-1)[1], -1] == 1
