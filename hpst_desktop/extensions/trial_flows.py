"""Small flows of every kind that a plugin may be handed."""

from dataclasses import replace

import numpy as np

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import Mesh, grid_cells
from hpst_desktop.data.series import Series


def plane() -> Flow:
    return _vortices(_grid(16, 12))


def scattered_points() -> Flow:
    return _vortices(Mesh(np.random.default_rng(0).uniform(0, 3, (200, 2))))


def cell_values() -> Flow:
    return _vortices(Mesh(_grid(16, 12).points, grid_cells(np.arange(16 * 12).reshape(16, 12))))


def upright_plane() -> Flow:
    flat, order = plane(), [0, 2, 1]
    return Flow(Mesh(flat.positions[:, order]), three_wide(flat.require("velocity"))[:, order], flat.pressure)


def volume() -> Flow:
    return _vortices(_grid(7, 6, 5))


def missing_vectors() -> Flow:
    flow = plane()
    return flow.masked(np.arange(len(flow)) % 37 == 20, "missing")


def time_series() -> Series:
    mesh, times = _grid(16, 12), np.arange(32) / 4
    return Series(times.tolist(), lambda step: _vortices(mesh, 2 * times[step]))


def _grid(*shape: int) -> Mesh:
    axes = np.meshgrid(*(np.linspace(0, 3, count) for count in shape), indexing="ij")
    return Mesh(np.column_stack([axis.ravel() for axis in axes]))


def _vortices(mesh: Mesh, shift: float = 0.0) -> Flow:
    """Taylor and Green's vortices in a stream, at the cells if there are any."""
    flow = Flow(mesh, location="points" if mesh.cells is None else "cells")
    x, y, z = (flow.positions - [shift, 0, 0]).T
    velocity: Array = np.column_stack([2 + np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0 * z])
    pressure = (np.cos(2 * x) + np.cos(2 * y)) / 4
    return replace(flow, velocity=velocity[:, : flow.dimension] * np.cos(z / 3)[:, None], pressure=pressure)
