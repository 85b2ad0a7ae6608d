"""XDMF, with its heavy data in HDF5 or inline."""

import math
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

from hpst_desktop.plugin import InputError, ReadOptions, Series, flow_from_vtk
from hpst_io.files import existing, with_files
from hpst_io.hdf5 import open_hdf5
from hpst_io.vtk_pipeline import series_of


def read(path: Path, options: ReadOptions) -> Series:
    heavy = _checked_data_files(path)
    reader = vtkXdmfReader()
    reader.SetFileName(str(path))
    return series_of(reader, lambda dataset: with_files(flow_from_vtk(dataset, options), heavy))


def _checked_data_files(path: Path) -> list[Path]:
    """VTK drops or zero-fills an array that it cannot load, so each is looked for first."""
    wanted: dict[Path, dict[str, int]] = {}
    for item in ElementTree.parse(path).iter("DataItem"):
        text, count = (item.text or "").strip(), math.prod(map(int, item.get("Dimensions", "0").split()))
        if item.get("Reference") or len(item):
            continue
        if item.get("Format", "XML").upper() == "HDF":
            name, _, dataset = text.rpartition(":")
            wanted.setdefault(existing(path.parent / name), {})[dataset] = count
        elif item.get("Format", "XML").upper() == "XML" and len(text.split()) < count:
            raise InputError(f"an array declares {count:,} values but has {len(text.split()):,}")
    for source, datasets in wanted.items():
        with open_hdf5(source) as file:
            for dataset, count in datasets.items():
                if dataset not in file or file[dataset].size < count:
                    raise InputError(f"{source.name} lacks the {count:,} values of {dataset}")
    return list(wanted)
