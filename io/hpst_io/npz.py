"""numpy's .npz archives."""

import zipfile
from pathlib import Path

import numpy as np

from hpst_desktop.plugin import Array, Flow, InputError, ReadOptions, Series
from hpst_io.named_arrays import series_from_arrays


def read(path: Path, options: ReadOptions) -> Flow | Series:
    if not zipfile.is_zipfile(path):
        raise InputError("the file is truncated, or is not an .npz archive")
    arrays: dict[str, Array] = {}
    with np.load(path, allow_pickle=False) as archive:
        for name in archive.files:
            try:
                arrays[name] = np.asarray(archive[name])
            except ValueError as error:
                if "allow_pickle" not in str(error):  # Python objects are skipped, since loading one runs code
                    raise
    return series_from_arrays(arrays, options)
