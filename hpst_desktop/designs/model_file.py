"""What a `.hpst` file holds of a design surrogate, beyond what it holds of every model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.frame import Frame
from hpst_desktop.data.mesh import Cells, IndexLists, Mesh
from hpst_desktop.data.units import Units
from hpst_desktop.designs.space import DesignSpace
from hpst_desktop.designs.surrogate import DesignSurrogate

DESIGN = "design"
_MESH = "hpst.mesh."
_LISTS = ("corners", "face_corners", "faces")


def design_parts(surrogate: DesignSurrogate) -> tuple[dict[str, Any], dict[str, Array]]:
    description = {
        "kind": DESIGN,
        **{name: getattr(surrogate.space, name) for name in ("ranges", "components", "scale")},
        **{name: getattr(surrogate.space, name).tolist() for name in ("centre", "mean", "spread")},
    }
    return description, {_MESH + name: values for name, values in _mesh_arrays(surrogate.mesh).items()}


def design_fields(stored: Mapping[str, Any], arrays: dict[str, Array], axes: Array, units: Units) -> dict[str, Any]:
    centre, mean, spread = (np.array(stored[name]) for name in ("centre", "mean", "spread"))
    frame, ranges = Frame(len(centre), axes), {x: (low, high) for x, (low, high) in dict(stored["ranges"]).items()}
    space = DesignSpace(frame, units, ranges, stored["components"], centre, stored["scale"], mean, spread)
    mesh = _mesh({name.removeprefix(_MESH): arrays.pop(name) for name in list(arrays) if name.startswith(_MESH)})
    return {"space": space, "mesh": mesh, "arrays": arrays}


def _mesh_arrays(mesh: Mesh | None) -> dict[str, Array]:
    if mesh is None or mesh.cells is None:
        return {"points": mesh.points} if mesh else {}
    lists = {name: found for name in _LISTS if (found := getattr(mesh.cells, name)) is not None}
    parts = {f"{name}.{part}": getattr(found, part) for name, found in lists.items() for part in ("offsets", "indices")}
    return {"points": mesh.points, "types": mesh.cells.types, **parts}


def _mesh(arrays: Mapping[str, Array]) -> Mesh | None:
    if "types" not in arrays:
        return Mesh(arrays["points"]) if arrays else None
    lists = {x: IndexLists(arrays[f"{x}.offsets"], arrays[f"{x}.indices"]) for x in _LISTS if f"{x}.offsets" in arrays}
    return Mesh(
        arrays["points"], Cells(arrays["types"], lists["corners"], lists.get("face_corners"), lists.get("faces"))
    )
