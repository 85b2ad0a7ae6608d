"""EnSight Gold cases, ASCII and binary."""

import glob
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from vtkmodules.vtkIOEnSight import vtkEnSightGoldCombinedReader

from hpst_desktop.plugin import Flow, InputError, ReadOptions, Series, flow_from_vtk
from hpst_io.ensight_lengths import check_geometry, check_variable
from hpst_io.files import existing, with_files
from hpst_io.vtk_pipeline import series_of

_SETS, _FILE = r"[ \t]*(?:\d+[ \t]+){0,2}", r'("[^"]+"|\S+)'
_MODEL = re.compile(rf"(?m)^\s*model:{_SETS}{_FILE}")
_LAST_LINE = re.compile(r"VARIABLE|#.*|[-+.\deE\s]+|(?!.* per ).+:\s*\S.*|.* per .*:\s*\S+\s+\S.*")
_VARIABLE = re.compile(rf"(?m)^\s*(scalar|vector) per (?:node|element):{_SETS}\S+[ \t]+{_FILE}")


def read(path: Path, options: ReadOptions) -> Series:
    case = path.read_text("utf-8", "replace")
    if not re.search(r"(?i)type:\s*ensight\s+gold", case) or not (model := _MODEL.search(case)):
        raise InputError("this is not an EnSight Gold case file")
    if not _LAST_LINE.fullmatch(case.rstrip().rpartition("\n")[2].strip()):
        raise InputError("the case file is truncated")
    geometries = _files(path, model[1])
    variables = [(3 if kind == "vector" else 1, _files(path, name)) for kind, name in _VARIABLE.findall(case)]
    parts = [*geometries, *(file for _, files in variables for file in files)]
    layout_of = lru_cache(maxsize=1)(check_geometry)

    def check(step: int) -> None:
        if layout := layout_of(geometries[min(step, len(geometries) - 1)]):
            for components, files in variables:
                check_variable(files[min(step, len(files) - 1)], components, *layout)

    def load(step: int) -> Flow:
        check(step)
        return with_files(series.load(step), parts)

    check(0)
    reader = vtkEnSightGoldCombinedReader()
    reader.SetCaseFileName(str(path))
    series = series_of(reader, lambda dataset: flow_from_vtk(dataset, options), warnings_too=True)
    return replace(series, load=load)


def _files(case: Path, name: str) -> list[Path]:
    """The file of each step, where stars in the name stand for the digits of its number."""
    name = name.strip('"')
    pattern = "[0-9]".join(map(glob.escape, name.split("*")))
    return [existing(path) for path in sorted(case.parent.glob(pattern)) or [case.parent / name]]
