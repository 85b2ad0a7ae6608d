"""Join zones into one flow, and cut a flow down to some of its cells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hpst_desktop.data.arrays import Array, three_wide
from hpst_desktop.data.flow import Flow, Location
from hpst_desktop.data.mesh import VERTEX, Cells, IndexLists, Mesh
from hpst_desktop.errors import InputError

_NO_LISTS = IndexLists(np.zeros(1, int), np.zeros(0, int))


def joined(zones: Sequence[Flow]) -> Flow:
    """The zones end to end. A field that some zones lack is NaN there."""
    first = zones[0]
    if len(zones) == 1:
        return first
    if len({zone.location for zone in zones if zone.velocity is not None}) > 1:
        raise InputError("some zones hold velocity at points and others at cells; choose with --location")
    location = next((zone.location for zone in zones if zone.stored_fields), first.location)
    zones = [zone if zone.location == location else _bare(zone, location) for zone in zones]
    named = _stacked([_with_full_velocity(zone) for zone in zones], [len(zone) for zone in zones])
    known = {name: named.pop(name, None) for name in ("velocity", "pressure", "density", "solid")}
    others = [len(zone.mesh.points if location == "cells" else zone.mesh.cells or ()) for zone in zones]
    masked = sum((Counter(zone.origin.masked) for zone in zones), Counter())
    notes = dict.fromkeys(note for zone in zones for note in zone.origin.notes)
    return replace(
        first,
        mesh=_joined_meshes([zone.mesh for zone in zones]),
        location=location,
        impermeable=all(zone.impermeable for zone in zones),
        velocity=known["velocity"],
        pressure=known["pressure"],
        density=known["density"],
        solid=None if known["solid"] is None else known["solid"] == 1,
        fields=named,
        off_sample_fields=_stacked([zone.off_sample_fields for zone in zones], others),
        origin=replace(first.origin, masked=dict(masked), notes=tuple(notes)),
    )


def with_cells_only(flow: Flow, keep: Array | None = None) -> Flow:
    """The flow on the kept cells, by default all, without the points that no such cell uses."""
    cells = flow.mesh.cells
    if cells is None:
        return flow
    keep = np.arange(len(cells)) if keep is None else np.flatnonzero(keep)
    corners = cells.corners.selected(keep)
    used = np.flatnonzero(np.bincount(corners.indices, minlength=1))
    # Faces of dropped cells stay behind unused, so any index in range will do for their points.
    numbers = np.zeros(len(flow.mesh.points), int)
    numbers[used] = np.arange(len(used))
    face_corners = faces = None
    if cells.faces is not None and cells.face_corners is not None:
        faces = cells.faces.selected(keep)
        face_corners = IndexLists(cells.face_corners.offsets, numbers[cells.face_corners.indices])
    kept = Cells(cells.types[keep], IndexLists(corners.offsets, numbers[corners.indices]), face_corners, faces)
    rows, other_rows = (used, keep) if flow.location == "points" else (keep, used)
    known = {name: getattr(flow, name) for name in ("velocity", "pressure", "density", "solid")}
    return replace(
        flow,
        mesh=Mesh(flow.mesh.points[used], kept),
        fields={name: values[rows] for name, values in flow.fields.items()},
        off_sample_fields={name: values[other_rows] for name, values in flow.off_sample_fields.items()},
        **{name: values[rows] for name, values in known.items() if values is not None},
    )


def _bare(zone: Flow, location: Location) -> Flow:
    return Flow(zone.mesh, location=location, impermeable=zone.impermeable)


def _with_full_velocity(flow: Flow) -> dict[str, Array]:
    return flow.stored_fields | ({} if flow.velocity is None else {"velocity": three_wide(flow.velocity)})


def _stacked(parts: Sequence[Mapping[str, Array]], counts: Sequence[int]) -> dict[str, Array]:
    widths = {name: values.shape[1:] for part in parts for name, values in part.items()}

    def rows(part: Mapping[str, Array], name: str, count: int) -> Array:
        fits = name in part and part[name].shape[1:] == widths[name]
        return part[name] if fits else np.full((count, *widths[name]), np.nan, np.float32)

    return {
        name: np.concatenate([rows(part, name, count) for part, count in zip(parts, counts, strict=True)])
        for name in widths
    }


def _joined_meshes(meshes: Sequence[Mesh]) -> Mesh:
    points = np.concatenate([mesh.points for mesh in meshes])
    if all(mesh.cells is None for mesh in meshes):
        return Mesh(points)
    parts = [mesh.cells or Cells.of_one_type(VERTEX, np.zeros((0, 1), int)) for mesh in meshes]
    sizes = [len(mesh.points) for mesh in meshes]
    types, corners = np.concatenate([part.types for part in parts]), _chained([p.corners for p in parts], sizes)
    if all(part.faces is None for part in parts):
        return Mesh(points, Cells(types, corners))
    face_corners = [part.face_corners or _NO_LISTS for part in parts]
    faces = [part.faces or IndexLists(np.zeros(len(part) + 1, int), np.zeros(0, int)) for part in parts]
    chained_faces = _chained(faces, [len(lists) for lists in face_corners])
    return Mesh(points, Cells(types, corners, _chained(face_corners, sizes), chained_faces))


def _chained(parts: Sequence[IndexLists], ranges: Sequence[int]) -> IndexLists:
    """The lists end to end, each part's indices moved past the ranges of those before it."""
    shifts = np.cumsum([0, *ranges[:-1]])
    sizes = np.concatenate([[0], *(part.sizes for part in parts)])
    return IndexLists(sizes.cumsum(), np.concatenate([p.indices + s for p, s in zip(parts, shifts, strict=True)]))
