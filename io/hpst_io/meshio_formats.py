"""The formats that only meshio reads: Gmsh, SU2 meshes, MED, Abaqus, Nastran and more."""

from pathlib import Path
from typing import Any

import meshio
import numpy as np
import pyvista

from hpst_desktop.plugin import Flow, InputError, ReadOptions, flow_from_blocks

_BOOKKEEPING = ("gmsh:", "su2:", "medit:", "ugrid:", "nastran:", "avsucd:", "netgen:", "cell_tags", "point_tags")


def read(path: Path, options: ReadOptions) -> Flow:
    # Fluent's .msh has a reader of its own, so this one is Gmsh's.
    name = meshio.extension_to_filetypes[path.suffix.lower()][-1].removesuffix("-xml").removesuffix("ucd")
    try:
        mesh = getattr(meshio, {"avs": "avsucd"}.get(name, name)).read(str(path))  # meshio.read would exit
    except meshio.ReadError as error:
        raise InputError(f"this is not a valid {name} file. {error}") from error
    if not len(mesh.points):
        raise InputError("there are no points")
    top = max((block.dim for block in mesh.cells), default=0)
    volume = {index: slice(None) for index, block in enumerate(mesh.cells) if block.dim == top}
    parts = [("volume", volume), *_boundaries(mesh, top)]
    return flow_from_blocks([(label, _grid(mesh, rows)) for label, rows in parts], options)


def _boundaries(mesh: Any, top: int) -> list[tuple[str, dict[int, Any]]]:
    """Cells one dimension down, by their Gmsh physical name or their tag."""
    key = next((key for key in mesh.cell_data if key.endswith(("physical", ":tag", ":ref", "cell_tags"))), None)
    names = {int(x[0]): name for name, x in mesh.field_data.items() if np.shape(x) == (2,) and x[1] == top - 1}
    found = []
    for index, block in enumerate(mesh.cells):
        if block.dim == top - 1:
            tags = mesh.cell_data[key][index] if key else np.zeros(len(block), int)
            found += [(names.get(tag, f"boundary_{tag}"), {index: tags == tag}) for tag in np.unique(tags).tolist()]
    return found


def _grid(mesh: Any, rows: dict[int, Any]) -> Any:
    cells = [(mesh.cells[index].type, mesh.cells[index].data[kept]) for index, kept in rows.items()]
    points = {name: values for name, values in mesh.point_data.items() if not name.startswith(_BOOKKEEPING)}
    values = {
        name: [blocks[index][kept] for index, kept in rows.items()]
        for name, blocks in mesh.cell_data.items()
        if not name.startswith(_BOOKKEEPING)
    }
    if not cells:
        cells, values = [("vertex", np.arange(len(mesh.points))[:, None])], {}
    return pyvista.from_meshio(meshio.Mesh(mesh.points, cells, points, values))
