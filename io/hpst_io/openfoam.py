"""OpenFOAM cases, whole or decomposed. Samples are the solver's own cell values."""

import gzip
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from vtkmodules.vtkIOParallel import vtkPOpenFOAMReader

from hpst_desktop.plugin import Flow, InputError, ReadOptions, Series, Units, flow_from_blocks, leaves, parse_label
from hpst_io.vtk_pipeline import checked, series_of


def read(path: Path, options: ReadOptions) -> Series:
    case = path if path.is_dir() else path.parent
    decomposed = _latest_time(case / "processor0") > _latest_time(case)
    if not any((case / "processor0" if decomposed else case).glob("constant/**/polyMesh/faces*")):
        raise InputError("the case has no mesh in constant/polyMesh")
    reader = vtkPOpenFOAMReader()
    reader.SetFileName(str(case / "case.foam"))  # only its folder matters
    reader.SetCaseType(reader.DECOMPOSED_CASE if decomposed else reader.RECONSTRUCTED_CASE)
    reader.SetCreateCellToPoint(options.location == "points")
    reader.SkipZeroTimeOff()
    reader.AddDimensionsToArrayNamesOn()  # the only sign of whether pressure is kinematic
    with checked():
        reader.UpdateInformation()
    reader.EnableAllCellArrays()
    for index in range(reader.GetNumberOfPatchArrays()):
        name = reader.GetPatchArrayName(index)
        reader.SetPatchArrayStatus(name, "group/" not in name)

    viscosity, sliding = _viscosity(case), _slip_patches(case / "processor0" if decomposed else case)

    def convert(output: Any) -> Flow:
        blocks = [(name, block.NewInstance(), block) for name, block in leaves(output)]
        stated: dict[str, str | None] = {}
        for _, copy, block in blocks:
            copy.DeepCopy(block)  # the reader caches its arrays by the names that are changed here
            stated |= _strip_units(copy.GetCellData()) | _strip_units(copy.GetPointData())
        units = Units("m", "m/s", stated.get(options.pressure or "p") or stated.get("pMean"))
        flow = flow_from_blocks([(name, copy) for name, copy, _ in blocks], options, units)
        patches = {name: replace(patch, impermeable=name in sliding) for name, patch in flow.patches.items()}
        return replace(flow, patches=patches, viscosity=viscosity)

    return series_of(reader, convert)


def _strip_units(attributes: Any) -> dict[str, str | None]:
    """Rename `p [m2 s-2]` to `p`, and return the units that were taken off."""
    units = {}
    for array in map(attributes.GetAbstractArray, range(attributes.GetNumberOfArrays())):
        name = re.sub(r" \[.*\]$", "", array.GetName())
        units[name] = parse_label(array.GetName()).unit
        array.SetName(name)
    return units


def _viscosity(case: Path) -> float | None:
    """The kinematic viscosity of a single Newtonian fluid, where the case gives it as a plain number."""
    for name in ("transportProperties", "physicalProperties"):
        with suppress(OSError, ValueError):
            text = re.sub(r"//[^\n]*|/\*.*?\*/", "", (case / "constant" / name).read_text("latin-1"), flags=re.DOTALL)
            models = set(re.findall(r"\b(?:transport|viscosity)Model\s+(\w+)", text))
            values = re.findall(r"(?:^|[;{}])\s*nu\s+(?:nu\s+)?(?:\[[^\]]*\])?([^;]*);", text, re.MULTILINE)
            if len(values) == 1 and models <= {"Newtonian", "constant"}:
                return float(values[0])
    return None


def _slip_patches(folder: Path) -> set[str]:
    """Patches that the flow slides along. They store no values, so VTK gives them those of the cells beside them."""
    for path in sorted(folder.glob("[0-9]*/U*"), key=lambda path: (len(path.name), path.parent.name == "0"))[:1]:
        with suppress(OSError, EOFError):
            content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            sliding = rb"([\w.:-]+)\s*\{\s*type\s+(?:slip|partialSlip|symmetry|symmetryPlane)\s*;"
            return {name.decode() for name in re.findall(sliding, content[content.rfind(b"boundaryField") :])}
    return set()


def _latest_time(folder: Path) -> float:
    latest = -float("inf")
    for entry in folder.glob("*"):
        with suppress(ValueError):
            latest = max(latest, float(entry.name))
    return latest
