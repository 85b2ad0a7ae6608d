"""VTKHDF, steady or transient."""

from pathlib import Path

from vtkmodules.vtkIOHDF import vtkHDFReader

from hpst_desktop.plugin import InputError, ReadOptions, Series, flow_from_vtk
from hpst_io.hdf5 import open_hdf5
from hpst_io.vtk_pipeline import series_of


def read(path: Path, options: ReadOptions) -> Series:
    with open_hdf5(path) as file:
        if "VTKHDF" not in file:
            raise InputError("this HDF5 file is not VTKHDF: it has no VTKHDF group")
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    return series_of(reader, lambda dataset: flow_from_vtk(dataset, options))
