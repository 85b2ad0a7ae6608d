"""Exodus II. Element blocks are zones, and side sets are boundary patches."""

from pathlib import Path

from scipy.io import netcdf_file
from vtkmodules.vtkIOExodus import vtkExodusIIReader

from hpst_desktop.plugin import InputError, ReadOptions, Series, flow_from_vtk
from hpst_io.vtk_pipeline import checked, series_of


def read(path: Path, options: ReadOptions) -> Series:
    _check_length(path)
    reader = vtkExodusIIReader()
    reader.SetFileName(str(path))
    with checked():
        reader.UpdateInformation()
    for kind in (reader.NODAL, reader.ELEM_BLOCK, reader.SIDE_SET_CONN):
        reader.SetAllArrayStatus(kind, 1)
    for index in range(reader.GetNumberOfSideSetArrays()):
        reader.SetObjectStatus(reader.SIDE_SET, index, 1)
    reader.GenerateObjectIdCellArrayOff()
    return series_of(reader, lambda dataset: flow_from_vtk(dataset, options))


def _check_length(path: Path) -> None:
    """The netCDF library fills what a truncated classic file lacks with zeros. SciPy's reader notices."""
    with path.open("rb") as file:
        if file.read(4) not in (b"CDF\x01", b"CDF\x02"):
            return
    try:
        netcdf_file(path).close()
    except (ValueError, IndexError, TypeError, KeyError) as error:
        raise InputError("the file is truncated or damaged: its variables do not fit in it") from error
