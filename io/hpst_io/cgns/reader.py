"""Read every base and zone with VTK, and add the units and boundary patches from the file's own tree."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOCGNSReader import vtkCGNSReader

from hpst_desktop.plugin import Flow, Mesh, ReadOptions, Series, Units, flow_from_blocks, interpret, joined, leaves
from hpst_io.cgns.boundaries import Boundary, boundaries_of
from hpst_io.cgns.tree import Node, open_tree
from hpst_io.vtk_pipeline import checked, series_of

_LENGTHS = {"Meter": "m", "Centimeter": "cm", "Millimeter": "mm", "Foot": "ft", "Inch": "in"}


def read(path: Path, options: ReadOptions) -> Series:
    with open_tree(path) as root:
        bases = root.labelled("CGNSBase_t")
        units = _units(bases[0]) if bases else Units()
        families = {family.name: family for base in bases for family in base.labelled("Family_t")}
        zones = ((base, zone) for base in bases for zone in base.labelled("Zone_t"))
        boundaries = {f"{base.name}/{zone.name}": list(boundaries_of(zone, families)) for base, zone in zones}
    reader = vtkCGNSReader()
    reader.SetFileName(str(path))
    with checked():
        reader.UpdateInformation()
    reader.EnableAllBases()
    reader.EnableAllPointArrays()
    reader.EnableAllCellArrays()
    reader.LoadSurfacePatchOff()

    def convert(output: Any) -> Flow:
        blocks = list(leaves(output))
        flow = flow_from_blocks(blocks, options, units)
        patches: dict[str, list[Flow]] = defaultdict(list)
        for _, zone in blocks:
            key = zone.GetFieldData().GetAbstractArray("Base/Zone")
            for boundary in boundaries.get(key.GetValue(0).strip() if key else "", ()):
                patch = _patch(zone, boundary, options, flow)
                patches[boundary.name].append(replace(patch, impermeable=boundary.impermeable))
        return replace(flow, patches={**flow.patches, **{name: joined(parts) for name, parts in patches.items()}})

    return series_of(reader, convert)


def _patch(zone: Any, boundary: Boundary, options: ReadOptions, volume: Flow) -> Flow:
    """The boundary's faces, with the zone's values where those are stored at points."""
    mesh, stored = (
        Mesh(vtk_to_numpy(zone.GetPoints().GetData())[boundary.points], boundary.cells),
        zone.GetPointData(),
    )
    arrays = [stored.GetArray(index) for index in range(stored.GetNumberOfArrays())]
    if volume.location == "cells" or not arrays:
        return Flow(mesh, units=volume.units)
    values = {array.GetName(): vtk_to_numpy(array)[boundary.points] for array in arrays}
    return interpret(mesh, options, points=values, units=volume.units)


def _units(base: Node) -> Units:
    stated = [node.words() for node in base.labelled("DimensionalUnits_t")]
    dimensional = all(node.words() == ["Dimensional"] for node in base.labelled("DataClass_t"))
    if not (stated and dimensional) or len(stated[0]) < 3 or stated[0][1] not in _LENGTHS or stated[0][2] != "Second":
        return Units()
    length = _LENGTHS[stated[0][1]]
    return Units(length, f"{length}/s", "Pa" if stated[0][:2] == ["Kilogram", "Meter"] else None)
