"""How a design surrogate is laid out in a `.hpst` file."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hpst_desktop.data.arrays import Array
from hpst_desktop.data.frame import Frame
from hpst_desktop.data.mesh import Cells, IndexLists, Mesh
from hpst_desktop.data.units import Units
from hpst_desktop.designs.space import DesignSpace
from hpst_desktop.designs.surrogate import DesignSurrogate
from hpst_desktop.learning.container import write_container

DESIGN = "design"
_MESH = "hpst.mesh."
_LISTS = ("corners", "face_corners", "faces")


def save_design(surrogate: DesignSurrogate, path: str | os.PathLike[str]) -> Path:
    space, target = surrogate.space, Path(path).expanduser()
    description = {
        "kind": DESIGN,
        **{name: getattr(surrogate, name) for name in ("model", "options", "location", "provenance")},
        **{name: getattr(space, name) for name in ("ranges", "components", "scale")},
        **{name: getattr(space, name).tolist() for name in ("centre", "mean", "spread")},
        "axes": space.frame.axes.tolist(),
        "units": asdict(space.units),
    }
    mesh = {_MESH + name: values for name, values in _mesh_arrays(surrogate.mesh).items()}
    write_container(target, description, {**surrogate.arrays, **mesh}, surrogate.files)
    return target


def restore_design(stored: Mapping[str, Any], arrays: dict[str, Array], source: Path) -> DesignSurrogate:
    centre, mean, spread = (np.array(stored[name]) for name in ("centre", "mean", "spread"))
    frame, units = Frame(len(centre), np.array(stored["axes"])), Units(**stored["units"])
    ranges = {name: (low, high) for name, (low, high) in dict(stored["ranges"]).items()}
    space = DesignSpace(frame, units, ranges, stored["components"], centre, stored["scale"], mean, spread)
    mesh = _mesh({name.removeprefix(_MESH): arrays.pop(name) for name in list(arrays) if name.startswith(_MESH)})
    model, options, location, provenance = (stored[name] for name in ("model", "options", "location", "provenance"))
    return DesignSurrogate(model, options, arrays, space, location, mesh, provenance, (source,))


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
