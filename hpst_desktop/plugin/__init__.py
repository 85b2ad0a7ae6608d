"""The plugin contract. A plugin imports this module, and nothing else of the core."""

from typing import TYPE_CHECKING, Any

from hpst_desktop.data.arrays import Array, side_by_side, three_wide
from hpst_desktop.data.chunks import in_chunks
from hpst_desktop.data.flow import Flow, Origin
from hpst_desktop.data.interpret import interpret
from hpst_desktop.data.joining import joined, with_cells_only
from hpst_desktop.data.labels import find_vectors, parse_label
from hpst_desktop.data.mesh import LINE, POLYHEDRON, QUAD, Cells, IndexLists, Mesh, grid_cells
from hpst_desktop.data.read_options import ReadOptions
from hpst_desktop.data.series import Series
from hpst_desktop.data.text import COMMENT, ERROR_VALUE, encoding_of, is_comment
from hpst_desktop.data.units import KINEMATIC, LENGTH_SCALE, METRES, PASCALS, SECONDS, Units, standard_unit
from hpst_desktop.derivatives.invariants import divergence, vorticity
from hpst_desktop.errors import Cancelled, InputError, unknown
from hpst_desktop.options import option
from hpst_desktop.plugin.designs import Case, Checkpoint, DesignPredictor, Shape
from hpst_desktop.plugin.hooks import hookimpl
from hpst_desktop.plugin.models import FACT, Predictor, Training
from hpst_desktop.plugin.records import Analysis, DesignModel, Model, Reader, Sample, Tool, Writer, resolve
from hpst_desktop.plugin.result import Curve, Result
from hpst_desktop.progress import Progress
from hpst_desktop.staging import staged

if TYPE_CHECKING:
    from hpst_desktop.data.vtk_input import flow_from_blocks, flow_from_vtk, leaves
    from hpst_desktop.data.vtk_output import attach_fields, flow_to_vtk
    from hpst_desktop.derivatives.boundary import Boundary
    from hpst_desktop.learning.fitting import DEFAULT_MODEL, fit
    from hpst_desktop.learning.model_file import load_flow_model as load_model
    from hpst_desktop.learning.surrogate import Surrogate
    from hpst_desktop.reading import read, read_series

__all__ = [
    "COMMENT",
    "DEFAULT_MODEL",
    "ERROR_VALUE",
    "FACT",
    "KINEMATIC",
    "LENGTH_SCALE",
    "LINE",
    "METRES",
    "PASCALS",
    "POLYHEDRON",
    "QUAD",
    "SECONDS",
    "Analysis",
    "Array",
    "Boundary",
    "Cancelled",
    "Case",
    "Cells",
    "Checkpoint",
    "Curve",
    "DesignModel",
    "DesignPredictor",
    "Flow",
    "IndexLists",
    "InputError",
    "Mesh",
    "Model",
    "Origin",
    "Predictor",
    "Progress",
    "ReadOptions",
    "Reader",
    "Result",
    "Sample",
    "Series",
    "Shape",
    "Surrogate",
    "Tool",
    "Training",
    "Units",
    "Writer",
    "attach_fields",
    "divergence",
    "encoding_of",
    "find_vectors",
    "fit",
    "flow_from_blocks",
    "flow_from_vtk",
    "flow_to_vtk",
    "grid_cells",
    "hookimpl",
    "in_chunks",
    "interpret",
    "is_comment",
    "joined",
    "leaves",
    "load_model",
    "option",
    "parse_label",
    "read",
    "read_series",
    "side_by_side",
    "staged",
    "standard_unit",
    "three_wide",
    "unknown",
    "vorticity",
    "with_cells_only",
]  # fmt: skip

# These need VTK or numba, or the host that imports this module, so they are imported on first use.
_LAZY = {
    **dict.fromkeys(["flow_from_blocks", "flow_from_vtk", "leaves"], "hpst_desktop.data.vtk_input"),
    **dict.fromkeys(["attach_fields", "flow_to_vtk"], "hpst_desktop.data.vtk_output"),
    **dict.fromkeys(["read", "read_series"], "hpst_desktop.reading"),
    **dict.fromkeys(["DEFAULT_MODEL", "fit"], "hpst_desktop.learning.fitting"),
    "Boundary": "hpst_desktop.derivatives.boundary",
    "Surrogate": "hpst_desktop.learning.surrogate",
    "load_model": "hpst_desktop.learning.model_file:load_flow_model",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return resolve(_LAZY[name] if ":" in _LAZY[name] else f"{_LAZY[name]}:{name}")
