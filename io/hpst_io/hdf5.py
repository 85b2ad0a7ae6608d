"""Open HDF5 files with h5py, which names the damage that VTK's readers pass over."""

from pathlib import Path

import h5py

from hpst_desktop.plugin import InputError


def open_hdf5(path: Path) -> h5py.File:
    if not h5py.is_hdf5(path):
        raise InputError(f"{path.name} is not an HDF5 file")
    try:
        return h5py.File(path, locking=False)
    except OSError as error:
        raise InputError(f"{path.name} is truncated or damaged: {error}") from error
