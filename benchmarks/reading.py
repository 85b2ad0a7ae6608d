"""`hpst.read` beside the bare read of the fastest library, on a million rows and a million cells."""

import tempfile
from functools import partial
from pathlib import Path

import meshio
import numpy as np
import polars as pl
import pyvista as pv
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader, vtkXMLUnstructuredGridWriter

import hpst_desktop as hpst
from measuring import median_seconds


def bare_vtk(path):
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def make_files(folder):
    random = np.random.default_rng(0)
    pl.DataFrame(random.normal(size=(1_000_000, 5)), list("xyuvp")).write_csv(folder / "rows.csv")
    grid = pv.ImageData(dimensions=(101, 101, 101)).cast_to_structured_grid().cast_to_unstructured_grid()
    grid.cell_data.update({"U": random.normal(size=(10**6, 3)), "p": random.normal(size=10**6)})
    grid.save(folder / "zlib.vtu")
    writer = vtkXMLUnstructuredGridWriter(file_name=str(folder / "raw.vtu"), input_data=grid)
    writer.SetCompressorTypeToNone()
    writer.EncodeAppendedDataOff()
    writer.Write()


with tempfile.TemporaryDirectory() as name:
    make_files(Path(name))
    meshes = {"VTK": bare_vtk, "meshio": meshio.read}
    for file, peers in {"rows.csv": {"polars": pl.read_csv}, "zlib.vtu": meshes, "raw.vtu": {"VTK": bare_vtk}}.items():
        readers = {"hpst.read": hpst.read, **peers}
        seconds = median_seconds({label: partial(read, Path(name) / file) for label, read in readers.items()})
        ratio = seconds["hpst.read"] / min(seconds[label] for label in peers)
        print(f"{file:9}", *(f"{label} {time:.3f} s;" for label, time in seconds.items()), f"ratio {ratio:.2f}")
