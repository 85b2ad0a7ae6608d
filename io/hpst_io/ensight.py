"""EnSight cases: Gold and 6, ASCII and binary."""

from pathlib import Path

from vtkmodules.vtkIOEnSight import vtkGenericEnSightReader

from hpst_desktop.plugin import InputError, ReadOptions, Series, flow_from_vtk
from hpst_io.vtk_pipeline import series_of


def read(path: Path, options: ReadOptions) -> Series:
    if b"GEOMETRY" not in path.read_bytes():
        raise InputError("this is not an EnSight case file: it has no GEOMETRY section")
    reader = vtkGenericEnSightReader()
    reader.SetCaseFileName(str(path))
    reader.ReadAllVariablesOn()
    return series_of(reader, lambda dataset: flow_from_vtk(dataset, options), warnings_too=True)
