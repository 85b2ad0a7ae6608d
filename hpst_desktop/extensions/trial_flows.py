"""Small flows of every kind that a plugin may be handed. Each is a series, as some analyses need one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hpst_desktop.data.flow import Flow
from hpst_desktop.data.mesh import Mesh, grid_cells
from hpst_desktop.data.series import Series
from hpst_desktop.writing import write


def plane() -> Series:
    return _vortices(_grid(16, 12))


def scattered_points() -> Series:
    return _vortices(Mesh(np.random.default_rng(0).uniform(0, 3, (200, 2))))


def cell_values() -> Series:
    return _vortices(_quads(16, 12))


def upright_plane() -> Series:
    return _vortices(Mesh(_grid(16, 12).points[:, [0, 2, 1]]))


def volume() -> Series:
    return _vortices(_grid(7, 6, 5))


def single_step() -> Series:
    return Series.of(plane()[0])


def missing_vectors() -> Series:
    return plane().map(lambda flow: flow.masked(np.arange(len(flow)) % 37 == 20, "missing"))


def case(inflow: float, columns: int) -> Flow:
    flow = _vortices(_quads(columns, 12))[0]
    return replace(flow, velocity=inflow * flow.require("velocity"), time=None)


def table_of_cases(folder: Path, own_meshes: bool) -> Path:
    """Written to the folder, with the one parameter `inflow`."""
    lines = ["file,inflow"]
    for index, inflow in enumerate([1.0, 1.5, 2.0, 2.5, 3.0]):
        lines.append(f"{write(case(inflow, 16 + index * own_meshes), folder / f'{index}.vtu').name},{inflow}")
    (folder / "cases.csv").write_text("\n".join(lines), "utf-8")
    return folder / "cases.csv"


def _grid(*shape: int) -> Mesh:
    axes = np.meshgrid(*(np.linspace(0, 3, count) for count in shape), indexing="ij")
    return Mesh(np.column_stack([axis.ravel() for axis in axes]))


def _quads(columns: int, rows: int) -> Mesh:
    return Mesh(_grid(columns, rows).points, grid_cells(np.arange(columns * rows).reshape(columns, rows)))


def _vortices(mesh: Mesh) -> Series:
    """Taylor and Green's vortices, carried along by a stream, at the cells if there are any."""
    bare, times = Flow(mesh, location="points" if mesh.cells is None else "cells", viscosity=0.01), np.arange(32) / 4

    def load(step: int) -> Flow:
        x, y, z = (bare.frame.to_local(bare.positions, 3) - [2 * times[step], 0, 0]).T
        swirl = np.column_stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)]) * np.cos(z / 3)[:, None]
        return replace(bare, velocity=bare.frame.to_world(swirl + [2, 0]), pressure=(np.cos(2 * x) + np.cos(2 * y)) / 4)

    return Series(times.tolist(), load)
