"""Input files of any size. The seed sets the flow, the mesh's shape and its grading, so no run repeats another's."""

from functools import cache, partial

import numpy as np
import polars as pl
import pyvista as pv
import scipy.io
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter

import hpst_desktop as hpst
import solver_files
import sweeps
import truth

VISCOSITY = 0.01


class Inputs:
    """Each method writes a file with about `size` samples, the first time that it is asked for."""

    def __init__(self, folder, seed):
        self.folder, self.seed, self.random = folder, seed, np.random.default_rng(seed)
        self.aspect, self.grading = self.random.uniform(1, 1.6), self.random.uniform(1.05, 1.4)
        self.waves, self.shift = self.random.uniform(6, 14), self.random.random(2)
        self.get = cache(self._made)

    def _made(self, kind, size):
        name, _, detail = kind.partition(":")
        (folder := self.folder / f"{name}-{detail}-{size}".replace(" ", "-")).mkdir()
        return getattr(self, name)(folder, size, *detail.split())

    def flow(self, points, time=0.0):
        """Taylor-Green vortices in a stream, which solve the Navier-Stokes equations. A volume gets a w as well."""
        x, y = self.waves * (points[:, :2] - [time, 0] + self.shift).T
        size = np.exp(-2 * VISCOSITY * self.waves**2 * time)
        across = 0.3 * np.sin(x + 5 * points[:, 2]) * bool(np.ptp(points[:, 2]))
        velocity = np.column_stack([1 + size * np.sin(x) * np.cos(y), -size * np.cos(x) * np.sin(y), across])
        return {"U": velocity, "p": size**2 * (np.cos(2 * x) + np.cos(2 * y)) / 4}

    def sides(self, size, dimension=2):
        side = (size / self.aspect) ** (1 / dimension)
        return [round(side * self.aspect) + 1, *[round(side) + 1] * (dimension - 1)]

    def grid(self, size, shape="quads", location="cell"):
        """Graded and gently waved, as an unstructured mesh."""
        sides = self.sides(size / 6 if shape == "tetrahedra" else size, 2 if shape == "quads" else 3)
        block = pv.RectilinearGrid(*(np.linspace(0, 1, n) ** self.grading for n in sides)).cast_to_structured_grid()
        block.points[:, 1] += 0.05 * np.sin(3 * block.points[:, 0])
        grid = block.cast_to_unstructured_grid()
        grid = grid.triangulate() if shape == "tetrahedra" else grid
        places = grid.points if location == "point" else grid.cell_centers().points
        getattr(grid, f"{location}_data").update(self.flow(np.asarray(places)))
        return grid

    def mesh(self, folder, size, *kind):
        self.grid(size, *kind).save(path := folder / "flow.vtu")
        return path

    def saved(self, folder, size, suffix):
        self.grid(size, "hexahedra").save(path := folder / f"flow.{suffix}")
        return path

    def written(self, folder, size, suffix):
        return hpst.write(hpst.Flow.from_pyvista(self.grid(size, "hexahedra")), folder / f"flow.{suffix}")

    def raw(self, folder, size):
        path = folder / "flow.vtu"
        writer = vtkXMLUnstructuredGridWriter(file_name=str(path), input_data=self.grid(size, "hexahedra"))
        writer.SetCompressorTypeToNone()
        writer.EncodeAppendedDataOff()
        writer.Write()
        return path

    def series(self, folder, size, frames=24):
        flow = hpst.Flow.from_pyvista(self.grid(size))
        times = np.arange(int(frames)) * 0.05 % 2

        def load(step):
            return hpst.Flow(flow.mesh, *self.flow(flow.positions, times[step]).values(), location="cells")

        return hpst.write(hpst.Series(np.arange(len(times)) * 0.05, load), folder / "flow.pvd")

    def vectors(self, folder, size, suffix="csv"):
        """An even grid, as PIV gives."""
        x, y = np.meshgrid(*(np.arange(n) / self.sides(size)[1] for n in self.sides(size)))
        values = self.flow(np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]))
        u, v, _ = values["U"].T.reshape(3, *x.shape)
        columns, path = {"x": x, "y": y, "u": u, "v": v}, folder / f"vectors.{suffix}"
        if suffix in ("npz", "mat"):
            np.savez(path, **columns) if suffix == "npz" else scipy.io.savemat(path, columns)
            return path
        table = pl.DataFrame({name: column.ravel() for name, column in columns.items()})
        with path.open("wb") as file:
            if suffix == "dat":
                file.write(f'VARIABLES = "x", "y", "u", "v"\nZONE I={x.shape[1]}, J={len(x)}, F=POINT\n'.encode())
            table.write_csv(file, include_header=suffix == "csv", separator="," if suffix == "csv" else " ")
        return path

    def samples(self, folder, size):
        """Scattered and a little noisy."""
        points = self.random.random((size, 3)) * [1, 1, 0]
        velocity = self.flow(points)["U"][:, :2] + self.random.normal(0, 0.02, (size, 2))
        return hpst.write(hpst.Flow.from_arrays(points[:, :2], velocity), folder / "samples.csv")

    def solver(self, folder, size, name):
        grid = solver_files.Grid(*self.sides(size / 2 if name == "a.cgns" else size))
        if name == "a.nek5000":
            return solver_files.nek5000(folder / name, count=size // 9)
        if name == "restart.dat":
            return solver_files.su2_restart(folder / name, truth.table(grid.points))
        writers = {
            "a.cgns": solver_files.cgns,
            "case": partial(solver_files.openfoam, times=["1"]),
            "a.case": partial(solver_files.ensight, binary=True),
            "a.exo": solver_files.exodus,
            "a.cas": solver_files.fluent,
            "a.cas.h5": solver_files.fluent_cff,
            "a.msh": partial(solver_files.with_meshio, file_format="gmsh"),
        }
        return writers[name](folder / name, grid=grid)

    def cases(self, folder, size):
        around = round((size / 3) ** 0.5)
        rows = [{"radius": r, "speed": s, "around": around} for r in (0.5, 0.7, 0.85, 1.0) for s in (1.0, 1.5, 2.0)]
        return sweeps.write_table(folder, partial(sweeps.cylinder, out=around // 4), rows)
